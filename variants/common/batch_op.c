#include "variants/common/batch_op.h"

#include <gputune/npy.h>
#include <gputune/random.h>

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
    gt_npy *file = NULL;
    GT_TRY(gt_npy_open(path, &file, error));
    const gt_operand layout = *gt_npy_layout(file);
    gt_npy_close(file);
    const int rank = layout.rank - (form == VECTOR && layout.rank == 3 && layout.shape[2] == 1);
    const bool has_rank = rank == (int)form || rank == (int)form - 1;
    if (has_rank && (form == VECTOR || layout.shape[rank - 1] == layout.shape[rank - 2]) &&
        layout.shape[rank - 1] <= INT32_MAX) {
        *out = (batch){layout.dtype, (int)layout.shape[rank - 1],
                       rank == (int)form ? layout.shape[0] : 1};
        return GT_OK;
    }
    char shape[96] = "";
    for (int i = 0, used = 0; i < layout.rank; i++)
        used += snprintf(shape + used, sizeof shape - (size_t)used, "%s%" PRId64, i ? ", " : "",
                         layout.shape[i]);
    return GT_FAIL(error, GT_INVALID, "%s: its shape is (%s), and it must be %s", path, shape,
                   form == MATRIX ? "(batch, n, n), for square matrices" : "(batch, n)");
}

static gt_status adopt_size(gt_case *spec, const char *axis, int64_t value, gt_error *error) {
    char text[24];
    snprintf(text, sizeof text, "%" PRId64, value);
    if (gt_case_set_default(spec, axis, text, error) != GT_OK)
        return GT_CONTEXT(error, GT_INVALID, "%s", path_of(spec, 0));
    if (gt_case_int(spec, axis) == value) return GT_OK;
    return GT_FAIL(error, GT_INVALID, "%s has %s=%s, not %s; leave %s out", path_of(spec, 0), axis,
                   text, gt_case_text(spec, axis), axis);
}

gt_status batch_settle(const batch_forms *forms, gt_case *spec, gt_error *error) {
    const gt_port *ports = gt_case_op(spec)->ports;
    for (int i = 1; i < input_count(spec); i++)
        if (!path_of(spec, i) != !path_of(spec, 0))
            return GT_FAIL(error, GT_INVALID,
                           "%s= is missing: give a file for every input of %s, or for none",
                           ports[path_of(spec, 0) ? i : 0].name, gt_case_op(spec)->name);
    if (!batch_has_files(spec)) return GT_OK;

    batch first = {0};
    bool is_complex = false, is_single = true;
    for (int i = 0; i < input_count(spec); i++) {
        batch held;
        GT_TRY(batch_in_file(path_of(spec, i), forms->of[i], &held, error));
        first = i == 0 ? held : first;
        if (held.n != first.n || held.count != first.count)
            return GT_FAIL(
                error, GT_INVALID,
                "%s has batch=%" PRId64 " and n=%d, but %s has batch=%" PRId64 " and n=%d",
                path_of(spec, i), held.count, held.n, path_of(spec, 0), first.count, first.n);
        is_complex = is_complex || gt_dtype_is_complex(held.dtype);
        is_single = is_single && gt_dtype_is_single(held.dtype);
    }
    GT_TRY(adopt_size(spec, "n", first.n, error));
    GT_TRY(adopt_size(spec, "batch", first.count, error));
    const gt_dtype widest[2][2] = {{GT_F64, GT_F32}, {GT_C128, GT_C64}};
    return gt_case_set_default(spec, "dtype", gt_dtype_name(widest[is_complex][is_single]), error);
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

/* With no pointer in `into`, it only finds out whether the values can be read. */
static gt_status read_members(const char *path, const gt_operand *into, int64_t shift,
                              gt_error *error) {
    enum { PIECE = 1024 };
    double scratch[2 * PIECE];
    const int64_t total = into->shape[0] * into->strides[0], moved = shift * into->strides[0];
    gt_npy *file = NULL;
    gt_status status = gt_npy_open(path, &file, error);
    for (int64_t first = 0; first < total && status == GT_OK && !into->data[GT_VALUES];
         first += PIECE)
        status = gt_npy_read(file, first, total - first < PIECE ? total - first : PIECE,
                             into->dtype, scratch, error);
    if (status == GT_OK && into->data[GT_VALUES])
        status = gt_npy_read(file, 0, total - moved, into->dtype, member(into, shift), error);
    if (status == GT_OK && into->data[GT_VALUES])
        status = gt_npy_read(file, total - moved, moved, into->dtype, member(into, 0), error);
    gt_npy_close(file);
    return status;
}

gt_status batch_describe(const batch_forms *forms, double multiply_adds, gt_problem *problem,
                         gt_error *error) {
    const gt_case *spec = problem->spec;
    const batch shape = {gt_case_dtype(spec), (int)gt_case_int(spec, "n"),
                         gt_case_int(spec, "batch")};
    problem->flops =
        (gt_dtype_is_complex(shape.dtype) ? 8 : 2) * multiply_adds * (double)shape.count;
    for (int i = 0; forms->of[i]; i++) {
        problem->operands[i] = layout_of(forms->of[i], shape);
        problem->bytes += (double)gt_operand_bytes(&problem->operands[i]);
    }
    for (int i = 0; i < input_count(spec) && batch_has_files(spec); i++)
        GT_TRY(read_members(path_of(spec, i), &problem->operands[i], 0, error));
    return GT_OK;
}

gt_status batch_fill(const gt_problem *problem, const gt_operand *operands, uint64_t seed,
                     int round, gt_error *error) {
    const bool has_files = batch_has_files(problem->spec),
               single = gt_dtype_is_single(operands->dtype);
    for (int i = 0; i < input_count(problem->spec); i++) {
        if (has_files)
            GT_TRY(read_members(path_of(problem->spec, i), &operands[i], round, error));
        else
            gt_random_fill(&operands[i], gt_random_uniform,
                           gt_random_bits(seed, (uint64_t)round * GT_MAX_OPERANDS + (uint64_t)i));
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
