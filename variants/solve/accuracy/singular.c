#include "variants/solve/accuracy/singular.h"

#include "kernels/krylov/probe.h"
#include "variants/common/device.h"
#include "variants/solve/accuracy/residual.h"
#include "variants/solve/engine/patience.h"

#include <string.h>

enum { MOST_STEPS = 8 };

/* What assembling a row in FP64 can leave of its sum, as a share of its size. */
static const double ASSEMBLY_NOISE = 4 * 0x1p-53;

/* A singular matrix has a gap between its null vectors and the rest. So once |A v| / |v| is under
 * GAP, further solves must move v by no more than MOST_DRIFT of its norm. */
static const double GAP = 1e-11, MOST_DRIFT = 0.05;

bool is_plainly_singular(const preconditioner *m) {
    return m->facts.of[FACT_EMPTY_ROW] > 0 ||
           m->facts.of[FACT_IMBALANCE] <= ASSEMBLY_NOISE + (m->a.dtype == GT_F32 ? 0x1p-24 : 0);
}

typedef struct search {
    const solver *solver;
    gt_operand a; /* on the host */
    int64_t n;
    double *v, *anchor, *image, *spare;
} search;

/* Whether changing each entry of A by a few round-offs would make A v exactly zero. */
static bool is_null_vector(const gt_operand *a, const double *v) {
    for (int64_t row = 0; row < a->shape[0]; row++) {
        const row_residual r = residual_of_row(a, row, 0, v, NULL);
        if (!(fabs(r.value) <= 2 * ASSEMBLY_NOISE * r.terms)) return false;
    }
    return true;
}

/* Where a null vector is zero, the solves leave noise, so v is also tried without that. */
static bool holds_null_vector(const search *s, double norm) {
    for (int64_t i = 0; i < s->n; i++) s->spare[i] = fabs(s->v[i]) > 1e-9 * norm ? s->v[i] : 0;
    return is_null_vector(&s->a, s->v) || is_null_vector(&s->a, s->spare);
}

/* Sets the image to -A v, and returns its scaled norm. */
static double take_image(const search *s) {
    long double squares = 0;
    for (int64_t row = 0; row < s->n; row++) {
        const row_residual r = residual_of_row(&s->a, row, 0, s->v, NULL);
        s->image[row] = r.value;
        squares += (long double)(r.value / r.size) * (r.value / r.size);
    }
    return (double)sqrtl(squares);
}

static gt_status copy_beside(const preconditioner *m, void *to, const void *from, size_t bytes,
                             gt_error *error) {
    if (m->a.home == GT_HOST) {
        memcpy(to, from, bytes);
        return GT_OK;
    }
    GT_TRY_CUDA(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, gt_plan_stream(m->plan)),
                error);
    GT_TRY_CUDA(cudaStreamSynchronize(gt_plan_stream(m->plan)), error);
    return GT_OK;
}

/* Adds to v the solution for its image, which cuts that by `cut`. */
static gt_status shrink_image(const search *s, double image_norm, double cut, solver_stop *stop,
                              gt_error *error) {
    const preconditioner *m = s->solver->m;
    const bool single = m->a.dtype == GT_F32;
    const size_t bytes = (size_t)s->n * gt_dtype_size(m->a.dtype);
    const double scale = image_norm * sqrt(m->facts.of[FACT_ROW_SIZE]);
    solver_state state = initial_state(m, scaled_target(fmax(cut, single ? 1e-4 : 1e-8)));
    for (int64_t i = 0; i < s->n; i++) gt_real_put(s->spare, single, i, s->image[i] / scale);
    GT_TRY(copy_beside(m, s->solver->scratch.b, s->spare, bytes, error));
    GT_TRY(solve_in_prepare(s->solver, &state, error));
    GT_TRY(copy_beside(m, s->spare, s->solver->scratch.x, bytes, error));
    for (int64_t i = 0; i < s->n; i++) s->v[i] += scale * gt_real_at(s->spare, single, i);
    *stop = state.stop;
    return GT_OK;
}

static gt_status run_search(const search *s, bool *found, solver_stop *stop, gt_error *error) {
    bool is_anchored = false;
    for (int64_t i = 0; i < s->n; i++) s->v[i] = probe_noise(i);
    for (int step = 0; step < MOST_STEPS && *stop == STOP_CONVERGED; step++) {
        const double norm = distance_between(s->n, s->v, NULL), image_norm = take_image(s),
                     ratio = image_norm / norm;
        /* The start has a part of about 1 along each null vector. */
        if (!(norm > 1e-4)) break;
        if (!is_anchored && ratio <= GAP) {
            memcpy(s->anchor, s->v, (size_t)s->n * sizeof *s->v);
            is_anchored = true;
        }
        if (is_anchored && !(distance_between(s->n, s->v, s->anchor) <= MOST_DRIFT * norm)) break;
        *found = is_anchored && holds_null_vector(s, norm);
        if (*found) break;
        const double wanted = is_anchored ? 0x1p-54 : GAP / 2;
        GT_TRY(shrink_image(s, image_norm, fmin(wanted / ratio, 0.25), stop, error));
    }
    return GT_OK;
}

gt_status find_null_vector(const solver *from, bool *found, solver_stop *stop, gt_error *error) {
    const preconditioner *m = from->m;
    *found = false;
    *stop = STOP_CONVERGED;
    if (m->kind && !jacobi_weights(m)) return GT_OK;
    search s = {.solver = from, .a = m->a, .n = m->a.shape[0]};
    double **vectors[] = {&s.v, &s.anchor, &s.image, &s.spare};
    for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++)
        GT_TRY(host_alloc(m->plan, (size_t)s.n * sizeof(double), vectors[i], error));
    for (int part = 0; part < GT_PARTS && m->a.home == GT_DEVICE; part++) {
        const size_t bytes = gt_operand_part_bytes(&m->a, part);
        GT_TRY(host_alloc(m->plan, bytes, &s.a.data[part], error));
        GT_TRY(copy_beside(m, s.a.data[part], m->a.data[part], bytes, error));
    }
    return run_search(&s, found, stop, error);
}
