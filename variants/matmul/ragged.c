/* For rows that do not start on 16 bytes, such as those of 50,257 logits, where cuBLASLt falls back
 * on kernels that are several times slower. This gives it only aligned products.
 *
 * A and B are made aligned by aligned.h. The bulk of C's columns, the body, is computed in panels:
 *   pad    writes each panel to an aligned buffer, and copies it into C.
 *   split  writes in place. Rows that are 8 apart (in 16-bit types) share their alignment, so each
 *          such class of rows is an aligned matrix if it starts a few columns in. The classes make
 *          one strided batch.
 * The few columns that this leaves at either end, the edge, are one more small product. */
#include "variants/common/device.h"
#include "variants/matmul/aligned.h"
#include "variants/matmul/lt.h"

/* Widths are multiples of this, which suits every type. */
enum { STEP = 16 };

typedef struct piece {
    matmul_product product; /* a batch of 0 is not run */
    lt_call call;
} piece;

typedef struct state {
    aligned_factors factors;
    lt_library library;
    bool pads;
    /* Row r is in class r % classes, whose body starts at column `shift` times that. */
    int64_t classes, shift;
    int64_t width, panel_width; /* of the body */
    int64_t head, tail;         /* the edge's columns, from the start and from the end */
    piece body[2];              /* the classes that have one row more than the rest, and the rest */
    piece edge;
    void *panel, *body_bias; /* the bias has a row for each class */
} state;

static gt_status allocate(gt_plan *plan, int64_t elements, int size, void **out, gt_error *error) {
    return device_alloc(plan, (size_t)(elements * size), out, error);
}

static gt_status describe(gt_plan *plan, state *s, piece *of, gt_error *error) {
    if (of->product.batch == 0) return GT_OK;
    return lt_create(plan, &s->library, &of->product, MATMUL_ALIGNMENT, &of->call, error);
}

/* Gives the piece a packed C of its own. */
static gt_status buffer_output(gt_plan *plan, matmul_product *p, void **out, gt_error *error) {
    p->ldc = p->n;
    p->c_stride = p->m * p->n;
    return allocate(plan, p->batch * p->c_stride, matmul_output_size(p->type), out, error);
}

static void divide_columns(state *s, double panel_bytes) {
    const matmul_product *p = &s->factors.product;
    const int64_t word = MATMUL_ALIGNMENT / matmul_output_size(p->type);
    s->shift = s->pads ? 0 : rounded_up(p->ldc, word) - p->ldc;
    for (s->classes = 1; s->classes * s->shift % word != 0;) s->classes++;
    s->head = (s->classes - 1) * s->shift;
    s->width = (p->n - s->head) / STEP * STEP;
    s->tail = p->n - s->width;
    if (s->width <= 0) return;
    /* A panel bounds the buffer; or the part of B that the classes share, so that it stays in L2.
     */
    const double column_bytes = s->pads ? (double)(p->batch * p->m * matmul_output_size(p->type))
                                : s->classes > 1 ? (double)(p->k * matmul_input_size(p->type))
                                                 : 0;
    const int64_t panels = 1 + (int64_t)((double)s->width * column_bytes / panel_bytes);
    s->panel_width = smaller(rounded_up(pieces_of(s->width, panels), 256), s->width);
}

static gt_status create_body(gt_plan *plan, state *s, gt_error *error) {
    matmul_product p = s->factors.product;
    p.n = s->panel_width;
    if (s->pads) GT_TRY(buffer_output(plan, &p, &s->panel, error));
    if (p.has_bias)
        GT_TRY(allocate(plan, s->classes * s->width, matmul_output_size(p.type), &s->body_bias,
                        error));
    if (s->classes > 1) {
        p.a = (matmul_factor){NULL, true, s->classes * p.a.ld, p.a.ld};
        p.b.stride = s->shift * p.b.ld;
        p.bias_stride = s->width;
        p.c_stride = p.ldc + s->shift;
        p.ldc *= s->classes;
        matmul_product *taller = &s->body[0].product;
        *taller = p;
        taller->batch = p.m % s->classes;
        taller->m = p.m / s->classes + 1;
        p.m /= s->classes;
        p.batch = p.m ? s->classes - taller->batch : 0;
    }
    s->body[1].product = p;
    GT_TRY(describe(plan, s, &s->body[0], error));
    return describe(plan, s, &s->body[1], error);
}

static gt_status create_edge(gt_plan *plan, state *s, gt_error *error) {
    matmul_product *p = &s->edge.product;
    if (s->head + s->tail == 0) return GT_OK;
    *p = s->factors.product;
    p->n = rounded_up(s->head + s->tail, STEP);
    p->b = (matmul_factor){NULL, true, p->k, p->n * p->k};
    /* `prepare` fills all but the columns that round the width up. */
    GT_TRY(device_zeros(plan, (size_t)(p->batch * p->b.stride * matmul_input_size(p->type)),
                        &p->b.values, error));
    GT_TRY(device_zeros(plan, (size_t)(p->n * matmul_output_size(p->type)), &p->bias, error));
    GT_TRY(buffer_output(plan, p, &p->c, error));
    return describe(plan, s, &s->edge, error);
}

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    state *s = gt_plan_state(plan);
    matmul_product *given = &s->factors.given;
    GT_TRY(product_of_operands(gt_plan_case(plan), operands, given, error));
    /* cuBLASLt has fp8 only for factors that are k-major and aligned, and this makes them so. */
    if (product_is_aligned(given) && given->type != MATMUL_FP8)
        return GT_FAIL(error, GT_DECLINED, "every row is aligned already");
    GT_TRY(aligned_create(plan, &s->factors, error));
    s->pads = param_is(plan, "edge", "pad");
    divide_columns(s, 0x1p20 * param_int(plan, "panel"));
    if (!s->pads && (s->width <= 0 || (s->classes > 1 && given->batch > 1)))
        return GT_FAIL(error, GT_DECLINED, "it splits only one product, with long rows");
    if (s->width > 0) GT_TRY(create_body(plan, s, error));
    return create_edge(plan, s, error);
}

/* Copies `length` elements of each of `lines`, from and to an index of their own. */
static gt_status copy(const gt_plan *plan, matmul_repack what, int64_t from, int64_t to,
                      gt_error *error) {
    what.from.is_k_major = what.to.is_k_major = true;
    what.padded_length = what.length;
    what.from.values = element_address(what.from.values, from, what.element_size);
    what.to.values = element_address(what.to.values, to, what.element_size);
    GT_TRY_CUDA(matmul_repack_launch(&what, gt_plan_stream(plan)), error);
    return GT_OK;
}

/* Copies the weights and the bias of `count` columns into the edge. */
static gt_status gather(const gt_plan *plan, const state *s, void *bias, int64_t from, int64_t to,
                        int64_t count, gt_error *error) {
    const matmul_product *p = &s->factors.product, *edge = &s->edge.product;
    if (count == 0) return GT_OK;
    const matmul_repack weights = {matmul_input_size(p->type),
                                   p->batch,
                                   count,
                                   p->k,
                                   .from = p->b,
                                   .to = edge->b},
                        biases = {matmul_output_size(p->type), 1, 1, count, .from.values = bias,
                                  .to.values = edge->bias};
    GT_TRY(copy(plan, weights, from * p->b.ld, to * edge->b.ld, error));
    return p->has_bias ? copy(plan, biases, from, to, error) : GT_OK;
}

static gt_status prepare(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    state *s = gt_plan_state(plan);
    void *bias = operands[MATMUL_BIAS].data[GT_VALUES];
    GT_TRY(aligned_prepare(plan, &s->factors, operands, error));
    GT_TRY(gather(plan, s, bias, 0, 0, s->head, error));
    GT_TRY(gather(plan, s, bias, s->width, s->head, s->tail, error));
    const matmul_repack shifted = {matmul_output_size(s->factors.given.type),
                                   1,
                                   s->classes,
                                   s->width,
                                   .from = {.values = bias, .ld = s->shift},
                                   .to = {.values = s->body_bias, .ld = s->width}};
    return s->body_bias ? copy(plan, shifted, 0, 0, error) : GT_OK;
}

/* Copies `count` columns of a buffered piece into C. */
static gt_status scatter(const gt_plan *plan, const matmul_product *buffered,
                         const matmul_product *whole, int64_t from, int64_t to, int64_t count,
                         gt_error *error) {
    const matmul_repack columns = {
        matmul_output_size(whole->type),
        whole->batch,
        whole->m,
        count,
        .from = {.values = buffered->c, .ld = buffered->ldc, .stride = buffered->c_stride},
        .to = {.values = whole->c, .ld = whole->ldc, .stride = whole->c_stride}};
    return copy(plan, columns, from, to, error);
}

static gt_status run_panel(const gt_plan *plan, state *s, const matmul_product *whole,
                           int64_t first, gt_error *error) {
    const int input = matmul_input_size(whole->type), output = matmul_output_size(whole->type);
    for (int i = 0; i < 2; i++) {
        matmul_product p = s->body[i].product;
        if (p.batch == 0) continue;
        const int64_t row = i ? s->body[0].product.batch : 0, column = first + row * s->shift;
        p.a.values = element_address(whole->a.values, row * whole->a.ld, input);
        p.b.values = element_address(whole->b.values, column * whole->b.ld, input);
        if (p.has_bias) p.bias = element_address(s->body_bias, row * s->width + first, output);
        p.c = s->pads ? s->panel : element_address(whole->c, row * whole->ldc + column, output);
        GT_TRY(lt_run(&s->body[i].call, &p, gt_plan_stream(plan), error));
        if (s->pads) GT_TRY(scatter(plan, &p, whole, 0, first, p.n, error));
    }
    return GT_OK;
}

static gt_status run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    state *s = gt_plan_state(plan);
    matmul_product whole, edge = s->edge.product;
    GT_TRY(aligned_product(plan, &s->factors, operands, &whole, error));
    gt_plan_stage(plan, "body");
    /* The last panel overlaps the one before, so that all are the same call. */
    for (int64_t first = 0; first < s->width; first += s->panel_width)
        GT_TRY(run_panel(plan, s, &whole, smaller(first, s->width - s->panel_width), error));
    if (edge.batch == 0) return GT_OK;
    gt_plan_stage(plan, "edge");
    edge.a = whole.a;
    GT_TRY(lt_run(&s->edge.call, &edge, gt_plan_stream(plan), error));
    GT_TRY(scatter(plan, &edge, &whole, 0, 0, s->head, error));
    return scatter(plan, &edge, &whole, s->head, s->width, s->tail, error);
}

const gt_variant matmul_ragged = {
    BUILT_IN_VARIANT,
    .name = "ragged",
    .description = "aligned cuBLASLt calls for a product whose rows are misaligned",
    .kind = GT_CUSTOM,
    .flags = GT_CAPTURABLE,
    .params = PARAMS(
        {"edge", "split writes C in place, and pad goes through a buffer", NAMES("split", "pad")},
        {"panel", "MiB of B for each call with split, or of the buffer with pad",
         NAMES("16", "64", "256")}),
    .state_size = sizeof(state),
    .create = create,
    .prepare = prepare,
    .run = run,
};
