#include "variants/quadform/inputs.h"

#include <gputune/random.h>

#include "variants/common/batch_file.h"
#include "variants/common/complex_fp64.h"
#include "variants/quadform/quadform.h"

#include <math.h>

gt_status quadform_settle(gt_case *spec, gt_error *error) {
    const char *q_path = gt_case_text(spec, "q"), *w_path = gt_case_text(spec, "w");
    if (!q_path && !w_path) return GT_OK;
    if (!q_path || !w_path)
        return GT_FAIL(error, GT_INVALID,
                       "%s= is missing: give files for both q and w, or for neither",
                       q_path ? "w" : "q");
    batch_file q, w;
    GT_TRY(matrices_in_file(q_path, "(matrices, d, d)", &q, error));
    GT_TRY(vectors_in_file(w_path, "(vectors, d)", q.held.n, &w, error));
    if (w.held.n != q.held.n)
        return GT_FAIL(error, GT_INVALID,
                       "%s has d=%d, but %s has d=%d; the vectors must be its rows: its shape is "
                       "%s, and it must be (vectors, %d)",
                       q_path, q.held.n, w_path, w.held.n, w.info.shape_text, q.held.n);
    GT_TRY(adopt_size(spec, q_path, "d", q.held.n, error));
    GT_TRY(adopt_size(spec, q_path, "matrices", q.held.count, error));
    GT_TRY(adopt_size(spec, w_path, "vectors", w.held.count, error));
    return gt_case_set_default(spec, "dtype",
                               gt_dtype_name(wider_dtype(q.held.dtype, w.held.dtype)), error);
}

static complex_fp64 draw(uint64_t key, int64_t index, bool is_complex) {
    return gt_random_uniform(key, 2 * (uint64_t)index) +
           (is_complex ? I * gt_random_uniform(key, 2 * (uint64_t)index + 1) : 0);
}

/* Each matrix is a a^H + b b^H / 2, times a scale, so it is semidefinite like a matrix of absorbed
 * power. Three in four have a scale that FP16 cannot hold, and the rest up to a billion times less.
 * One in 8 is a copy of an earlier one: a quarter of those exactly, and the others with each entry
 * off by as much as TF32's rounding, which then cannot rank the two. */
static void draw_matrix(const gt_operand *q, int64_t matrix, uint64_t seed) {
    const bool is_complex = gt_dtype_is_complex(q->dtype), is_copy = matrix % 8 == 7;
    const uint64_t own = gt_random_bits(seed, (uint64_t)matrix);
    const int64_t d = q->shape[1], earlier = is_copy ? (int64_t)(own % (uint64_t)matrix) : matrix,
                  source = earlier - (earlier % 8 == 7);
    const uint64_t key = gt_random_bits(seed, (uint64_t)source);
    const double scale =
                     1e5 * (source % 4 == 2
                                ? pow(1e-9, fabs(gt_random_uniform(key, (uint64_t)4 * LARGEST_D)))
                                : 1),
                 blur = is_copy && matrix % 32 != 31 ? 0x1p-11 : 0;
    complex_fp64 a[LARGEST_D], b[LARGEST_D];
    for (int i = 0; i < d; i++)
        a[i] = draw(key, i, is_complex), b[i] = draw(key, LARGEST_D + i, is_complex);
    for (int i = 0; i < d; i++) {
        for (int j = 0; j <= i; j++) {
            const complex_fp64 value = scale *
                                       (1 + blur * gt_random_uniform(own, (uint64_t)(i * d + j))) *
                                       (a[i] * conj(a[j]) + 0.5 * b[i] * conj(b[j]));
            fp64_put(q, (matrix * d + j) * d + i, conj(value));
            fp64_put(q, (matrix * d + i) * d + j, i == j ? creal(value) : value);
        }
    }
}

gt_status quadform_fill(const gt_problem *problem, const gt_operand *operands, uint64_t seed,
                        int round, gt_error *error) {
    const gt_operand *q = &operands[QUADFORM_Q], *w = &operands[QUADFORM_W];
    const uint64_t key = gt_random_bits(seed, 1 + (uint64_t)round);
    if (!gt_case_text(problem->spec, "q")) {
#pragma omp parallel for if (q->shape[0] > 256)
        for (int64_t matrix = 0; matrix < (round == 0 ? q->shape[0] : 0); matrix++)
            draw_matrix(q, matrix, gt_random_bits(seed, 0));
        gt_random_fill(w, gt_random_normal, key);
        return GT_OK;
    }
    if (round == 0) GT_TRY(batch_file_load(batch_file_of(problem, QUADFORM_Q), q, 0, error));
    GT_TRY(batch_file_load(batch_file_of(problem, QUADFORM_W), w, 0, error));
    /* The second vectors are the file's with each element scaled by 0.5 to 0.9. */
    for (int64_t i = 0; round == 1 && i < w->shape[0] * w->shape[1]; i++)
        fp64_put(w, i, fp64_at(w, i) * (0.7 + 0.2 * gt_random_uniform(key, (uint64_t)i)));
    return GT_OK;
}
