#include "harness/library/core/guarded.h"

#include <cuda_runtime_api.h>
#include <string.h>

enum { ZONE = 4096, ZONE_WORDS = ZONE / sizeof(uint32_t) };

gt_status memory_fill(gt_home home, gt_stream stream, void *to, int byte, size_t bytes,
                      gt_error *error) {
    if (home == GT_DEVICE)
        return gt_cuda_status(cudaMemsetAsync(to, byte, bytes, stream), "filling a buffer", error);
    memset(to, byte, bytes);
    return GT_OK;
}

gt_status memory_copy(gt_home home, gt_stream stream, void *to, const void *from, size_t bytes,
                      gt_error *error) {
    if (home == GT_HOST) {
        memcpy(to, from, bytes);
        return GT_OK;
    }
    GT_TRY_CUDA(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream), error);
    return gt_cuda_status(cudaStreamSynchronize(stream), "copying a buffer", error);
}

static void make_zone(uint32_t words[ZONE_WORDS]) {
    for (size_t i = 0; i < ZONE_WORDS; i++) words[i] = i % 2 ? SIGNALLING_F64 : SIGNALLING_F32;
}

static char *zone_of(const guarded *buffer, bool after) {
    return after ? buffer->contents + buffer->bytes : buffer->contents - ZONE;
}

gt_status guarded_alloc(resources *owner, guarded *buffer, gt_error *error) {
    uint32_t zone[ZONE_WORDS];
    void *block = NULL;
    if (buffer->bytes > SIZE_MAX / 2)
        return GT_FAIL(error, GT_NO_MEMORY, "no memory is large enough for its workspace");
    GT_TRY(resources_alloc(owner, buffer->home == GT_HOST ? GT_HOST_MEMORY : GT_DEVICE_MEMORY,
                           ZONE + buffer->bytes + ZONE, &block, error));
    buffer->contents = (char *)block + ZONE;
    GT_TRY(
        memory_fill(buffer->home, buffer->stream, buffer->contents, POISON, buffer->bytes, error));
    make_zone(zone);
    GT_TRY(memory_copy(buffer->home, buffer->stream, zone_of(buffer, false), zone, ZONE, error));
    return memory_copy(buffer->home, buffer->stream, zone_of(buffer, true), zone, ZONE, error);
}

gt_status guarded_verify(const guarded *buffer, const char *name, gt_error *error) {
    uint32_t expected[ZONE_WORDS], found[ZONE_WORDS];
    make_zone(expected);
    for (int after = 0; after < 2; after++) {
        GT_TRY(
            memory_copy(buffer->home, buffer->stream, found, zone_of(buffer, after), ZONE, error));
        if (memcmp(found, expected, ZONE) != 0)
            return GT_FAIL(error, GT_WRONG, "it wrote %s of %s",
                           after ? "past the end" : "before the start", name);
    }
    return GT_OK;
}
