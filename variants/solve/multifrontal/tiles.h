/* Cuts a factorisation into the tiles of kernels/sparse/substitution.h. */
#pragma once

#include "kernels/sparse/substitution.h"
#include "variants/solve/multifrontal/factors.h"

/* The arrays of `ready` are on the host, and it has no work and no counters. */
typedef struct tiled_factors {
    substitution ready;
    size_t value_bytes, slot_count;
} tiled_factors;

gt_status tiles_make(const scaled_matrix *a, const factors *from, bool has_single_values,
                     blocks *memory, tiled_factors *out, gt_error *error);

/* substitution_launch on the host, in FP64. */
void tiles_apply(const substitution *s, const double *b, double *x);
