/* The packed product on the CPU. Each thread takes a tile of vectors through the tiles of matrices.
 */
#include "variants/common/openblas.h"
#include "variants/common/complex_fp64.h"
#include "variants/common/thread_scratch.h"
#include "variants/quadform/quadform.h"

#include <cblas.h>
#include <math.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { TILE_VECTORS = 48, TILE_MATRICES = 384 };

typedef struct state {
    const gt_operand *operands;
    forms f;
    bool single;
    int length;
    size_t row_bytes;
    char *packed_q;
    int32_t *first_alike, *table; /* for each matrix; and a hash table of twice as many */
    thread_scratch scratch;
} state;

static char *packed_row(const state *s, int64_t matrix) {
    return s->packed_q + (size_t)matrix * s->row_bytes;
}

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    state *s = gt_plan_state(plan);
    const size_t size = gt_dtype_size(real_dtype(operands->dtype));
    s->f = forms_of(operands);
    s->single = gt_dtype_is_single(operands->dtype);
    s->length = packed_length(&s->f);
    s->row_bytes = (size_t)s->length * size;
    GT_TRY(host_alloc(plan, (size_t)s->f.matrices * s->row_bytes, &s->packed_q, error));
    GT_TRY(host_alloc(plan, 3 * (size_t)s->f.matrices * sizeof(int32_t), &s->first_alike, error));
    s->table = s->first_alike + s->f.matrices;
    return thread_scratch_alloc(plan, TILE_VECTORS * (s->row_bytes + TILE_MATRICES * size),
                                &s->scratch, error);
}

static void pack_matrix(const state *s, const gt_operand *q, int64_t matrix) {
    const int64_t d = s->f.d, first = matrix * d * d;
    for (int k = 0, i = 0, j = 0; k < s->length; k++) {
        packed_place(s->f.d, forms_are_complex(&s->f), k, &i, &j);
        const complex_fp64 own = fp64_at(q, first + i * d + j),
                           mirror = fp64_at(q, first + j * d + i);
        const double a = i <= j ? creal(own) : cimag(own),
                     b = i <= j ? creal(mirror) : -cimag(mirror);
        /* Halving first would round a subnormal. */
        gt_real_put(packed_row(s, matrix), s->single, k,
                    isfinite(a + b) ? (a + b) / 2 : a / 2 + b / 2);
    }
}

/* Returns what the vector's forms must be multiplied by, twice. */
static double pack_vector(const state *s, int64_t vector, void *out) {
    complex_fp64 w[LARGEST_D];
    double largest = 0;
    for (int i = 0; i < s->f.d; i++) {
        w[i] = fp64_at(&s->operands[QUADFORM_W], vector * s->f.d + i);
        largest = fmax(largest, fmax(fabs(creal(w[i])), fabs(cimag(w[i]))));
    }
    const double scale = vector_scale(largest);
    for (int k = 0, i = 0, j = 0; k < s->length; k++) {
        packed_place(s->f.d, forms_are_complex(&s->f), k, &i, &j);
        const complex_fp64 element = (w[i] * scale) * conj(w[j] * scale) * (i == j ? 1 : 2);
        gt_real_put(out, s->single, k, i <= j ? creal(element) : cimag(element));
    }
    return 1 / scale;
}

/* OpenBLAS rounds a column by where it lies, so equal matrices need not tie. Each is known by the
 * first. */
static void find_copies(const state *s) {
    const uint64_t slots = 2 * (uint64_t)s->f.matrices;
    memset(s->table, -1, slots * sizeof *s->table);
    for (int32_t matrix = 0; matrix < s->f.matrices; matrix++) {
        uint64_t slot = XXH3_64bits(packed_row(s, matrix), s->row_bytes) % slots;
        while (s->table[slot] >= 0 &&
               memcmp(packed_row(s, s->table[slot]), packed_row(s, matrix), s->row_bytes) != 0)
            slot = (slot + 1) % slots;
        if (s->table[slot] < 0) s->table[slot] = matrix;
        s->first_alike[matrix] = s->table[slot];
    }
}

static gt_status prepare(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    (void)error;
    const state *s = gt_plan_state(plan);
#pragma omp parallel for if (s->f.matrices > 64)
    for (int64_t matrix = 0; matrix < s->f.matrices; matrix++)
        pack_matrix(s, &operands[QUADFORM_Q], matrix);
    if (!s->f.wants_table) find_copies(s);
    return GT_OK;
}

static void deliver(const state *s, int64_t vector, int64_t first, const void *table, int64_t at) {
    const forms *f = &s->f;
    double best =
        first == 0 || f->wants_table ? -INFINITY : gt_real_at(f->values, s->single, vector);
    for (int64_t matrix = first; matrix < first + TILE_MATRICES && matrix < f->matrices; matrix++) {
        const double value = gt_real_at(table, s->single, at++);
        if (f->wants_table) {
            gt_real_put(f->values, s->single, vector * f->matrices + matrix, value);
        } else if (matrix == 0 || (!(value <= best) && !isnan(best))) {
            gt_real_put(f->values, s->single, vector, best = value);
            f->index[vector] = s->first_alike[matrix];
        }
    }
}

static void take_tile(const void *context, int64_t tile, int thread) {
    const state *s = context;
    const int64_t first = tile * TILE_VECTORS,
                  count = s->f.vectors - first < TILE_VECTORS ? s->f.vectors - first : TILE_VECTORS;
    char *w = thread_scratch_of(&s->scratch, thread);
    void *table = w + TILE_VECTORS * s->row_bytes;
    double undo[TILE_VECTORS];
    for (int64_t i = 0; i < count; i++)
        undo[i] = pack_vector(s, first + i, w + (size_t)i * s->row_bytes);
    for (int64_t matrix = 0; matrix < s->f.matrices; matrix += TILE_MATRICES) {
        const void *q = packed_row(s, matrix);
        const int width = (int)fmin(TILE_MATRICES, (double)(s->f.matrices - matrix));
        if (s->single)
            cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, (int)count, width, s->length, 1,
                        (const void *)w, s->length, q, s->length, 0, table, TILE_MATRICES);
        else
            cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, (int)count, width, s->length, 1,
                        (const void *)w, s->length, q, s->length, 0, table, TILE_MATRICES);
        for (int64_t i = 0; i < count; i++) deliver(s, first + i, matrix, table, i * TILE_MATRICES);
    }
    const int64_t each = s->f.wants_table ? s->f.matrices : 1;
    for (int64_t i = 0; i < count; i++)
        for (int64_t at = (first + i) * each; undo[i] != 1 && at < (first + i + 1) * each; at++)
            gt_real_put(s->f.values, s->single, at,
                        gt_real_at(s->f.values, s->single, at) * undo[i] * undo[i]);
}

static gt_status run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    (void)error;
    state s = *(state *)gt_plan_state(plan);
    s.operands = operands;
    s.f = forms_of(operands);
    openblas_for_members((s.f.vectors + TILE_VECTORS - 1) / TILE_VECTORS, s.scratch.threads,
                         take_tile, &s);
    return GT_OK;
}

const gt_variant quadform_openblas = {
    BUILT_IN_VARIANT,
    .name = "openblas",
    .description = "the packed product on the CPU, with OpenBLAS",
    .kind = GT_CPU,
    .flags = GT_BLOCKS_HOST,
    .state_size = sizeof(state),
    .create = create,
    .prepare = prepare,
    .run = run,
};
