#include "variants/matmul/aligned.h"

/* Rows of a copy start on a cache line. */
enum { LINE_BYTES = 128 };

bool has_aligned_layout(const matmul_product *given, const matmul_factor *f) {
    return f->is_k_major &&
           (f->ld | given->k) * matmul_input_size(given->type) % MATMUL_ALIGNMENT == 0;
}

static bool is_aligned(const matmul_product *given, const matmul_factor *f) {
    return has_aligned_layout(given, f) && (uintptr_t)f->values % MATMUL_ALIGNMENT == 0;
}

/* The layout does not depend on the pointer, which `create` cannot see. */
static matmul_factor aligned_layout(const matmul_product *given, const matmul_factor *f,
                                    int64_t lines) {
    const int64_t ld = rounded_up(given->k, LINE_BYTES / matmul_input_size(given->type));
    return has_aligned_layout(given, f) ? *f : (matmul_factor){NULL, true, ld, lines * ld};
}

static gt_status allocate_copy(gt_plan *plan, const matmul_product *p, const matmul_factor *f,
                               void **out, gt_error *error) {
    return device_alloc(plan, (size_t)(p->batch * f->stride * matmul_input_size(p->type)), out,
                        error);
}

static gt_status copy_factor(const gt_plan *plan, const aligned_factors *f, int64_t lines,
                             matmul_factor from, matmul_factor to, gt_error *error) {
    const matmul_repack copy = {.element_size = matmul_input_size(f->given.type),
                                .batch = f->given.batch,
                                .lines = lines,
                                .length = f->given.k,
                                .padded_length = f->product.k,
                                .from = from,
                                .to = to};
    GT_TRY_CUDA(matmul_repack_launch(&copy, gt_plan_stream(plan)), error);
    return GT_OK;
}

gt_status aligned_create(gt_plan *plan, aligned_factors *f, gt_error *error) {
    const matmul_product *given = &f->given;
    f->product = *given;
    f->product.k = rounded_up(given->k, MATMUL_ALIGNMENT / matmul_input_size(given->type));
    f->product.a = aligned_layout(given, &given->a, given->m);
    f->product.b = aligned_layout(given, &given->b, given->n);
    /* Allocating takes longer than most copies, so `prepare` does it only for a misaligned pointer.
     */
    if (!has_aligned_layout(given, &given->b))
        GT_TRY(allocate_copy(plan, &f->product, &f->product.b, &f->b_copy, error));
    return allocate_copy(plan, &f->product, &f->product.a, &f->a_copy, error);
}

gt_status aligned_prepare(gt_plan *plan, aligned_factors *f, const gt_operand *operands,
                          gt_error *error) {
    const matmul_product given = product_at(f->given, operands);
    matmul_factor *b = &f->product.b;
    b->values = given.b.values;
    if (is_aligned(&given, &given.b)) return GT_OK;
    b->values = f->b_copy;
    if (!f->b_copy) GT_TRY(allocate_copy(plan, &f->product, b, &b->values, error));
    return copy_factor(plan, f, given.n, given.b, *b, error);
}

gt_status aligned_product(const gt_plan *plan, const aligned_factors *f, const gt_operand *operands,
                          matmul_product *out, gt_error *error) {
    const matmul_product given = product_at(f->given, operands);
    *out = product_at(f->product, operands);
    out->b = f->product.b;
    if (is_aligned(&given, &given.a)) return GT_OK;
    out->a.values = f->a_copy;
    return copy_factor(plan, f, given.m, given.a, out->a, error);
}
