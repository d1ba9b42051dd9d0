#include "variants/solve/write.h"

#include "variants/common/answer_file.h"
#include "variants/common/real_form.h"
#include "variants/solve/inputs.h"
#include "variants/solve/solve.h"

#include <stdlib.h>
#include <string.h>

gt_status solve_write(const gt_problem *problem, const gt_operand *operands, const char *extension,
                      FILE *file, gt_error *error) {
    const gt_operand x = ((const solve_inputs *)problem->state)->is_complex
                             ? vectors_from_real_form(&operands[SOLVE_X])
                             : operands[SOLVE_X];
    gt_operand outputs[] = {[SOLVE_X] = x, [SOLVE_INFO] = operands[SOLVE_INFO]};
    if (x.rank == 1) return write_outputs(problem, outputs, extension, file, error);

    const size_t count = (size_t)x.shape[0], n = (size_t)x.shape[1], size = gt_dtype_size(x.dtype);
    char *columns = malloc(gt_operand_bytes(&x));
    if (!columns) return GT_FAIL(error, GT_NO_MEMORY, "out of memory for the answer");
    for (size_t i = 0; i < n * count; i++)
        memcpy(columns + i * size, (char *)x.data[GT_VALUES] + (i % count * n + i / count) * size,
               size);
    outputs[SOLVE_X] = gt_dense(x.dtype, GT_HOST, 2, (int64_t[]){x.shape[1], x.shape[0]}, columns);
    const gt_status status = write_outputs(problem, outputs, extension, file, error);
    free(columns);
    return status;
}
