/* OpenBLAS on the CPU. Floats of 8 and 16 bits are widened to f32 first: B once, in `prepare`. */
#include "variants/common/openblas.h"
#include "variants/matmul/numbers.h"

#include <cblas.h>
#include <omp.h>

enum { PARALLEL_FROM = 1 << 16 };

typedef struct state {
    matmul_product product;
    bool is_narrow;
    float *a, *b, *c; /* for a narrow type, with the operands' own layouts */
    decoder inputs, outputs;
} state;

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    state *s = gt_plan_state(plan);
    const matmul_product *p = &s->product;
    GT_TRY(product_of_operands(gt_plan_case(plan), operands, &s->product, error));
    decoder_start(&s->inputs, operands[MATMUL_A].dtype);
    decoder_start(&s->outputs, operands[MATMUL_C].dtype);
    s->is_narrow = s->inputs.size <= 2;
    if (!s->is_narrow) return GT_OK;
    GT_TRY(host_alloc(plan, (size_t)(p->batch * p->a.stride) * sizeof(float), &s->a, error));
    GT_TRY(host_alloc(plan, (size_t)(p->batch * p->b.stride) * sizeof(float), &s->b, error));
    return host_alloc(plan, (size_t)(p->batch * p->c_stride) * sizeof(float), &s->c, error);
}

static void widen(const state *s, const matmul_factor *from, int64_t lines, float *to) {
    const int64_t count = s->product.batch * from->stride,
                  width = from->is_k_major ? s->product.k : lines;
#pragma omp parallel for if (count > PARALLEL_FROM)
    for (int64_t row = 0; row < count; row += from->ld)
        for (int64_t i = row; i < row + width; i++)
            to[i] = (float)decoded(&s->inputs, from->values, i);
}

static gt_status prepare(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    (void)error;
    const state *s = gt_plan_state(plan);
    const matmul_product p = product_at(s->product, operands);
    if (s->is_narrow) widen(s, &p.b, p.n, s->b);
    return GT_OK;
}

/* The product's arrays are f64 or f32. */
static void multiply(const void *context, int64_t i, int thread) {
    (void)thread;
    const matmul_product *p = context;
    const CBLAS_TRANSPOSE of_a = p->a.is_k_major ? CblasNoTrans : CblasTrans,
                          of_b = p->b.is_k_major ? CblasTrans : CblasNoTrans;
    const int size = p->type == MATMUL_F64 ? sizeof(double) : sizeof(float);
    void *a = element_address(p->a.values, i * p->a.stride, size),
         *b = element_address(p->b.values, i * p->b.stride, size),
         *c = element_address(p->c, i * p->c_stride, size);
    if (p->type == MATMUL_F64)
        cblas_dgemm(CblasRowMajor, of_a, of_b, (int)p->m, (int)p->n, (int)p->k, 1, a, (int)p->a.ld,
                    b, (int)p->b.ld, 0, c, (int)p->ldc);
    else
        cblas_sgemm(CblasRowMajor, of_a, of_b, (int)p->m, (int)p->n, (int)p->k, 1, a, (int)p->a.ld,
                    b, (int)p->b.ld, 0, c, (int)p->ldc);
}

static void finish(const state *s, const matmul_product *p, const void *sums) {
    const gt_dtype dtype = matmul_output_dtype(p->type);
#pragma omp parallel for if (p->batch * p->c_stride > PARALLEL_FROM)
    for (int64_t row = 0; row < p->batch * p->c_stride; row += p->ldc)
        for (int64_t column = 0; column < p->n; column++) {
            const double sum = gt_real_at(sums, dtype != GT_F64, row + column) +
                               (p->has_bias ? decoded(&s->outputs, p->bias, column) : 0);
            gt_element_put(p->c, dtype, row + column, activated(sum, p->activation));
        }
}

static gt_status run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    (void)error;
    const state *s = gt_plan_state(plan);
    const matmul_product p = product_at(s->product, operands);
    matmul_product wide = p;
    if (s->is_narrow) {
        widen(s, &p.a, p.m, s->a);
        wide.a.values = s->a, wide.b.values = s->b, wide.c = s->c;
    }
    const int threads = omp_get_max_threads();
    openblas_for_members(p.batch, p.batch >= threads ? threads : 1, multiply, &wide);
    if (s->is_narrow || p.has_bias || p.activation != MATMUL_IDENTITY) finish(s, &p, wide.c);
    return GT_OK;
}

const gt_variant matmul_openblas = {
    BUILT_IN_VARIANT,
    .name = "openblas",
    .description = "OpenBLAS, in f32 for the narrower types",
    .kind = GT_CPU,
    .flags = GT_BLOCKS_HOST,
    .state_size = sizeof(state),
    .create = create,
    .prepare = prepare,
    .run = run,
};
