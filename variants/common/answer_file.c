#include "variants/common/answer_file.h"

#include <gputune/matrix_market.h>
#include <gputune/npy.h>

#include <string.h>

bool holds_named_arrays(const char *extension) {
    return strcmp(extension, ".npz") == 0 || strcmp(extension, ".mat") == 0;
}

gt_status write_first_output(const gt_problem *problem, const gt_operand *operands,
                             const char *extension, FILE *file, gt_error *error) {
    const gt_operand *dense = operands;
    for (const gt_port *port = gt_case_op(problem->spec)->ports; port->role != GT_OUTPUT; port++)
        dense++;
    return strcmp(extension, ".npy") == 0 ? gt_npy_write(dense, file, error)
                                          : gt_matrix_market_write(dense, file, error);
}

gt_status write_outputs(const gt_problem *problem, const gt_operand *operands,
                        const char *extension, FILE *file, gt_error *error) {
    if (!holds_named_arrays(extension))
        return write_first_output(problem, operands, extension, file, error);
    const gt_port *ports = gt_case_op(problem->spec)->ports;
    gt_named_array outputs[GT_MAX_OPERANDS];
    int count = 0;
    for (int i = 0; ports[i].name; i++)
        if (ports[i].role == GT_OUTPUT)
            outputs[count++] = (gt_named_array){.name = ports[i].name, .array = operands[i]};
    return gt_array_file_write(outputs, count, extension, file, error);
}
