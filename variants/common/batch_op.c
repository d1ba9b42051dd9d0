#include "variants/common/batch_op.h"

#include <gputune/random.h>

#include "variants/common/npy_file.h"

#include <inttypes.h>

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

/* The batch that a file holds. One member may come without the batch's dimension, and a vector as a
 * column. */
static gt_status batch_in_file(const char *path, member_form form, batch *out, gt_error *error) {
    gt_operand layout;
    GT_TRY(npy_layout_of(path, &layout, error));
    const int rank = layout.rank - (form == VECTOR && layout.rank == 3 && layout.shape[2] == 1);
    const bool has_rank = rank == (int)form || rank == (int)form - 1;
    if (has_rank && (form == VECTOR || layout.shape[rank - 1] == layout.shape[rank - 2]) &&
        layout.shape[rank - 1] <= INT32_MAX) {
        *out = (batch){layout.dtype, (int)layout.shape[rank - 1],
                       rank == (int)form ? layout.shape[0] : 1};
        return GT_OK;
    }
    return npy_refuse_shape(
        path, &layout, form == MATRIX ? "(batch, n, n), for square matrices" : "(batch, n)", error);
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

    batch first = {0};
    gt_dtype dtype = GT_F32;
    for (int i = 0; i < input_count(spec); i++) {
        batch held = {0};
        GT_TRY(batch_in_file(path_of(spec, i), forms->of[i], &held, error));
        first = i == 0 ? held : first;
        if (held.n != first.n || held.count != first.count)
            return GT_FAIL(
                error, GT_INVALID,
                "%s has batch=%" PRId64 " and n=%d, but %s has batch=%" PRId64 " and n=%d",
                path_of(spec, i), held.count, held.n, path_of(spec, 0), first.count, first.n);
        dtype = wider_dtype(dtype, held.dtype);
    }
    GT_TRY(npy_adopt_size(spec, path_of(spec, 0), "n", first.n, error));
    GT_TRY(npy_adopt_size(spec, path_of(spec, 0), "batch", first.count, error));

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
    if (shape.dtype == GT_I32 || shape.count < 1 || shape.count > INT32_MAX || shape.n < 1 ||
        shape.n > forms->largest_n)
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
    for (int i = 0; i < input_count(spec) && batch_has_files(spec); i++)
        GT_TRY(npy_scan(path_of(spec, i), &problem->operands[i], error));
    return GT_OK;
}

gt_status batch_fill(const gt_problem *problem, const gt_operand *operands, uint64_t seed,
                     int round, gt_error *error) {
    const bool has_files = batch_has_files(problem->spec),
               single = gt_dtype_is_single(operands->dtype);
    for (int i = 0; i < input_count(problem->spec); i++) {
        if (has_files)
            GT_TRY(npy_load(path_of(problem->spec, i), &operands[i], round, error));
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
