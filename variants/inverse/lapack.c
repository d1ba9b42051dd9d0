/* LAPACK on the CPU, the threads sharing the members. It wins when the data is on the host and the
 * batch is small. */
#include "variants/common/lapack.h"
#include "variants/common/complex_fp64.h"
#include "variants/common/device.h"
#include "variants/common/openblas.h"
#include "variants/common/rescue.h"
#include "variants/common/thread_scratch.h"
#include "variants/inverse/inverse.h"

#include <string.h>

typedef struct state {
    bool by_cholesky;
    thread_scratch scratch;
    const gt_operand *operands;
    rescue_job rescue;
} state;

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    state *s = gt_plan_state(plan);
    s->by_cholesky = param_is(plan, "method", "cholesky");
    if (s->by_cholesky) GT_TRY(inverse_needs_hpd(plan, error));
    /* That is also room enough for LAPACK. */
    return thread_scratch_alloc(plan, rescue_bytes(dense_shape_of(batch_of(operands))), &s->scratch,
                                error);
}

static void mirror_lower_triangle(const gt_operand *matrices, int64_t index) {
    const int64_t n = batch_of(matrices).n, start = index * n * n;
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = 0; j < i; j++)
            fp64_put(matrices, start + j * n + i, conj(fp64_at(matrices, start + i * n + j)));
}

static void invert(const void *context, int64_t i, int thread) {
    const state *s = context;
    const gt_operand *a = &s->operands[INVERSE_A], *x = &s->operands[INVERSE_X];
    const batch shape = batch_of(a);
    memcpy(member(x, i), member(a, i), matrix_bytes(shape));
    const int info =
        s->by_cholesky ? lapack_invert_definite(shape, member(x, i))
                       : lapack_invert(shape, member(x, i), thread_scratch_of(&s->scratch, thread));
    if (s->by_cholesky) mirror_lower_triangle(x, i);
    const int size = shape.n * shape.n;
    const bool doubted =
        info != 0 || inverse_is_doubtful(gt_dtype_roundoff(shape.dtype),
                                         sum_of_squares(shape.dtype, member(a, i), size),
                                         sum_of_squares(shape.dtype, member(x, i), size));
    *(int32_t *)member(&s->operands[INVERSE_STATUS], i) = doubted ? MEMBER_FLAGGED : MEMBER_OK;
    if (doubted) rescue_member(&s->rescue, i, thread_scratch_of(&s->scratch, thread));
}

static gt_status run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    (void)error;
    state *s = gt_plan_state(plan);
    s->operands = operands;
    s->rescue = rescue_job_of(plan, operands, s->by_cholesky);
    openblas_for_members(batch_of(operands).count, s->scratch.threads, invert, s);
    return GT_OK;
}

const gt_variant inverse_lapack = {
    BUILT_IN_VARIANT,
    .name = "lapack",
    .description = "LAPACK with OpenMP",
    .kind = GT_CPU,
    .flags = GT_BLOCKS_HOST,
    .params = PARAMS({"method", "getrf and getri, or potrf and potri", NAMES("lu", "cholesky")}),
    .state_size = sizeof(state),
    .create = create,
    .run = run,
};
