/* Mixed precision: a Krylov solve in FP32 makes each correction, and FP64 takes the residual. It
 * moves two thirds of the bytes, and each refinement forgets the directions searched, so it pays
 * with a strong preconditioner. A matrix too ill-conditioned for FP32 stagnates. */
#include "kernels/sparse/vectors.h"
#include "variants/common/device.h"
#include "variants/solve/engine/initial.h"
#include "variants/solve/engine/queued.h"
#include "variants/solve/precondition/multigrid.h"

/* FP32's true residual seldom follows its recurrence further than this. */
static const double INNER_TOLERANCE = 1e-4;

typedef struct state {
    queued inner;
    gt_operand operands[SOLVE_INFO + 1]; /* of the inner solve */
    void *values;
    double *largest; /* entry of A, by which its copy is scaled into FP32's range */
    int iterations;
} state;

static gt_status create_inner(preconditioner *m, gt_error *error) {
    state *s = m->state;
    s->operands[SOLVE_A] = m->a;
    s->operands[SOLVE_A].dtype = GT_F32;
    const preconditioner_kind *kind =
        param_is(m->plan, "precond", "amg") ? &multigrid_kind : plain_preconditioner(m->plan);
    GT_TRY(queued_open(m->plan, &s->operands[SOLVE_A],
                       param_is(m->plan, "method", "cg") ? METHOD_CG : METHOD_BICGSTAB, kind,
                       &s->inner, error));
    for (int i = SOLVE_B; i <= SOLVE_INFO; i++)
        GT_TRY(gt_plan_alloc(m->plan, GT_DEVICE_MEMORY,
                             (size_t)(i == SOLVE_INFO ? INFO_SIZE : m->a.shape[0]) * sizeof(float),
                             &s->operands[i].data[GT_VALUES], error));
    GT_TRY(gt_plan_alloc(m->plan, GT_DEVICE_MEMORY, (size_t)m->a.nonzeros * sizeof(float),
                         &s->values, error));
    return gt_plan_alloc(m->plan, GT_DEVICE_MEMORY, sizeof *s->largest, &s->largest, error);
}

static gt_status prepare_inner(preconditioner *m, gt_error *error) {
    state *s = m->state;
    gt_operand *a = &s->operands[SOLVE_A];
    *a = gt_csr(GT_F32, GT_DEVICE, m->a.shape[0], m->a.shape[0], m->a.nonzeros, s->values,
                m->a.data[GT_ROW_STARTS], m->a.data[GT_COLUMNS]);
    GT_TRY_CUDA(
        largest_launch(a->nonzeros, m->a.data[GT_VALUES], s->largest, gt_plan_stream(m->plan)),
        error);
    GT_TRY_CUDA(narrow_launch(a->nonzeros, m->a.data[GT_VALUES], s->largest, s->values,
                              gt_plan_stream(m->plan)),
                error);
    return queued_load(&s->inner, a, error);
}

static gt_status solve_inner(preconditioner *m, const void *x, void *y, cudaStream_t stream,
                             gt_error *error) {
    state *s = m->state;
    const solver_state *outer = ((const queued *)gt_plan_state(m->plan))->job.mirror;
    solver_state initial = initial_state(m->plan, &s->operands[SOLVE_A]);
    initial.single_cycle = true;
    initial.target =
        fmax(INNER_TOLERANCE, RESTART_AIM * initial.target / (s->iterations ? outer->before : 1));
    initial.max_iterations -= s->iterations;
    GT_TRY_CUDA(narrow_launch(m->a.shape[0], x, NULL, s->operands[SOLVE_B].data[GT_VALUES], stream),
                error);
    GT_TRY(queued_solve(&s->inner, s->operands, initial, error));
    s->iterations += s->inner.job.mirror->iterations;
    GT_TRY_CUDA(
        widen_launch(m->a.shape[0], s->operands[SOLVE_X].data[GT_VALUES], s->largest, y, stream),
        error);
    return GT_OK;
}

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    static const preconditioner_kind inner = {.state_size = sizeof(state),
                                              .create = create_inner,
                                              .prepare = prepare_inner,
                                              .apply = solve_inner};
    if (operands[SOLVE_A].dtype != GT_F64)
        return GT_FAIL(error, GT_DECLINED, "there is nothing narrower than f32 to mix in");
    return queued_create(plan, operands, METHOD_REFINEMENT, &inner, error);
}

/* It reports the inner iterations, and the inner solve's own reason if that gave up. */
static gt_status run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const queued *outer = gt_plan_state(plan);
    state *s = outer->system.m.state;
    s->iterations = 0;
    GT_TRY(queued_run(plan, operands, error));
    const solver_stop own = outer->job.mirror->stop, inner = s->inner.job.mirror->stop;
    const int32_t info[INFO_SIZE] = {
        [INFO_STOP] = (int32_t)(own == STOP_STAGNATED && inner != STOP_CONVERGED ? inner : own),
        [INFO_ITERATIONS] = outer->job.mirror->iterations ? s->iterations : 0};
    return write_integers(plan, &operands[SOLVE_INFO], info, error);
}

const gt_variant solve_mixed = {
    BUILT_IN_VARIANT,
    .name = "mixed",
    .description = "a Krylov solve in FP32, refined in FP64",
    .kind = GT_CUSTOM,
    .flags = GT_BLOCKS_HOST,
    .params = PARAMS({"method", "of the inner solve", NAMES("cg", "bicgstab")},
                     PRECOND_PARAM("amg"), ROWS_PARAMS),
    .allows = rows_allows,
    .state_size = sizeof(queued),
    .create = create,
    .prepare = queued_prepare,
    .run = run,
};
