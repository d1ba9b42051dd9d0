#include "variants/spmv/inputs.h"

#include <gputune/matrix_market.h>
#include <gputune/random.h>

#include "variants/common/matrix_file.h"
#include "variants/spmv/check.h"
#include "variants/spmv/generator.h"
#include "variants/spmv/spmv.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* What was read from files. */
typedef struct loaded {
    gt_operand matrix;
    file_vectors x;
} loaded;

static gt_status refuse_complex(const char *path, gt_error *error) {
    return GT_FAIL(error, GT_INVALID, "%s: it is complex, and spmv takes f32 or f64", path);
}

static gt_status describe_file(const gt_case *spec, gt_operand *read, gt_operand *layout,
                               pattern_summary *summary, gt_error *error) {
    const char *path = gt_case_text(spec, "matrix");
    const gt_dtype dtype = gt_case_dtype(spec);
    GT_TRY(read_csr(path, false, read, error));
    if (gt_dtype_is_complex(read->dtype)) return refuse_complex(path, error);
    GT_TRY(round_to_dtype(dtype, read->data[GT_VALUES], read->nonzeros, path, error));
    *layout =
        gt_csr(dtype, GT_HOST, read->shape[0], read->shape[1], read->nonzeros, NULL, NULL, NULL);
    *summary = summarise_csr(read);
    return GT_OK;
}

static gt_status describe_vectors(const gt_case *spec, int64_t rows, file_vectors *x,
                                  gt_error *error) {
    const char *path = gt_case_text(spec, "x");
    x->count = gt_case_int(spec, "vectors");
    if (!path) return GT_OK;
    GT_TRY(read_vectors(spec, "x", rows, true, x, error));
    if (x->is_complex) return refuse_complex(path, error);
    if (x->count <= MOST_VECTORS) return GT_OK;
    return GT_FAIL(error, GT_INVALID, "%s: it holds %" PRId64 " vectors, and spmv takes at most %d",
                   path, x->count, MOST_VECTORS);
}

gt_status spmv_describe(gt_problem *problem, gt_error *error) {
    const gt_case *spec = problem->spec;
    gt_operand *operands = problem->operands, *a = &operands[SPMV_A];
    pattern_summary summary;
    loaded *read = problem->state = calloc(1, sizeof *read);
    if (!read) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    GT_TRY(gt_case_is_file(spec, "matrix") ? describe_file(spec, &read->matrix, a, &summary, error)
                                           : generator_describe(spec, a, &summary, error));
    GT_TRY(describe_vectors(spec, a->shape[1], &read->x, error));

    const int64_t count = read->x.count;
    const int rank = count > 1 ? 2 : 1;
    operands[SPMV_X] = gt_dense(a->dtype, GT_HOST, rank, (int64_t[]){a->shape[1], count}, NULL);
    operands[SPMV_Y] = gt_dense(a->dtype, GT_HOST, rank, (int64_t[]){a->shape[0], count}, NULL);
    problem->flops = 2 * (double)a->nonzeros * (double)count;
    for (int i = SPMV_A; i <= SPMV_Y; i++) problem->bytes += (double)gt_operand_bytes(&operands[i]);
    problem->reference_bytes = spmv_reference_bytes(a->shape[0] * count);
    note_sizes(operands, &problem->features);
    note_pattern(summary, &problem->features);
    return GT_OK;
}

void spmv_release(gt_problem *problem) {
    loaded *read = problem->state;
    if (read) {
        gt_matrix_market_free(&read->matrix);
        free(read->x.values);
    }
    free(read);
}

static void copy_matrix(const gt_operand *from, const gt_operand *to) {
    memcpy(to->data[GT_ROW_STARTS], from->data[GT_ROW_STARTS],
           gt_operand_part_bytes(to, GT_ROW_STARTS));
    for (int64_t i = 0; i < to->nonzeros; i++) {
        ((int32_t *)to->data[GT_COLUMNS])[i] = ((const int32_t *)from->data[GT_COLUMNS])[i];
        gt_real_put(to->data[GT_VALUES], to->dtype == GT_F32, i,
                    ((const double *)from->data[GT_VALUES])[i]);
    }
}

/* Round 1 multiplies each element of a file's x by a factor of its own, which cannot overflow it.
 */
gt_status spmv_fill(const gt_problem *problem, const gt_operand *operands, uint64_t seed, int round,
                    gt_error *error) {
    (void)error;
    const loaded *read = problem->state;
    const gt_operand *a = &operands[SPMV_A], *x = &operands[SPMV_X];
    const uint64_t key = gt_random_bits(seed, 2 + (uint64_t)round);
    if (round == 0 && gt_case_is_file(problem->spec, "matrix"))
        copy_matrix(&read->matrix, a);
    else if (round == 0)
        generator_fill(problem->spec, seed, a);

    const int64_t rows = x->shape[0], count = read->x.count;
    if (!read->x.values) gt_random_fill(x, gt_random_normal, key);
    for (int64_t i = 0; read->x.values && i < rows * count; i++)
        gt_real_put(x->data[GT_VALUES], x->dtype == GT_F32, i,
                    read->x.values[i % count * rows + i / count] *
                        (round ? 0.25 * gt_random_uniform(key, (uint64_t)i) - 0.75 : 1));
    return GT_OK;
}

gt_status spmv_observe(gt_case *spec, const gt_operand *operands, gt_metrics *features,
                       gt_error *error) {
    const gt_operand *a = &operands[SPMV_A];
    note_sizes(operands, features);
    if (a->data[GT_ROW_STARTS]) note_pattern(summarise_csr(a), features);
    return gt_case_set(spec, "dtype", gt_dtype_name(a->dtype), error);
}
