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

gt_status layouts_of(const gt_case *spec, const gt_operand *operands, gt_home home, gt_operand *out,
                     gt_error *error) {
    const gt_op *op = gt_case_op(spec);
    for (int i = 0; i < GT_MAX_OPERANDS; i++) out[i] = (gt_operand){.rank = -1};
    for (int i = 0; i < gt_case_operand_count(spec); i++) {
        GT_TRY(check_layout(&operands[i], gt_case_ports(spec)[i].name, error));
        out[i] = operands[i];
        out[i].home = home;
        out[i].context = op->context;
        memset(out[i].data, 0, sizeof out[i].data);
    }
    return op->validate ? op->validate(out, error) : GT_OK;
}

int64_t stack_height(const gt_case *spec, const gt_operand *operands) {
    const gt_op *op = gt_case_op(spec);
    if (!op->is_stacked || !op->is_stacked(operands)) return 0;
    int first = 0;
    while (op->ports[first].role == GT_FIXED) first++;
    return operands[first].shape[0];
}

void stack_select(const gt_case *spec, int64_t problem, gt_operand *operands) {
    for (const gt_port *port = gt_case_ports(spec); port->name; port++, operands++) {
        if (port->role == GT_FIXED) continue;
        char *values = operands->data[GT_VALUES];
        gt_operand one = gt_dense(operands->dtype, operands->home, operands->rank - 1,
                                  operands->shape + 1, NULL);
        if (values) one.data[GT_VALUES] = values + (size_t)problem * gt_operand_bytes(&one);
        one.context = operands->context;
        *operands = one;
    }
}
