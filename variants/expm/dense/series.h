/* The Taylor series summed term by term, after scaling by the largest entry, until a term's largest
 * entry is under the tolerance. The variants differ in how they learn that. */
#pragma once

#include "variants/expm/dense/on_device.h"

enum { MOST_SERIES_TERMS = 400 };

#define BUFFERS_PARAM                                                                              \
    { "buffers", "swap two for the terms, or allocate each term", NAMES("swap", "allocate") }

typedef struct series {
    algebra al;
    double *slots; /* on the device, one for each term; the variant's own */
    double scaled_largest, bound;
} series;

/* Adds term k to the sum, and gives the size that decides whether to stop. */
typedef gt_status series_step(series *s, int k, const void *latest, void *sum, double *size,
                              gt_error *error);

/* The plan's state is a series, and the variant's context its series_step. */
gt_step series_create, series_run;

/* sum += latest, on cuBLAS. */
gt_status series_add(const series *s, const void *latest, void *sum, gt_error *error);
