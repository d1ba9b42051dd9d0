#include "variants/matmul/matmul.h"

#include <inttypes.h>
#include <string.h>

const char *matmul_type_name(matmul_type type) { return MATMUL_TYPE_NAMES[type]; }

gt_dtype matmul_input_dtype(matmul_type type) {
    static const gt_dtype dtypes[] = {GT_F64, GT_F32, GT_F32, GT_F16, GT_BF16, GT_E4M3};
    return dtypes[type];
}

gt_dtype matmul_output_dtype(matmul_type type) {
    return type == MATMUL_FP8 ? GT_BF16 : matmul_input_dtype(type);
}

bool matmul_type_storing(gt_dtype dtype, matmul_type *out) {
    for (*out = MATMUL_F64; *out < MATMUL_FP8 && matmul_input_dtype(*out) != dtype;) ++*out;
    return matmul_input_dtype(*out) == dtype;
}

static int choice_of(const gt_case *spec, const char *axis, const char *const *names) {
    int i = 0;
    while (names[i + 1] && !gt_case_is(spec, axis, names[i])) i++;
    return i;
}

/* The axis's value, where 0 leaves no gap after a row of `width`. */
static gt_status leading_dimension(const gt_case *spec, const char *axis, const char *width_name,
                                   int64_t width, int64_t *out, gt_error *error) {
    *out = gt_case_int(spec, axis) ? gt_case_int(spec, axis) : width;
    if (*out >= width) return GT_OK;
    return GT_FAIL(error, GT_INVALID, "%s=%" PRId64 " is less than the row's length, %s=%" PRId64,
                   axis, *out, width_name, width);
}

static gt_status place_factor(const gt_case *spec, const char *axis, const char *lines_name,
                              int64_t lines, int64_t k, matmul_factor *f, gt_error *error) {
    GT_TRY(leading_dimension(spec, axis, f->is_k_major ? "k" : lines_name,
                             f->is_k_major ? k : lines, &f->ld, error));
    f->stride = f->ld * (f->is_k_major ? lines : k);
    return GT_OK;
}

/* Completes a product that has its sizes. */
static gt_status place(const gt_case *spec, matmul_product *p, gt_error *error) {
    p->activation = choice_of(spec, "activation", MATMUL_ACTIVATION_NAMES);
    p->a.is_k_major = gt_case_is(spec, "transa", "n");
    p->b.is_k_major = gt_case_is(spec, "transb", "t");
    GT_TRY(place_factor(spec, "lda", "m", p->m, p->k, &p->a, error));
    GT_TRY(place_factor(spec, "ldb", "n", p->n, p->k, &p->b, error));
    GT_TRY(leading_dimension(spec, "ldc", "n", p->n, &p->ldc, error));
    p->c_stride = p->m * p->ldc;
    return GT_OK;
}

gt_status product_of_case(const gt_case *spec, matmul_product *out, gt_error *error) {
    *out = (matmul_product){.type = choice_of(spec, "dtype", MATMUL_TYPE_NAMES),
                            .has_bias = !gt_case_is(spec, "bias", "none"),
                            .m = gt_case_int(spec, "m"),
                            .n = gt_case_int(spec, "n"),
                            .k = gt_case_int(spec, "k"),
                            .batch = gt_case_int(spec, "batch")};
    return place(spec, out, error);
}

void product_lay_out(const matmul_product *p, int rank, gt_operand *out) {
    const gt_dtype input = matmul_input_dtype(p->type), output = matmul_output_dtype(p->type);
    const int64_t a[] = {p->batch, p->a.stride / p->a.ld, p->a.ld},
                  b[] = {p->batch, p->b.stride / p->b.ld, p->b.ld}, c[] = {p->batch, p->m, p->ldc};
    out[MATMUL_A] = gt_dense(input, GT_HOST, rank, a + 3 - rank, NULL);
    out[MATMUL_B] = gt_dense(input, GT_HOST, rank, b + 3 - rank, NULL);
    out[MATMUL_BIAS] = gt_dense(output, GT_HOST, 1, (int64_t[]){p->has_bias ? p->n : 0}, NULL);
    out[MATMUL_C] = gt_dense(output, GT_HOST, rank, c + 3 - rank, NULL);
}

typedef struct shape_text {
    char text[80];
} shape_text;

static shape_text say_shape(const gt_operand *operand) {
    shape_text out = {""};
    for (int i = 0; i < operand->rank; i++) {
        const size_t used = strlen(out.text);
        snprintf(out.text + used, sizeof out.text - used, "%s%" PRId64, i ? ", " : "",
                 operand->shape[i]);
    }
    return out;
}

gt_status product_of_operands(const gt_case *spec, const gt_operand *operands, matmul_product *out,
                              gt_error *error) {
    const int rank = operands[MATMUL_C].rank;
    const int64_t *a = operands[MATMUL_A].shape + rank - 2,
                  *c = operands[MATMUL_C].shape + rank - 2;
    /* A row with a gap after it does not show its length, so the case gives that. */
    *out = (matmul_product){.has_bias = operands[MATMUL_BIAS].shape[0] > 0,
                            .m = c[0],
                            .n = gt_case_int(spec, "ldc") ? gt_case_int(spec, "n") : c[1],
                            .k = gt_case_is(spec, "transa", "t") ? a[0]
                                 : gt_case_int(spec, "lda")      ? gt_case_int(spec, "k")
                                                                 : a[1],
                            .batch = rank == 3 ? operands[MATMUL_C].shape[0] : 1};
    matmul_type_storing(operands[MATMUL_A].dtype, &out->type);
    if (out->type == MATMUL_F32 && gt_case_is(spec, "dtype", "tf32")) out->type = MATMUL_TF32;
    GT_TRY(place(spec, out, error));
    gt_operand expected[MATMUL_OPERANDS];
    product_lay_out(out, rank, expected);
    for (int i = 0; i < MATMUL_OPERANDS; i++)
        if (!gt_operand_same_layout(&operands[i], &expected[i]))
            return GT_FAIL(error, GT_INVALID,
                           "operand %s has the shape (%s); with m=%" PRId64 " n=%" PRId64
                           " k=%" PRId64 " transa=%s transb=%s it must be (%s)",
                           gt_case_op(spec)->ports[i].name, say_shape(&operands[i]).text, out->m,
                           out->n, out->k, gt_case_text(spec, "transa"),
                           gt_case_text(spec, "transb"), say_shape(&expected[i]).text);
    return GT_OK;
}

bool product_has_aligned_c(const matmul_product *p) {
    return (p->ldc | p->n) * matmul_output_size(p->type) % MATMUL_ALIGNMENT == 0;
}

bool product_is_aligned(const matmul_product *p) {
    const int64_t inputs =
        p->a.ld | p->b.ld | (p->a.is_k_major ? p->k : p->m) | (p->b.is_k_major ? p->k : p->n);
    return inputs * matmul_input_size(p->type) % MATMUL_ALIGNMENT == 0 && product_has_aligned_c(p);
}
