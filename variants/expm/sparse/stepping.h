/* Al-Mohy and Higham's choice of Taylor steps for a sparse matrix, with no squaring. In place of
 * their estimates of the norms of powers it uses bounds, which are exact where no entry is
 * negative. */
#pragma once

#include "kernels/exponential/growth.h"
#include "variants/expm/expm.h"

typedef struct stepping {
    gt_home home;
    double *scratch;
    sparse_growth *on_device;

    /* What stepping_choose found. */
    sparse_growth growth;
    double reach; /* bounds |B^k|^(1/k) for large k */
    double terms; /* bounds the sum of the norms of all the Taylor terms of exp(B) */
    taylor_schedule schedule;
} stepping;

gt_status stepping_create(gt_plan *plan, const gt_operand *a, stepping *out, gt_error *error);

/* Refuses a matrix that is not finite, and declines one that needs over `most_products`, or whose
 * norm is so large that rounding to `roundoff` must be expected to miss the tolerance. */
gt_status stepping_choose(const gt_plan *plan, kernel_csr a, double roundoff, double most_products,
                          stepping *s, gt_error *error);

/* The schedule for a repetition, which has more steps and so rounds differently. */
taylor_schedule stepping_vary(const stepping *s, int more_steps);

/* For a whole exponential: the products past which squaring dense matrices would be far quicker, or
 * the run too long. */
double stepping_limit(gt_home home, int64_t n, int64_t nonzeros);
