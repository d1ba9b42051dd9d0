#include "variants/solve/engine/system.h"

#include "variants/common/device.h"

gt_status system_create(gt_plan *plan, const gt_operand *a, solver_method method,
                        const preconditioner_kind *kind, device_system *out, gt_error *error) {
    if (method == METHOD_REFINEMENT)
        out->storage.rows = sparse_rows_of(kernel_csr_of(a), a->nonzeros);
    else
        GT_TRY(rows_create(plan, a, &out->storage, error));
    GT_TRY(preconditioner_create(plan, kind, a, method == METHOD_CG, &out->m, error));
    out->view =
        (solver_system){.a = out->storage.rows, .inverse_diagonal = jacobi_weights(&out->m)};
    for (unsigned id = VEC_R; id < VECTOR_IDS; id++)
        if (method_vectors(method, kind != NULL, false) >> id & 1U)
            GT_TRY(gt_plan_alloc(plan, GT_DEVICE_MEMORY,
                                 (size_t)a->shape[0] * gt_dtype_size(a->dtype),
                                 &out->view.vectors[id], error));
    return GT_OK;
}

gt_status system_prepare(device_system *system, const gt_operand *a, gt_error *error) {
    GT_TRY(preconditioner_prepare(&system->m, a, error));
    GT_TRY(rows_prepare(system->m.plan, kernel_csr_of(a), &system->storage, error));
    system->view.a = system->storage.rows;
    return GT_OK;
}

solver_system system_with(const device_system *system, const gt_operand *operands) {
    solver_system view = system->view;
    view.vectors[VEC_B] = operands[SOLVE_B].data[GT_VALUES];
    view.vectors[VEC_X] = operands[SOLVE_X].data[GT_VALUES];
    view.info = operands[SOLVE_INFO].data[GT_VALUES];
    return view;
}
