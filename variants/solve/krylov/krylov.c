#include "variants/solve/krylov/krylov.h"

#include <float.h>
#include <math.h>
#include <string.h>

gt_status krylov_create(gt_plan *plan, const gt_operand *operands, const krylov_method *method,
                        const krylov_space *space, gt_error *error) {
    krylov *k = gt_plan_state(plan);
    *k = (krylov){.method = method,
                  .space = space,
                  .plan = plan,
                  .a = operands[SOLVE_A],
                  .tolerance = gt_case_real(gt_plan_case(plan), "tol"),
                  .max_iterations = (int)gt_case_int(gt_plan_case(plan), "max_iterations")};
    GT_TRY(inspection_create(plan, &k->a, method->needs_symmetry, &k->inspection, error));
    const int count =
        k->inspection.inverse_diagonal ? method->preconditioned_vectors : method->vectors;
    for (int i = 0; i < count; i++)
        GT_TRY(gt_plan_alloc(plan, k->a.home == GT_DEVICE ? GT_DEVICE_MEMORY : GT_HOST_MEMORY,
                             gt_operand_bytes(&operands[SOLVE_B]), &k->vectors[i], error));
    GT_TRY(gt_plan_alloc(plan, GT_HOST_MEMORY, space->state_size, &k->space_state, error));
    return space->create(k, error);
}

gt_status krylov_prepare(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    krylov *k = gt_plan_state(plan);
    k->a = operands[SOLVE_A];
    GT_TRY(inspection_prepare(plan, &k->a, &k->inspection, error));
    return k->space->prepare ? k->space->prepare(k, error) : GT_OK;
}

gt_status krylov_precondition(krylov *k, const void *x, void *scratch, const void **out,
                              gt_error *error) {
    *out = k->inspection.inverse_diagonal ? scratch : x;
    return k->inspection.inverse_diagonal ? k->space->jacobi(k, x, scratch, error) : GT_OK;
}

bool krylov_step_is_usable(const krylov *k, double step) {
    return step != 0 &&
           fabs(step) * fmax(1, k->b_norm) <= (gt_dtype_is_single(k->a.dtype) ? FLT_MAX : DBL_MAX);
}

/* Leaves (b - A x) / |b| in vectors[0]. */
static gt_status true_residual(krylov *k, const void *b, double *norm, gt_error *error) {
    void *r = k->vectors[0];
    GT_TRY(k->space->multiply(k, k->x, r, error));
    GT_TRY(k->space->combine(k, 1, b, -1, r, error));
    GT_TRY(k->space->combine(k, 0, b, 1 / k->b_norm, r, error));
    return k->space->norm(k, r, norm, error);
}

static gt_status solve(krylov *k, const void *b, solver_stop *stop, gt_error *error) {
    GT_TRY(k->space->combine(k, 0, b, 0, k->x, error));
    GT_TRY(k->space->norm(k, b, &k->b_norm, error));
    *stop = k->b_norm == 0 ? STOP_CONVERGED : STOP_BREAKDOWN;
    if (k->b_norm == 0 || !isfinite(k->b_norm)) return GT_OK;

    const double target = TOLERANCE_MARGIN * k->tolerance;
    double residual = 1, before = INFINITY;
    GT_TRY(k->space->combine(k, 1 / k->b_norm, b, 0, k->vectors[0], error));
    while (*stop != STOP_LIMIT && residual > target && residual < LEAST_PROGRESS * before) {
        before = residual;
        GT_TRY(
            k->method->cycle(k, k->iterations == 0 ? target : RESTART_AIM * target, stop, error));
        GT_TRY(true_residual(k, b, &residual, error));
    }
    if (residual <= target) *stop = STOP_CONVERGED;
    return GT_OK;
}

gt_status krylov_run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    krylov *k = gt_plan_state(plan);
    k->x = operands[SOLVE_X].data[GT_VALUES];
    k->iterations = 0;
    solver_stop stop = STOP_BREAKDOWN;
    GT_TRY(solve(k, operands[SOLVE_B].data[GT_VALUES], &stop, error));

    const int32_t info[INFO_SIZE] = {
        [INFO_STOP] = (int32_t)stop, [INFO_ITERATIONS] = k->iterations};
    void *out = operands[SOLVE_INFO].data[GT_VALUES];
    /* A copy from pageable memory has read its source by the time it returns. */
    if (k->a.home == GT_DEVICE)
        GT_TRY_CUDA(
            cudaMemcpyAsync(out, info, sizeof info, cudaMemcpyHostToDevice, gt_plan_stream(plan)),
            error);
    else
        memcpy(out, info, sizeof info);
    return GT_OK;
}
