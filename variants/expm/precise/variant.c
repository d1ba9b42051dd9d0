#include "variants/expm/precise/variant.h"

gt_status precise_create(gt_plan *plan, const gt_operand *a, int columns, precise_state *s,
                         gt_error *error) {
    s->job = (precise_job){.a = a, .columns = columns, .tolerance = tolerance_of(plan)};
    GT_TRY(host_alloc(plan, (size_t)precise_count(&s->job) * sizeof *s->x, &s->x, error));
    return host_alloc(plan, precise_workspace_bytes(a->shape[0], columns), &s->job.workspace,
                      error);
}

gt_status precise_run(const gt_plan *plan, precise_state *s, const gt_operand *a,
                      const gt_operand *result, const gt_operand *info, gt_error *error) {
    precise_outcome outcome;
    s->job.a = a;
    GT_TRY(precise_compute(&s->job, result->dtype, s->x, &outcome, error));
    for (int64_t i = 0; i < precise_count(&s->job); i++)
        gt_real_put(result->data[GT_VALUES], result->dtype == GT_F32, i, (double)s->x[i]);
    return write_effort(plan, info, outcome.products, outcome.time_steps, false, error);
}
