#include "variants/matmul/reference.h"

#include "variants/common/openblas.h"
#include "variants/matmul/numbers.h"

#include <cblas.h>
#include <omp.h>
#include <stdatomic.h>
#include <stdlib.h>

/* A thread takes a tile of the sums, and their terms a chunk at a time. */
enum { TILE = 128, CHUNK = 256 };

/* What a sum's rounding errors scale with. */
typedef struct sum_size {
    double peak;   /* the largest partial sum at the end of a chunk */
    double spread; /* the root of the sum of the terms' squares */
    double terms;  /* at most how many are not zero */
} sum_size;

/* Tensor cores cut bits off where other units round, so their error can grow with every term. They
 * cut nothing when they add zeros. */
static double allowance_of(const matmul_product *p, sum_size s, bool is_generated) {
    const double k = (double)p->k, scale = s.peak + 2 * s.spread,
                 adding = sum_roundoff(p->type) * (8 + fmin(k / 2, 4 * s.terms)) * scale;
    if (p->type == MATMUL_TF32) return adding + 0x1p-9 * scale; /* each factor keeps 11 bits */
    if (p->type != MATMUL_FP8 || s.spread == 0) return adding;
    /* FP8 tensor cores keep 14 bits over a short run of terms, which is then added in f32. What
     * they cut off cancels, unless most terms have one sign. */
    const double one_sidedness = fmin(1, 2 * s.peak / (sqrt(s.terms) * s.spread));
    const double cutting =
        (0x1p-12 + 0x1p-10 * sqrt(s.terms / k)) * scale + 0x1p-8 * one_sidedness * s.peak;
    /* One huge term makes the rest of its run lose more. Generated inputs have none. */
    return adding + (is_generated ? cutting / 2 : cutting);
}

typedef struct job {
    matmul_product product;
    originals own;
    bool is_generated;
    expected_sum *sums;
    atomic_bool lacked_memory;
    decoder inputs;
} job;

/* Up to TILE lines of one factor. */
typedef struct strip {
    const matmul_factor *factor;
    int64_t member, first;
    int lines;
    double terms[TILE], largest[TILE], chunk[TILE * CHUNK];
} strip;

typedef struct tile {
    strip a, b;
    double sums[TILE * TILE], peaks[TILE * TILE], squares[TILE * TILE];
} tile;

static void load_chunk(const job *j, strip *s, int64_t from, int length) {
    for (int line = 0; line < s->lines; line++)
        for (int i = 0; i < length; i++)
            s->chunk[line * length + i] =
                decoded(&j->inputs, s->factor->values,
                        factor_index(s->factor, s->member, s->first + line, from + i));
}

static void open_strip(const job *j, strip *s, const matmul_factor *factor, int64_t member,
                       int64_t first, int64_t lines) {
    s->factor = factor, s->member = member, s->first = first;
    s->lines = (int)smaller(lines - first, TILE);
    for (int line = 0; line < s->lines; line++) s->terms[line] = 0, s->largest[line] = 0x1p-1000;
    for (int64_t from = 0; from < j->product.k; from += CHUNK) {
        const int length = (int)smaller(j->product.k - from, CHUNK);
        load_chunk(j, s, from, length);
        for (int line = 0; line < s->lines; line++)
            for (int i = line * length; i < (line + 1) * length; i++) {
                s->terms[line] += s->chunk[i] != 0;
                if (fabs(s->chunk[i]) > s->largest[line]) s->largest[line] = fabs(s->chunk[i]);
            }
    }
}

/* Relative to its line's largest, so that no square overflows. */
static void square_chunk(strip *s, int length) {
    for (int line = 0; line < s->lines; line++) {
        const double scale = 1 / s->largest[line];
        for (int i = line * length; i < (line + 1) * length; i++)
            s->chunk[i] = (s->chunk[i] * scale) * (s->chunk[i] * scale);
    }
}

static void add_chunks(const tile *t, int length, double *to) {
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, t->a.lines, t->b.lines, length, 1,
                t->a.chunk, length, t->b.chunk, length, 1, to, t->b.lines);
}

static void add_up(const job *j, tile *t) {
    const int count = t->a.lines * t->b.lines;
    for (int i = 0; i < count; i++) t->sums[i] = t->peaks[i] = t->squares[i] = 0;
    for (int64_t from = 0; from < j->product.k; from += CHUNK) {
        const int length = (int)smaller(j->product.k - from, CHUNK);
        load_chunk(j, &t->a, from, length);
        load_chunk(j, &t->b, from, length);
        add_chunks(t, length, t->sums);
        for (int i = 0; i < count; i++)
            t->peaks[i] = fabs(t->sums[i]) > t->peaks[i] ? fabs(t->sums[i]) : t->peaks[i];
        square_chunk(&t->a, length);
        square_chunk(&t->b, length);
        add_chunks(t, length, t->squares);
    }
}

static void compute_tile(const void *context, int64_t index, int thread) {
    (void)thread;
    job *j = (job *)context;
    const int64_t across = pieces_of(j->own.columns, TILE), down = pieces_of(j->own.rows, TILE),
                  member = index / across / down;
    tile *t = malloc(sizeof *t);
    if (!t) {
        j->lacked_memory = true;
        return;
    }
    open_strip(j, &t->a, &j->product.a, member, index / across % down * TILE, j->own.rows);
    open_strip(j, &t->b, &j->product.b, member, index % across * TILE, j->own.columns);
    add_up(j, t);
    for (int row = 0, i = 0; row < t->a.lines; row++)
        for (int column = 0; column < t->b.lines; column++, i++) {
            const sum_size size = {t->peaks[i],
                                   sqrt(t->squares[i]) * t->a.largest[row] * t->b.largest[column],
                                   fmin(t->a.terms[row], t->b.terms[column])};
            j->sums[(member * j->own.rows + t->a.first + row) * j->own.columns + t->b.first +
                    column] =
                (expected_sum){t->sums[i], allowance_of(&j->product, size, j->is_generated)};
        }
    free(t);
}

/* Only a file's sums can be too large. */
static gt_status refuse_overflow(const job *j, gt_error *error) {
    const matmul_product *p = &j->product;
    const gt_dtype dtype = matmul_output_dtype(p->type);
    for (int64_t i = 0; i < p->batch * p->m * p->n; i++) {
        const double sum =
            j->sums[i].value + (p->has_bias ? gt_element_at(p->bias, dtype, i % p->n) : 0);
        if (fabs(sum) < 65504) continue; /* which every type holds */
        double rounded = 0;
        gt_element_put(&rounded, dtype, 0, sum);
        if (!isfinite(gt_element_at(&rounded, dtype, 0)))
            return GT_FAIL(error, GT_INVALID, "the product has an element of %g, too large for %s",
                           sum, gt_dtype_name(dtype));
    }
    return GT_OK;
}

double matmul_reference_bytes(const gt_case *spec, const matmul_product *p) {
    const originals own = originals_of(spec, p);
    return (double)p->batch * (double)own.rows * (double)own.columns * sizeof(expected_sum);
}

static gt_status compute(job *j, const gt_case *spec, const gt_operand *operands, gt_error *error) {
    matmul_product *p = &j->product;
    GT_TRY(product_of_case(spec, p, error));
    *p = product_at(*p, operands);
    j->own = originals_of(spec, p);
    j->is_generated = !gt_case_text(spec, "a");
    j->sums = malloc((size_t)matmul_reference_bytes(spec, p));
    decoder_start(&j->inputs, matmul_input_dtype(p->type));
    if (j->sums)
        openblas_for_members(p->batch * pieces_of(j->own.rows, TILE) *
                                 pieces_of(j->own.columns, TILE),
                             omp_get_max_threads(), compute_tile, j);
    if (!j->sums || j->lacked_memory)
        return GT_FAIL(error, GT_NO_MEMORY, "out of memory for the reference");
    return j->is_generated ? GT_OK : refuse_overflow(j, error);
}

gt_status matmul_reference(const gt_problem *problem, const gt_operand *operands, uint64_t seed,
                           int round, void **out, gt_error *error) {
    (void)seed, (void)round;
    job *j = calloc(1, sizeof *j);
    if (!j) return GT_FAIL(error, GT_NO_MEMORY, "out of memory for the reference");
    const gt_status status = compute(j, problem->spec, operands, error);
    if (status == GT_OK)
        *out = j->sums;
    else
        free(j->sums);
    free(j);
    return status;
}
