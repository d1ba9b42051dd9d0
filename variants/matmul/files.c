#include "variants/matmul/files.h"

#include "variants/common/answer_file.h"
#include "variants/common/batch_file.h"
#include "variants/matmul/numbers.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The matrices in a file. */
typedef struct held {
    int64_t pages, rows, columns;
} held;

/* A vector is one line of k elements. */
static held held_in(const gt_array_info *info, bool is_k_major) {
    const int64_t *shape = info->shape;
    if (info->rank < 2) {
        const int64_t length = info->rank ? shape[0] : 1;
        return is_k_major ? (held){1, 1, length} : (held){1, length, 1};
    }
    const int first = info->is_matlab ? 0 : info->rank - 2;
    held out = {1, shape[first], shape[first + 1]};
    for (int i = 0; i < info->rank; i++)
        if (i != first && i != first + 1) out.pages *= shape[i];
    return out;
}

typedef struct factor_file {
    const char *source;
    gt_array_info info;
    int64_t pages, lines, k;
    matmul_type type;
} factor_file;

static gt_status read_header(const char *source, bool is_k_major, factor_file *out,
                             gt_error *error) {
    GT_TRY(info_in_file(source, &out->info, error));
    if (gt_dtype_is_complex(out->info.floating_dtype))
        return GT_FAIL(error, GT_INVALID, "%s: it is complex, and matmul is real; gemm takes those",
                       source);
    const held shape = held_in(&out->info, is_k_major);
    out->source = source;
    out->pages = shape.pages;
    out->lines = is_k_major ? shape.rows : shape.columns;
    out->k = is_k_major ? shape.columns : shape.rows;
    /* Raw bytes are taken for e4m3, and integers for f64. */
    const gt_dtype stored = out->info.dtype == GT_UNKNOWN_DTYPE ? GT_E4M3 : out->info.dtype;
    if (!matmul_type_storing(stored, &out->type)) out->type = MATMUL_F64;
    return GT_OK;
}

/* The sizes that count a file's pages, from the one that runs fastest: NumPy's last, and MATLAB's
 * first. Both programs line those up, and take any that are missing for 1. */
static int64_t page_size(const gt_array_info *info, int i) {
    if (i >= info->rank - 2) return 1;
    return info->shape[info->is_matlab ? 2 + i : info->rank - 3 - i];
}

static bool has_one_page_size(const factor_file *f) {
    for (int i = 0; i < GT_MAX_FILE_RANK; i++)
        if (page_size(&f->info, i) == f->pages) return true;
    return false;
}

/* Whether page i of one goes with page i of the other. Between the two programs, that is clear only
 * where one size counts the pages. */
static bool pages_pair_off(const factor_file *a, const factor_file *b) {
    if (a->pages == 1 || b->pages == 1) return true;
    if (a->info.is_matlab != b->info.is_matlab)
        return a->pages == b->pages && has_one_page_size(a) && has_one_page_size(b);
    for (int i = 0; i < GT_MAX_FILE_RANK; i++)
        if (page_size(&a->info, i) != page_size(&b->info, i)) return false;
    return true;
}

static gt_status adopt_factors(gt_case *spec, gt_error *error) {
    factor_file a, b;
    GT_TRY(read_header(gt_case_text(spec, "a"), gt_case_is(spec, "transa", "n"), &a, error));
    GT_TRY(read_header(gt_case_text(spec, "b"), gt_case_is(spec, "transb", "t"), &b, error));
    if (a.k != b.k)
        return GT_FAIL(error, GT_INVALID,
                       "%s has k=%" PRId64 ", but %s has k=%" PRId64
                       "; their shapes are %s and %s%s",
                       a.source, a.k, b.source, b.k, a.info.shape_text, b.info.shape_text,
                       a.k != b.lines                    ? ""
                       : gt_case_is(spec, "transb", "t") ? ", which would fit with transb=n"
                                                         : ", which would fit with transb=t");
    if (!pages_pair_off(&a, &b))
        return GT_FAIL(error, GT_INVALID,
                       "the batches of %s and %s differ, and neither is one matrix; their shapes "
                       "are %s and %s%s",
                       a.source, b.source, a.info.shape_text, b.info.shape_text,
                       a.info.is_matlab == b.info.is_matlab
                           ? ""
                           : ", and MATLAB orders pages otherwise than NumPy");
    GT_TRY(adopt_size(spec, a.source, "m", a.lines, error));
    GT_TRY(adopt_size(spec, b.source, "n", b.lines, error));
    GT_TRY(adopt_size(spec, a.source, "k", a.k, error));
    GT_TRY(adopt_size(spec, a.pages > 1 ? a.source : b.source, "batch",
                      a.pages > 1 ? a.pages : b.pages, error));
    const matmul_type holds_both = a.type == b.type                               ? a.type
                                   : a.type == MATMUL_F64 || b.type == MATMUL_F64 ? MATMUL_F64
                                                                                  : MATMUL_F32;
    return gt_case_set_default(spec, "dtype", matmul_type_name(holds_both), error);
}

gt_status matmul_adopt_files(gt_case *spec, gt_error *error) {
    const char *a = gt_case_text(spec, "a"), *b = gt_case_text(spec, "b"),
               *bias = gt_case_text(spec, "bias");
    if (!a != !b)
        return GT_FAIL(error, GT_INVALID,
                       "%s= is missing: give files for both a and b, or for neither",
                       a ? "b" : "a");
    if (a) GT_TRY(adopt_factors(spec, error));
    if (!gt_case_is_file(spec, "bias")) return GT_OK;
    gt_array_info info;
    GT_TRY(info_in_file(bias, &info, error));
    const int64_t length = info.squeezed_rank ? info.squeezed[0] : 1;
    if (info.squeezed_rank <= 1 && length == gt_case_int(spec, "n")) return GT_OK;
    return GT_FAIL(error, GT_INVALID, "%s: its shape is %s, and the bias must be a vector of n=%s",
                   bias, info.shape_text, gt_case_text(spec, "n"));
}

typedef struct open_files {
    gt_array_file *of[MATMUL_BIAS + 1];
} open_files;

static gt_pages order_of(held shape) {
    return shape.rows > 1 && shape.columns > 1 ? GT_MATRIX_PAGES : GT_VECTOR_PAGES;
}

static gt_status scan(gt_array_file *file, gt_dtype dtype, gt_error *error) {
    enum { PIECE = 1024 };
    double scratch[PIECE];
    const held shape = held_in(gt_array_file_info(file), true);
    const int64_t total = shape.pages * shape.rows * shape.columns;
    for (int64_t first = 0; first < total; first += PIECE)
        GT_TRY(gt_array_file_read(file, order_of(shape), first, smaller(total - first, PIECE),
                                  dtype, scratch, error));
    return GT_OK;
}

gt_status matmul_open_files(gt_problem *problem, const matmul_product *p, gt_error *error) {
    open_files *files = problem->state = calloc(1, sizeof *files);
    if (!files) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    for (int i = 0; i <= MATMUL_BIAS; i++) {
        const char *axis = gt_case_op(problem->spec)->ports[i].name;
        if (!gt_case_is_file(problem->spec, axis)) continue;
        GT_TRY(gt_array_file_open(gt_case_text(problem->spec, axis), &files->of[i], error));
        GT_TRY(scan(files->of[i],
                    (i == MATMUL_BIAS ? matmul_output_dtype : matmul_input_dtype)(p->type), error));
    }
    return GT_OK;
}

void matmul_close_files(gt_problem *problem) {
    open_files *files = problem->state;
    for (int i = 0; files && i <= MATMUL_BIAS; i++) gt_array_file_close(files->of[i]);
    free(files);
}

/* A file of one matrix serves every member of the batch. */
static gt_status load_factor(gt_array_file *file, const matmul_product *p, const matmul_factor *f,
                             gt_error *error) {
    const held shape = held_in(gt_array_file_info(file), f->is_k_major);
    for (int64_t row = 0; row < p->batch * shape.rows; row++)
        GT_TRY(gt_array_file_read(
            file, order_of(shape), row % (shape.pages * shape.rows) * shape.columns, shape.columns,
            matmul_input_dtype(p->type),
            element_address(f->values, row * f->ld, matmul_input_size(p->type)), error));
    return GT_OK;
}

gt_status matmul_load_files(const gt_problem *problem, const matmul_product *p, int round,
                            gt_error *error) {
    gt_array_file *const *files = ((const open_files *)problem->state)->of;
    if (round == 0 && files[MATMUL_BIAS])
        GT_TRY(gt_array_file_read(files[MATMUL_BIAS], GT_VECTOR_PAGES, 0, p->n,
                                  matmul_output_dtype(p->type), p->bias, error));
    if (!files[MATMUL_A]) return GT_OK;
    if (round == 0) GT_TRY(load_factor(files[MATMUL_B], p, &p->b, error));
    GT_TRY(load_factor(files[MATMUL_A], p, &p->a, error));
    if (round == 1) negate(p->a.values, p->batch * p->a.stride, matmul_input_size(p->type));
    return GT_OK;
}

/* The file has no gaps between rows, and has bf16, which NumPy lacks, as f32. */
gt_status matmul_write(const gt_problem *problem, const gt_operand *operands, const char *extension,
                       FILE *file, gt_error *error) {
    matmul_product p;
    GT_TRY(product_of_case(problem->spec, &p, error));
    const gt_operand *c = &operands[MATMUL_C];
    const gt_dtype dtype = c->dtype == GT_BF16 ? GT_F32 : c->dtype;
    const int64_t shape[] = {p.batch, p.m, p.n};
    void *values = malloc((size_t)(p.batch * p.m * p.n) * gt_dtype_size(dtype));
    if (!values) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
#pragma omp parallel for
    for (int64_t row = 0; row < p.batch * p.m; row++)
        for (int64_t column = 0; column < p.n; column++)
            gt_element_put(values, dtype, row * p.n + column,
                           gt_element_at(c->data[GT_VALUES], c->dtype, row * p.ldc + column));
    const gt_operand packed[MATMUL_OPERANDS] = {
        [MATMUL_C] = gt_dense(dtype, GT_HOST, c->rank, shape + 3 - c->rank, values)};
    const gt_status status = write_outputs(problem, packed, extension, file, error);
    free(values);
    return status;
}
