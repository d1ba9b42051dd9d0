#include "harness/library/dispatch/observe.h"

#include "harness/library/core/layout.h"
#include "harness/library/core/resources.h"

#include <cuda_runtime_api.h>
#include <string.h>

/* An operation trusts the pattern that it is shown, and this one is the program's. */
static gt_status check_pattern(const gt_operand *a, const char *name, gt_error *error) {
    const int32_t *starts = a->data[GT_ROW_STARTS], *columns = a->data[GT_COLUMNS];
    if (starts[0] != 0 || starts[a->shape[0]] != a->nonzeros)
        return GT_FAIL(error, GT_INVALID,
                       "the row starts of %s must run from 0 to its number of nonzeros", name);
    for (int64_t row = 0; row < a->shape[0]; row++) {
        bool is_sound = starts[row] <= starts[row + 1] && starts[row + 1] <= a->nonzeros;
        for (int32_t i = starts[row], last = -1; is_sound && i < starts[row + 1];
             last = columns[i++])
            is_sound = columns[i] > last && columns[i] < a->shape[1];
        if (!is_sound)
            return GT_FAIL(error, GT_INVALID,
                           "row %lld of %s: columns must count from 0, ascend and not repeat",
                           (long long)row, name);
    }
    return GT_OK;
}

static bool is_fixed_csr(const gt_port *port, const gt_operand *operand) {
    return port->role == GT_FIXED && operand->format == GT_CSR && operand->data[GT_VALUES] &&
           operand->data[GT_ROW_STARTS] && operand->data[GT_COLUMNS];
}

gt_status check_host_patterns(const gt_op *op, const gt_operand *layouts,
                              const gt_operand *operands, gt_error *error) {
    for (int i = 0; op->ports[i].name; i++)
        if (is_fixed_csr(&op->ports[i], &operands[i]) && operands[i].home == GT_HOST &&
            layouts[i].home == GT_HOST && gt_operand_same_layout(&operands[i], &layouts[i]))
            GT_TRY(check_pattern(&operands[i], op->ports[i].name, error));
    return GT_OK;
}

static gt_status bring_to_host(const gt_operand *from, gt_stream stream, resources *copies,
                               gt_operand *out, gt_error *error) {
    for (int part = 0; part < GT_PARTS; part++) {
        const size_t bytes = gt_operand_part_bytes(from, part);
        out->data[part] = from->data[part];
        if (from->home == GT_HOST) continue;
        GT_TRY(resources_alloc(copies, GT_HOST_MEMORY, bytes, &out->data[part], error));
        GT_TRY_CUDA(cudaMemcpyAsync(out->data[part], from->data[part], bytes,
                                    cudaMemcpyDeviceToHost, stream),
                    error);
        GT_TRY_CUDA(cudaStreamSynchronize(stream), error);
    }
    return GT_OK;
}

static gt_status show(gt_case *spec, const gt_operand *operands, gt_stream stream,
                      resources *copies, gt_metrics *features, gt_error *error) {
    const gt_op *op = gt_case_op(spec);
    gt_operand shown[GT_MAX_OPERANDS];
    GT_TRY(layouts_of(spec, operands, GT_HOST, shown, error));
    GT_TRY(gt_case_set(spec, "data", operands->home == GT_HOST ? "host" : "device", error));
    for (int i = 0; i < gt_op_operand_count(op) && op->observe; i++) {
        if (!is_fixed_csr(&op->ports[i], &operands[i])) continue;
        GT_TRY(bring_to_host(&operands[i], stream, copies, &shown[i], error));
        GT_TRY(check_pattern(&shown[i], op->ports[i].name, error));
    }
    if (op->observe) GT_TRY(op->observe(spec, shown, features, error));
    return gt_case_settle(spec, error);
}

gt_status observe_operands(gt_case *spec, const gt_operand *operands, gt_stream stream,
                           gt_metrics *features, gt_error *error) {
    resources copies = {0};
    const gt_status status = show(spec, operands, stream, &copies, features, error),
                    freed = resources_unwind(&copies, 0, status == GT_OK ? error : NULL);
    return status == GT_OK ? freed : status;
}
