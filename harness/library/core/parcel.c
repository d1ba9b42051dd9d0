#include "harness/library/core/parcel.h"

#include <cuda_runtime_api.h>
#include <string.h>

/* Gathering a larger array takes as long as its own copy would. The alignment is cudaMalloc's. */
enum { LARGEST_ARRAY = 32 << 10, ALIGNMENT = 256 };

size_t parcel_room(size_t array_bytes, bool is_zero_copy) {
    if (array_bytes > LARGEST_ARRAY && !is_zero_copy) return 0;
    return (array_bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

gt_status parcel_create(resources *owned, size_t bytes, bool is_zero_copy, parcel *out,
                        gt_error *error) {
    void *device = NULL, *host = NULL;
    if (!bytes) return GT_OK;
    if (is_zero_copy && resources_alloc(owned, GT_PINNED_MEMORY, bytes, &host, NULL) == GT_OK) {
        *out = (parcel){host, host, bytes};
        return GT_OK;
    }
    GT_TRY(resources_alloc(owned, GT_DEVICE_MEMORY, bytes, &device, error));
    GT_TRY(resources_alloc(owned, GT_HOST_MEMORY, bytes, &host, error));
    *out = (parcel){device, memset(host, 0, bytes), bytes};
    return GT_OK;
}

void *parcel_find(const parcel *p, const void *on_device) {
    const uintptr_t offset = (uintptr_t)on_device - (uintptr_t)p->device;
    return offset < p->bytes ? p->host + offset : NULL;
}

gt_status parcel_send(const parcel *p, gt_stream stream, gt_error *error) {
    if (p->device != p->host)
        GT_TRY_CUDA(cudaMemcpyAsync(p->device, p->host, p->bytes, cudaMemcpyHostToDevice, stream),
                    error);
    return GT_OK;
}

gt_status parcel_fetch(const parcel *p, gt_stream stream, gt_error *error) {
    if (!p->bytes) return GT_OK;
    if (p->device != p->host)
        GT_TRY_CUDA(cudaMemcpyAsync(p->host, p->device, p->bytes, cudaMemcpyDeviceToHost, stream),
                    error);
    return gt_cuda_status(cudaStreamSynchronize(stream), "on the device", error);
}
