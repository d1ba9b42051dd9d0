#include "variants/common/batch_op.h"

#include <gputune/random.h>

bool batch_has_files(const gt_case *spec) {
    return gt_case_is_file(spec, gt_case_op(spec)->ports[0].name);
}

static int input_count(const gt_case *spec) {
    int count = 0;
    while (gt_case_op(spec)->ports[count].role == GT_VARYING) count++;
    return count;
}

static const char *path_of(const gt_case *spec, int input) {
    return gt_case_text(spec, gt_case_op(spec)->ports[input].name);
}

gt_status batch_settle(gt_case *spec, gt_error *error) {
    const batch_forms *forms = gt_case_op(spec)->context;
    const gt_port *ports = gt_case_op(spec)->ports;
    for (int i = 1; i < input_count(spec); i++)
        if (!path_of(spec, i) != !path_of(spec, 0))
            return GT_FAIL(error, GT_INVALID,
                           "%s= is missing: give a file for every input of %s, or for none",
                           ports[path_of(spec, 0) ? i : 0].name, gt_case_op(spec)->name);
    if (!batch_has_files(spec)) return GT_OK;

    static const char matrices[] = "(batch, n, n), for square matrices";
    batch_file first, other;
    GT_TRY(matrices_in_file(path_of(spec, 0), matrices, &first, error));
    gt_dtype dtype = first.held.dtype;
    for (int i = 1; i < input_count(spec); i++) {
        GT_TRY(forms->of[i] == MATRIX
                   ? matrices_in_file(path_of(spec, i), matrices, &other, error)
                   : vectors_in_file(path_of(spec, i), "(batch, n)", first.held.n, &other, error));
        GT_TRY(batches_must_pair(&first, &other, error));
        dtype = wider_dtype(dtype, other.held.dtype);
    }
    GT_TRY(adopt_size(spec, first.source, "n", first.held.n, error));
    GT_TRY(adopt_size(spec, first.source, "batch", first.held.count, error));
    return gt_case_set_default(spec, "dtype", gt_dtype_name(dtype), error);
}

static gt_operand layout_of(member_form form, batch shape) {
    const int64_t sizes[] = {shape.count, shape.n, shape.n};
    return form == STATUS ? gt_dense(GT_I32, GT_HOST, 1, sizes, NULL)
                          : gt_dense(shape.dtype, GT_HOST, (int)form, sizes, NULL);
}

gt_status batch_validate(const batch_forms *forms, const gt_operand *operands, gt_error *error) {
    static const char *const shapes[] = {[SCALAR] = "(batch)",
                                         [VECTOR] = "(batch, n)",
                                         [MATRIX] = "(batch, n, n)",
                                         [STATUS] = "(batch) in i32"};
    const batch shape = batch_of(operands);
    if (shape.n > forms->largest_n)
        return GT_FAIL(error, GT_INVALID, "the matrices have %d rows, and the limit is %d", shape.n,
                       forms->largest_n);
    if (shape.dtype == GT_I32 || shape.count < 1 || shape.count > INT32_MAX || shape.n < 1)
        return GT_FAIL(error, GT_INVALID,
                       "the first operand must be a floating-point batch, shaped (batch, n, n) "
                       "with n from 1 to %d",
                       forms->largest_n);
    for (int i = 0; forms->of[i]; i++) {
        const gt_operand expected = layout_of(forms->of[i], shape);
        if (!gt_operand_same_layout(&operands[i], &expected))
            return GT_FAIL(
                error, GT_INVALID,
                "operand %d must be shaped %s; all but the statuses have one floating-point dtype",
                i, shapes[forms->of[i]]);
    }
    return GT_OK;
}

gt_status batch_observe(gt_case *spec, const gt_operand *operands, gt_metrics *features,
                        gt_error *error) {
    (void)features;
    const batch shape = batch_of(operands);
    GT_TRY(gt_case_set_number(spec, "n", shape.n, error));
    GT_TRY(gt_case_set_number(spec, "batch", (double)shape.count, error));
    return gt_case_set(spec, "dtype", gt_dtype_name(shape.dtype), error);
}

gt_status batch_describe(double multiply_adds, gt_problem *problem, gt_error *error) {
    const gt_case *spec = problem->spec;
    const batch_forms *forms = gt_case_op(spec)->context;
    const batch shape = {gt_case_dtype(spec), (int)gt_case_int(spec, "n"),
                         gt_case_int(spec, "batch")};
    problem->flops =
        (gt_dtype_is_complex(shape.dtype) ? 8 : 2) * multiply_adds * (double)shape.count;
    for (int i = 0; forms->of[i]; i++) {
        problem->operands[i] = layout_of(forms->of[i], shape);
        problem->bytes += (double)gt_operand_bytes(&problem->operands[i]);
    }
    return batch_has_files(spec) ? batch_files_open(problem, input_count(spec), error) : GT_OK;
}

gt_status batch_fill(const gt_problem *problem, const gt_operand *operands, uint64_t seed,
                     int round, gt_error *error) {
    const bool has_files = batch_has_files(problem->spec),
               single = gt_dtype_is_single(operands->dtype);
    for (int i = 0; i < input_count(problem->spec); i++) {
        if (has_files)
            GT_TRY(batch_file_load(batch_file_of(problem, i), &operands[i], round, error));
        else
            gt_random_fill(
                &operands[i], gt_random_uniform,
                gt_random_bits(seed, (uint64_t)round * MOST_BATCH_OPERANDS + (uint64_t)i));
    }
    const int64_t reals =
        has_files && round
            ? (int64_t)(gt_operand_bytes(operands) / (single ? sizeof(float) : sizeof(double)))
            : 0;
    for (int64_t i = 0; i < reals; i++)
        gt_real_put(operands->data[GT_VALUES], single, i,
                    gt_real_at(operands->data[GT_VALUES], single, i) / 2);
    return GT_OK;
}
