#include "harness/library/core/staging.h"

#include "harness/library/core/copy_threads.h"

#include <cuda_runtime_api.h>
#include <string.h>

enum { SLOTS = 4, SMALLEST_CHUNK = 256 << 10, LARGEST_CHUNK = 4 << 20 };

/* For a smaller array, waking the threads takes as long as they save. */
static const size_t STAGED_FROM[] = {[TO_DEVICE] = 512 << 10, [TO_HOST] = 1 << 20};

typedef struct slot {
    char *buffer;
    cudaEvent_t crossed; /* after the device's last copy to or from the buffer */
    char *destination;   /* where a chunk for the host has still to be delivered, or NULL */
    size_t bytes;        /* of that chunk */
} slot;

typedef struct ring {
    size_t chunk_bytes; /* 0 where nothing goes in this direction */
    slot slots[SLOTS];
    int oldest;
} ring;

struct staging {
    ring rings[2]; /* by direction */
    copy_threads *threads;
};

/* Nothing overlaps with an array's first chunk or its last, so a small array gets small chunks. */
static size_t chunk_bytes_for(size_t largest) {
    size_t bytes = SMALLEST_CHUNK;
    while (bytes < LARGEST_CHUNK && bytes * SLOTS < largest) bytes *= 2;
    return largest < SMALLEST_CHUNK ? largest : bytes;
}

static gt_status make_ring(resources *owned, size_t chunk_bytes, ring *out, gt_error *error) {
    void *buffers = NULL;
    if (!chunk_bytes) return GT_OK;
    GT_TRY(resources_alloc(owned, GT_PINNED_MEMORY, SLOTS * chunk_bytes, &buffers, error));
    out->chunk_bytes = chunk_bytes;
    for (int i = 0; i < SLOTS; i++) {
        out->slots[i].buffer = (char *)buffers + (size_t)i * chunk_bytes;
        GT_TRY(resources_event(owned, &out->slots[i].crossed, error));
    }
    return GT_OK;
}

static gt_status build(resources *owned, const size_t largest[2], int threads, staging **out,
                       gt_error *error) {
    void *memory = NULL;
    GT_TRY(resources_alloc(owned, GT_HOST_MEMORY, sizeof(staging), &memory, error));
    staging *s = memset(memory, 0, sizeof *s);
    for (int way = TO_DEVICE; way <= TO_HOST; way++)
        GT_TRY(make_ring(owned, chunk_bytes_for(largest[way]), &s->rings[way], error));
    GT_TRY(copy_threads_create(owned, threads, &s->threads, error));
    *out = s;
    return GT_OK;
}

gt_status staging_create(resources *owned, const size_t largest[2], staging **out,
                         gt_error *error) {
    *out = NULL;
    if (largest[TO_DEVICE] < STAGED_FROM[TO_DEVICE] && largest[TO_HOST] < STAGED_FROM[TO_HOST])
        return GT_OK;
    const size_t most =
        largest[TO_DEVICE] > largest[TO_HOST] ? largest[TO_DEVICE] : largest[TO_HOST];
    const int threads = copy_threads_advised(chunk_bytes_for(most));
    if (threads < 2) return GT_OK; /* the driver has one too */
    const size_t depth = owned->depth;
    const gt_status status = build(owned, largest, threads, out, error);
    return status == GT_NO_MEMORY ? resources_unwind(owned, depth, error) : status;
}

/* Waits until the device has done with the ring's oldest slot, and delivers what that holds. */
static gt_status take_slot(staging *s, ring *r, slot **out, gt_error *error) {
    slot *taken = &r->slots[r->oldest];
    if (taken->destination) copy_threads_expect(s->threads, taken->bytes);
    GT_TRY(gt_cuda_status(cudaEventSynchronize(taken->crossed), "on the device", error));
    if (taken->destination)
        copy_threads_copy(s->threads, taken->destination, taken->buffer, taken->bytes);
    taken->destination = NULL;
    r->oldest = (r->oldest + 1) % SLOTS;
    *out = taken;
    return GT_OK;
}

static gt_status copy_directly(direction way, void *to, const void *from, size_t bytes,
                               gt_stream stream, gt_error *error) {
    const enum cudaMemcpyKind kind =
        way == TO_HOST ? cudaMemcpyDeviceToHost : cudaMemcpyHostToDevice;
    GT_TRY_CUDA(cudaMemcpyAsync(to, from, bytes, kind, stream), error);
    return GT_OK;
}

static gt_status copy_chunk(staging *s, direction way, char *to, const char *from, size_t bytes,
                            gt_stream stream, gt_error *error) {
    slot *through = NULL;
    GT_TRY(take_slot(s, &s->rings[way], &through, error));
    if (way == TO_DEVICE) {
        copy_threads_copy(s->threads, through->buffer, from, bytes);
        GT_TRY(copy_directly(way, to, through->buffer, bytes, stream, error));
    } else {
        GT_TRY(copy_directly(way, through->buffer, from, bytes, stream, error));
        through->destination = to;
        through->bytes = bytes;
    }
    GT_TRY_CUDA(cudaEventRecord(through->crossed, stream), error);
    return GT_OK;
}

gt_status staging_copy(staging *s, direction way, void *to, const void *from, size_t bytes,
                       gt_stream stream, gt_error *error) {
    struct cudaPointerAttributes host;
    if (s) GT_TRY_CUDA(cudaPointerGetAttributes(&host, way == TO_HOST ? to : from), error);
    /* Memory that the caller has pinned needs no help. */
    if (!s || host.type != cudaMemoryTypeUnregistered)
        return copy_directly(way, to, from, bytes, stream, error);
    const size_t chunk = s->rings[way].chunk_bytes;
    for (size_t at = 0; at < bytes; at += chunk)
        GT_TRY(copy_chunk(s, way, (char *)to + at, (const char *)from + at,
                          bytes - at < chunk ? bytes - at : chunk, stream, error));
    return GT_OK;
}

gt_status staging_finish(staging *s, gt_status status, gt_error *error) {
    if (!s) return status;
    ring *r = &s->rings[TO_HOST];
    for (int i = 0; i < SLOTS && r->chunk_bytes && status == GT_OK; i++)
        status = take_slot(s, r, &(slot *){NULL}, error);
    for (int i = 0; i < SLOTS; i++) r->slots[i].destination = NULL;
    return status;
}
