#include "harness/library/core/layout.h"

#include "harness/library/core/dtype.h"

#include <string.h>

gt_status check_dtype(const gt_operand *operand, const char *name, gt_error *error) {
    if (gt_dtype_size(operand->dtype)) return GT_OK;
    return GT_FAIL(error, GT_INVALID,
                   "operand %s has an unknown element type; the types are " DTYPE_NAMES, name);
}

static gt_status check_layout(const gt_operand *operand, const char *name, gt_error *error) {
    GT_TRY(check_dtype(operand, name, error));
    if (operand->rank < 0 || operand->rank > GT_MAX_RANK || operand->home > GT_DEVICE ||
        gt_operand_bytes(operand) == SIZE_MAX)
        return GT_FAIL(error, GT_INVALID, "operand %s has an impossible rank, home or size", name);
    if (!gt_operand_is_packed(operand))
        return GT_FAIL(error, GT_INVALID, "operand %s must be packed, in row-major order", name);
    return GT_OK;
}

gt_status layouts_of(const gt_op *op, const gt_operand *operands, gt_home home, gt_operand *out,
                     gt_error *error) {
    for (int i = 0; i < gt_op_operand_count(op); i++) {
        GT_TRY(check_layout(&operands[i], op->ports[i].name, error));
        out[i] = operands[i];
        out[i].home = home;
        out[i].context = op->context;
        memset(out[i].data, 0, sizeof out[i].data);
    }
    return op->validate ? op->validate(out, error) : GT_OK;
}
