#include "harness/library/core/resources.h"

#include <cuda_runtime_api.h>
#include <stdlib.h>

struct resource {
    void *handle;
    gt_release *release;
    gt_home home;
    size_t bytes;
    struct resource *below;
};

static gt_status free_host(void *memory, gt_error *error) {
    (void)error;
    free(memory);
    return GT_OK;
}

static gt_status free_device(void *memory, gt_error *error) {
    return gt_cuda_status(cudaFree(memory), "cudaFree", error);
}

static gt_status free_pinned(void *memory, gt_error *error) {
    return gt_cuda_status(cudaFreeHost(memory), "cudaFreeHost", error);
}

gt_status resources_own(resources *owned, void *handle, gt_release *release, gt_error *error) {
    struct resource *entry = malloc(sizeof *entry);
    if (!entry) {
        GT_TRY(release(handle, error));
        return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    }
    *entry = (struct resource){.handle = handle, .release = release, .below = owned->top};
    owned->top = entry;
    owned->depth++;
    return GT_OK;
}

gt_status resources_alloc(resources *owned, gt_memory memory, size_t bytes, void **out,
                          gt_error *error) {
    enum { CACHE_LINE = 64 };
    const size_t asked = bytes ? bytes : 1;
    gt_release *release = free_host;
    gt_status status = GT_OK;
    if (memory == GT_DEVICE_MEMORY) {
        status = gt_cuda_status(cudaMalloc(out, asked), "cudaMalloc", error);
        release = free_device;
    } else if (memory == GT_PINNED_MEMORY) {
        status = gt_cuda_status(cudaMallocHost(out, asked), "cudaMallocHost", error);
        release = free_pinned;
    } else if (posix_memalign(out, CACHE_LINE, asked) != 0) {
        status = GT_FAIL(error, GT_NO_MEMORY, "out of host memory");
    }
    if (status != GT_OK) return GT_CONTEXT(error, status, "needs %zu more bytes", bytes);
    GT_TRY(resources_own(owned, *out, release, error));

    const gt_home home = memory == GT_DEVICE_MEMORY ? GT_DEVICE : GT_HOST;
    owned->top->home = home;
    owned->top->bytes = bytes;
    owned->bytes[home] += bytes;
    if (owned->bytes[home] > owned->peak_bytes[home]) owned->peak_bytes[home] = owned->bytes[home];
    return GT_OK;
}

static gt_status destroy_stream(void *stream, gt_error *error) {
    return gt_cuda_status(cudaStreamDestroy(stream), "cudaStreamDestroy", error);
}

gt_status resources_stream(resources *owned, gt_stream *out, gt_error *error) {
    GT_TRY_CUDA(cudaStreamCreateWithFlags(out, cudaStreamNonBlocking), error);
    return resources_own(owned, *out, destroy_stream, error);
}

static gt_status destroy_event(void *event, gt_error *error) {
    return gt_cuda_status(cudaEventDestroy(event), "cudaEventDestroy", error);
}

gt_status resources_event(resources *owned, cudaEvent_t *out, gt_error *error) {
    /* A program that has asked to sleep while it waits for a stream would not have this spin. */
    unsigned flags = 0;
    GT_TRY_CUDA(cudaGetDeviceFlags(&flags), error);
    const unsigned waiting = flags & cudaDeviceScheduleBlockingSync ? cudaEventBlockingSync : 0;
    GT_TRY_CUDA(cudaEventCreateWithFlags(out, cudaEventDisableTiming | waiting), error);
    return resources_own(owned, *out, destroy_event, error);
}

/* Releases the entry that `link` points to, and closes the gap. */
static gt_status unlink_entry(resources *owned, struct resource **link, gt_error *error) {
    struct resource *entry = *link;
    const gt_status status = entry->release(entry->handle, error);
    owned->bytes[entry->home] -= entry->bytes;
    owned->depth--;
    *link = entry->below;
    free(entry);
    return status;
}

gt_status resources_release(resources *owned, size_t depth, const void *handle, gt_error *error) {
    struct resource **link = &owned->top;
    for (size_t level = owned->depth; level > depth; level--, link = &(*link)->below)
        if ((*link)->handle == handle) return unlink_entry(owned, link, error);
    return GT_FAIL(error, GT_INVALID, "it frees memory that this step did not allocate");
}

gt_status resources_unwind(resources *owned, size_t depth, gt_error *error) {
    gt_status first = GT_OK;
    while (owned->depth > depth) {
        const gt_status status = unlink_entry(owned, &owned->top, first == GT_OK ? error : NULL);
        first = first == GT_OK ? status : first;
    }
    return first;
}
