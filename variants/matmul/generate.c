#include "variants/matmul/generate.h"

#include <gputune/random.h>

#include "variants/matmul/numbers.h"

#include <stdlib.h>
#include <string.h>

enum { DRAWN_ROWS = 256, DRAWN_COLUMNS = 512, PARALLEL_FROM = 1 << 16 };

/* One line in 32 is a probe: all zeros but for some 32 terms, spread over k. Adding a zero is
 * exact, so its sums are held to a tolerance that does not grow with k. */
enum { PROBE_PERIOD = 32, FIRST_PROBE = 3, PROBE_TERMS = 32 };

originals originals_of(const gt_case *spec, const matmul_product *p) {
    if (gt_case_text(spec, "a")) return (originals){p->m, p->n};
    return (originals){smaller(p->m, DRAWN_ROWS), smaller(p->n, DRAWN_COLUMNS)};
}

origin origin_of(int64_t line, int64_t own) {
    if (line < own) return (origin){(int32_t)line, 1};
    const uint64_t bits = gt_random_bits((uint64_t)own, (uint64_t)line);
    return (origin){(int32_t)(bits / 2 % (uint64_t)own), bits % 2 ? -1 : 1};
}

origin *origins_of(int64_t lines, int64_t own) {
    origin *all = calloc((size_t)lines, sizeof *all);
    for (int64_t line = 0; all && line < lines; line++) all[line] = origin_of(line, own);
    return all;
}

static void draw_originals(const matmul_product *p, const matmul_factor *f, int64_t own,
                           uint64_t key) {
    const gt_dtype dtype = matmul_input_dtype(p->type);
    const int64_t spacing = p->k / PROBE_TERMS | 1;
#pragma omp parallel for collapse(2) if (p->batch * own * p->k > PARALLEL_FROM)
    for (int64_t member = 0; member < p->batch; member++)
        for (int64_t line = 0; line < own; line++)
            for (int64_t along = 0; along < p->k; along++) {
                const int64_t i = factor_index(f, member, line, along);
                const bool is_zero = line % PROBE_PERIOD == FIRST_PROBE && along % spacing != 0;
                gt_element_put(f->values, dtype, i,
                               is_zero ? 0 : gt_random_uniform(key, (uint64_t)i));
            }
}

/* Copies `count` contiguous elements to a line from its origin, starting at `along`. */
static void copy_run(const matmul_factor *f, int size, int64_t member, int64_t line, origin from,
                     int64_t along, int64_t count) {
    void *to = element_address(f->values, factor_index(f, member, line, along), size);
    memcpy(to, element_address(f->values, factor_index(f, member, from.line, along), size),
           (size_t)(count * size));
    if (from.sign < 0) negate(to, count, size);
}

static gt_status draw_factor(const matmul_product *p, const matmul_factor *f, int64_t lines,
                             int64_t own, uint64_t key, gt_error *error) {
    const int size = matmul_input_size(p->type);
    origin *origins = origins_of(lines, own);
    if (!origins) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    draw_originals(p, f, own, key);
    const int64_t stored_rows = f->stride / f->ld;
#pragma omp parallel for collapse(2) if (p->batch * f->stride > PARALLEL_FROM)
    for (int64_t member = 0; member < p->batch; member++)
        for (int64_t row = 0; row < stored_rows; row++) {
            if (f->is_k_major && row >= own) copy_run(f, size, member, row, origins[row], 0, p->k);
            for (int64_t line = own; !f->is_k_major && line < lines; line++)
                copy_run(f, size, member, line, origins[line], row, 1);
        }
    free(origins);
    return GT_OK;
}

/* All ones is NaN in every type, so a variant that adds in what lies past a row is found out. */
static void poison_gaps(const matmul_product *p, const matmul_factor *f, int64_t lines) {
    const int size = matmul_input_size(p->type);
    const int64_t width = f->is_k_major ? p->k : lines;
    for (int64_t row = 0; width < f->ld && row < p->batch * f->stride; row += f->ld)
        memset(element_address(f->values, row + width, size), 0xFF,
               (size_t)((f->ld - width) * size));
}

gt_status matmul_generate(const gt_case *spec, const matmul_product *p, uint64_t seed, int round,
                          gt_error *error) {
    poison_gaps(p, &p->a, p->m);
    if (round == 0) poison_gaps(p, &p->b, p->n);
    if (round == 0 && gt_case_is(spec, "bias", "random")) {
        const gt_operand bias = gt_dense(matmul_output_dtype(p->type), GT_HOST, 1, &p->n, p->bias);
        gt_random_fill(&bias, gt_random_normal, gt_random_bits(seed, 0));
    }
    if (gt_case_text(spec, "a")) return GT_OK;
    const originals own = originals_of(spec, p);
    if (round == 0)
        GT_TRY(draw_factor(p, &p->b, p->n, own.columns, gt_random_bits(seed, 1), error));
    return draw_factor(p, &p->a, p->m, own.rows, gt_random_bits(seed, 2 + (uint64_t)round), error);
}
