/* OpenBLAS and LAPACK on the CPU, the threads sharing the members. It wins when the data is on the
 * host and the batch is small. */
#include "variants/common/lapack.h"
#include "variants/chain/chain.h"
#include "variants/common/complex_fp64.h"
#include "variants/common/device.h"
#include "variants/common/openblas.h"
#include "variants/common/rescue.h"
#include "variants/common/thread_scratch.h"

#include <math.h>

typedef struct state {
    thread_scratch scratch;
    const gt_operand *operands;
    rescue_job rescue;
} state;

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    /* That is also room enough for the product and w. */
    return thread_scratch_alloc(plan, rescue_bytes(dense_shape_of(batch_of(operands))),
                                &((state *)gt_plan_state(plan))->scratch, error);
}

static void solve(const void *context, int64_t index, int thread) {
    const state *s = context;
    const gt_operand *x = &s->operands[CHAIN_X], *y = &s->operands[CHAIN_Y];
    const batch shape = batch_of(s->operands);
    const int64_t n = shape.n;
    const gt_operand work = gt_dense(shape.dtype, GT_HOST, 2, (int64_t[]){n + 1, n},
                                     thread_scratch_of(&s->scratch, thread));
    void *product = member(&work, 0), *w = member(&work, n);
    int pivots[LAPACK_LARGEST_N];
    for (int64_t i = 0; i < n; i++) fp64_put(&work, n * n + i, conj(fp64_at(y, index * n + i)));
    const void *a = member(&s->operands[CHAIN_A], index), *b = member(&s->operands[CHAIN_B], index);
    openblas_product(shape, a, b, product);
    const bool solved = lapack_factor(shape, product, pivots) == 0 &&
                        lapack_solve(shape, product, pivots, false, w) == 0;

    complex_fp64 z = 0;
    solve_signs signs = {.least_pivot = INFINITY,
                         .a_squares = sum_of_squares(shape.dtype, a, n * n),
                         .b_squares = sum_of_squares(shape.dtype, b, n * n),
                         .w_squares = sum_of_squares(shape.dtype, w, n),
                         .y_squares = sum_of_squares(shape.dtype, member(y, index), n)};
    for (int64_t i = 0; i < n; i++) {
        const complex_fp64 pivot = fp64_at(&work, i * n + i);
        solve_signs_add_pivot(&signs, fabs(creal(pivot)) + fabs(cimag(pivot)));
        z += fp64_at(&work, n * n + i) * fp64_at(x, index * n + i);
    }
    fp64_put(&s->operands[CHAIN_Z], index, z);
    const bool doubted = !solved ||
                         solve_is_doubtful(gt_dtype_roundoff(shape.dtype), shape.n, signs) ||
                         !isfinite(cabs(fp64_at(&s->operands[CHAIN_Z], index)));
    *(int32_t *)member(&s->operands[CHAIN_STATUS], index) = doubted ? MEMBER_FLAGGED : MEMBER_OK;
    if (doubted) rescue_member(&s->rescue, index, thread_scratch_of(&s->scratch, thread));
}

static gt_status run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    (void)error;
    state *s = gt_plan_state(plan);
    s->operands = operands;
    s->rescue = rescue_job_of(plan, operands, false);
    openblas_for_members(batch_of(operands).count, s->scratch.threads, solve, s);
    return GT_OK;
}

const gt_variant chain_lapack = {
    BUILT_IN_VARIANT,
    .name = "lapack",
    .description = "OpenBLAS and LAPACK with OpenMP",
    .kind = GT_CPU,
    .flags = GT_BLOCKS_HOST,
    .state_size = sizeof(state),
    .create = create,
    .run = run,
};
