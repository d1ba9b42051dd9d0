/* Collects the entries of a sparse matrix in any order, and assembles them as CSR. */
#pragma once

#include <gputune/operand.h>
#include <gputune/status.h>

typedef struct triplet {
    int32_t row, column;
    double real, imag;
} triplet;

/* What an entry off the diagonal implies about its mirror image. */
typedef enum symmetry { GENERAL, SYMMETRIC, SKEW_SYMMETRIC, HERMITIAN } symmetry;

typedef struct triplets {
    int32_t rows, columns;
    bool is_complex;
    symmetry symmetry;
    triplet *entries; /* for free() */
    size_t count, capacity;
} triplets;

/* Refuses a matrix of nearly all empty rows. Their starts cost memory, so a tiny file could
 * otherwise claim gigabytes. */
gt_status triplets_check_rows(int64_t rows, int64_t entries, gt_error *error);

/* Memory grows with the entries that arrive, not with the number that a header promises. */
gt_status triplets_add(triplets *list, triplet entry, gt_error *error);

/* Mirrors, sorts and sums duplicates. Each part of `out` is for free(), even after a failure. */
gt_status triplets_to_csr(const triplets *list, gt_operand *out, gt_error *error);
