/* Small arrays that cross the bus together. A copy takes several microseconds however small it is,
 * and each one to pageable memory waits for the device. So the arrays lie side by side on the
 * device, and are gathered in the same way on the host. In a zero-copy parcel, both sides are the
 * same pinned memory, which kernels write across the bus. */
#pragma once

#include "harness/library/core/resources.h"

/* In bytes. With more, the host's reading of the pinned memory costs more than the copy saves. */
enum { LARGEST_ZERO_COPY = 64 << 10 };

typedef struct parcel {
    char *device, *host;
    size_t bytes;
} parcel;

/* The bytes of a parcel that an array takes, or 0 for one that is too large to gain. */
size_t parcel_room(size_t array_bytes, bool is_zero_copy);

/* `bytes` may be 0. With no memory to pin, a zero-copy parcel becomes an ordinary one. */
gt_status parcel_create(resources *owned, size_t bytes, bool is_zero_copy, parcel *out,
                        gt_error *error);

/* Where the host's side holds an array that is at that place on the device. NULL if the array is
 * not in the parcel. */
void *parcel_find(const parcel *p, const void *on_device);

/* Both are in the order of `stream`. The host's side may not change until a send has ended, and is
 * complete when a fetch returns. */
gt_status parcel_send(const parcel *p, gt_stream stream, gt_error *error);
gt_status parcel_fetch(const parcel *p, gt_stream stream, gt_error *error);
