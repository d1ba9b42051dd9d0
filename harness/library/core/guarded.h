/* A buffer between two guard zones, which show a write past either end. */
#pragma once

#include "harness/library/core/resources.h"

/* What a buffer holds before it is written: NaN as any float, and -1 as an integer. An integer's
 * right answer may be that too, so a second run has the other. */
enum { POISON = 0xFF, OTHER_POISON = 0xA5 };

/* For guard zones: a signalling NaN as a float, and as the high word of a double. Reading one
 * spoils the answer, and computing with it in place changes its bits. The low byte is free. */
static const uint32_t SIGNALLING_F32 = 0xFFA25A00U, SIGNALLING_F64 = 0xFFF25A00U;

typedef struct guarded {
    char *contents;
    size_t bytes;
    gt_home home;
    gt_stream stream;
} guarded;

/* Allocates a buffer with the size, home and stream that are set in it. It starts poisoned. */
gt_status guarded_alloc(resources *owner, guarded *buffer, gt_error *error);

/* GT_WRONG if a guard zone has changed. It waits for the stream. */
gt_status guarded_verify(const guarded *buffer, const char *name, gt_error *error);

/* For memory in either home. A fill on the device only joins the stream, and a copy waits. */
gt_status memory_fill(gt_home home, gt_stream stream, void *to, int byte, size_t bytes,
                      gt_error *error);
gt_status memory_copy(gt_home home, gt_stream stream, void *to, const void *from, size_t bytes,
                      gt_error *error);
