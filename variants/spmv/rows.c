/* The row product that the solvers use: a few threads share each row of CSR, or one walks a row of
 * sliced ELLPACK. On CSR it has nothing to prepare, so it wins when even rows are used few times.
 */
#include "kernels/spmv/rows.h"

#include "variants/common/device.h"
#include "variants/common/rows.h"
#include "variants/spmv/spmv.h"

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    return rows_create(plan, &operands[SPMV_A], gt_plan_state(plan), error);
}

static gt_status prepare(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    return rows_prepare(plan, kernel_csr_of(&operands[SPMV_A]), gt_plan_state(plan), error);
}

static gt_status run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const row_storage *storage = gt_plan_state(plan);
    GT_TRY_CUDA(spmv_rows_launch(storage->rows, spmv_vectors_of(operands), gt_plan_stream(plan)),
                error);
    return GT_OK;
}

const gt_variant spmv_rows = {
    BUILT_IN_VARIANT,
    .name = "rows",
    .description = "our solvers' kernel, with a few threads for each row",
    .kind = GT_CUSTOM,
    .flags = GT_CAPTURABLE,
    .params =
        PARAMS({"format", "CSR as it is, or sliced ELLPACK made in prepare", NAMES("csr", "ell")},
               {"lanes", "threads that share a row", NAMES("1", "2", "4", "8", "16", "32")}),
    .allows = rows_allows,
    .state_size = sizeof(row_storage),
    .create = create,
    .prepare = prepare,
    .run = run,
};
