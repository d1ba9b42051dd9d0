/* Copies between pageable memory and the device, through pinned buffers.
 *
 * The device can only reach pinned memory, and the driver fills its own buffers with one thread.
 * Here an array is cut into chunks that take turns in a ring of buffers, so that several threads
 * copy one chunk on the host while another is crossing the bus. */
#pragma once

#include "harness/library/core/resources.h"

typedef enum direction { TO_DEVICE = 0, TO_HOST = 1 } direction;

typedef struct staging staging;

/* `largest` has the bytes of the largest array that will go in each direction. It gives NULL where
 * the driver's own copy would be as quick, or no memory can be pinned. The functions below take
 * that too, and then leave the copy to the driver. */
gt_status staging_create(resources *owned, const size_t largest[2], staging **out, gt_error *error);

/* Copies in the order of `stream`, as cudaMemcpyAsync does, and may wait for the device. A copy to
 * the host is complete only after staging_finish, and then a wait for the stream. */
gt_status staging_copy(staging *s, direction way, void *to, const void *from, size_t bytes,
                       gt_stream stream, gt_error *error);

/* Delivers the chunks that are still on their way to the host. Call it after the last copy, with
 * the status so far, which it passes on. After a failure it drops them, so that no later call
 * writes to this one's arrays. */
gt_status staging_finish(staging *s, gt_status status, gt_error *error);
