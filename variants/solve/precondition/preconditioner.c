#include "variants/solve/precondition/preconditioner.h"

#include "variants/common/csr.h"
#include "variants/common/device.h"

#include <math.h>
#include <string.h>

const preconditioner_kind *plain_preconditioner(const gt_plan *plan) {
    static const preconditioner_kind jacobi = {.needs_diagonal = true};
    return param_is(plan, "precond", "jacobi") ? &jacobi : NULL;
}

gt_status preconditioner_create(gt_plan *plan, const preconditioner_kind *kind, const gt_operand *a,
                                bool for_cg, preconditioner *out, gt_error *error) {
    const gt_memory memory = memory_beside(a);
    *out = (preconditioner){
        .kind = kind, .plan = plan, .a = *a, .symmetric = for_cg || (kind && kind->needs_symmetry)};
    if (a->home == GT_DEVICE)
        GT_TRY(gt_plan_alloc(plan, memory, sizeof *out->faults, &out->faults, error));
    if (!kind) return GT_OK;
    if (kind->needs_diagonal)
        GT_TRY(gt_plan_alloc(plan, memory, (size_t)a->shape[0] * gt_dtype_size(a->dtype),
                             &out->inverse_diagonal, error));
    GT_TRY(gt_plan_alloc(plan, GT_HOST_MEMORY, kind->state_size, &out->state, error));
    memset(out->state, 0, kind->state_size);
    return kind->create ? kind->create(out, error) : GT_OK;
}

static csr_faults inspect_on_host(const preconditioner *m) {
    const gt_operand *a = &m->a;
    const bool single = gt_dtype_is_single(a->dtype);
    const int64_t asymmetric = m->symmetric ? csr_asymmetric_row(a) : -1;
    csr_faults found = {asymmetric < 0 ? NO_ROW : (uint32_t)asymmetric, NO_ROW};
    for (int32_t row = 0;
         m->inverse_diagonal && row < a->shape[0] && found.zero_diagonal_row == NO_ROW; row++) {
        gt_real_put(m->inverse_diagonal, single, row, 1 / csr_entry(a, row, row));
        if (!isfinite(gt_real_at(m->inverse_diagonal, single, row)))
            found.zero_diagonal_row = (uint32_t)row;
    }
    return found;
}

gt_status preconditioner_prepare(preconditioner *m, const gt_operand *a, gt_error *error) {
    csr_faults found = {NO_ROW, NO_ROW};
    m->a = *a;
    gt_plan_stage(m->plan, "inspection");
    if (a->home == GT_HOST) {
        found = inspect_on_host(m);
    } else if (m->symmetric || m->inverse_diagonal) {
        GT_TRY_CUDA(csr_inspect_launch(kernel_csr_of(a), m->symmetric, m->inverse_diagonal,
                                       m->faults, gt_plan_stream(m->plan)),
                    error);
        GT_TRY(device_read(m->plan, &found, m->faults, sizeof found, error));
    }
    if (found.asymmetric_row != NO_ROW)
        return GT_FAIL(
            error, GT_DECLINED, "%s needs a symmetric matrix, and row %u differs from its column",
            m->kind && m->kind->needs_symmetry ? m->kind->name : "CG", found.asymmetric_row + 1);
    if (found.zero_diagonal_row != NO_ROW)
        return GT_FAIL(error, GT_DECLINED,
                       "the preconditioner divides by the diagonal, which is zero in row %u",
                       found.zero_diagonal_row + 1);
    gt_plan_stage(m->plan, "set-up");
    if (m->kind && m->kind->prepare) GT_TRY(m->kind->prepare(m, error));
    gt_plan_stage(m->plan, NULL);
    return GT_OK;
}
