/* The norm is taken by the pass that adds the term, and stays on the device until it is read.
 * Reading less often saves waits, which matter only for a small matrix, and can cost needless
 * terms. */
#include "variants/expm/dense/series.h"

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    series *s = gt_plan_state(plan);
    GT_TRY(series_create(plan, operands, error));
    return device_alloc(plan, MOST_SERIES_TERMS * sizeof *s->slots, &s->slots, error);
}

static gt_status step(series *s, int k, const void *latest, void *sum, double *size,
                      gt_error *error) {
    const device_state *device = s->al.state;
    GT_TRY_CUDA(square_accumulate_launch(s->al.n, kernel_type_of(device->dtype), latest, sum,
                                         s->slots + k, gt_plan_stream(s->al.plan)),
                error);
    return k % param_int(s->al.plan, "every")
               ? GT_OK
               : device_read(s->al.plan, size, s->slots + k, sizeof *size, error);
}

static gt_status run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const series *s = gt_plan_state(plan);
    GT_TRY_CUDA(
        cudaMemsetAsync(s->slots, 0, MOST_SERIES_TERMS * sizeof *s->slots, gt_plan_stream(plan)),
        error);
    return series_run(plan, operands, error);
}

const gt_variant expm_taylor_fused = {
    BUILT_IN_VARIANT,
    .name = "taylor-fused",
    .description = "Taylor on cuBLAS, with the norm fused into the sum",
    .kind = GT_CUSTOM,
    .flags = GT_HEURISTIC | GT_BLOCKS_HOST,
    .params = PARAMS({"every", "terms between reads of the norm", NAMES("1", "4")}),
    .state_size = sizeof(series),
    .create = create,
    .run = run,
    CONTEXT(series_step *, step),
};
