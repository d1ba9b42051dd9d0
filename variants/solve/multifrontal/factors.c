#include "variants/solve/multifrontal/factors.h"

#include "variants/common/openblas.h"
#include "variants/solve/direct/direct.h"
#include "variants/solve/multifrontal/front.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

/* Delayed pivots can make a front far larger than the analysis said. It gives up once they bring so
 * many times the planned work, and these multiplications more: a solver that pivots freely is then
 * quicker. */
static const double DELAYED_FACTOR = 30, DELAYED_WORK = 1e10;
enum { LARGEST_FRONT = 30000 };

/* Below this many multiplications, a level is not worth waking the threads for; and a front is not
 * worth sharing among them. */
static const double SHARED_LEVEL = 2e5, SHARED_FRONT = 2e9;

typedef enum fault { NO_FAULT, NO_MEMORY, TOO_LARGE, NOT_DEFINITE, SINGULAR } fault;

typedef struct job {
    const scaled_matrix *a;
    const factors *out;
    bool is_cholesky;
    fault *faults; /* of each front */
    const int32_t *level;
    int32_t *taken, count; /* of the level's fronts */
    double work, most_work;
} job;

/* A front has its own unknowns, then those that its children delayed, and then its border. */
static int32_t shifted(int32_t place, const front_shape *shape, const front *f) {
    return place < shape->own ? place : place + f->summed - shape->own;
}

/* `places` has room for the child's remainder. `delayed_at` is where its delayed unknowns go. */
static void add_child(const job *j, int32_t c, const front *f, int32_t delayed_at,
                      int32_t *places) {
    const front_shape *shape = &j->out->tree->fronts[c];
    front_factor *child = &j->out->fronts[c];
    const int32_t size = child->size - child->eliminated;
    for (int32_t i = 0; i < child->delayed; i++) {
        places[i] = delayed_at + i;
        f->rows[places[i]] = child->rows[child->eliminated + i];
        f->columns[places[i]] = child->columns[child->eliminated + i];
    }
    for (int32_t i = 0; i < shape->border_count; i++)
        places[child->delayed + i] =
            shifted(shape->in_parent[i], &j->out->tree->fronts[shape->parent], f);
    for (int32_t column = 0; column < size; column++) {
        const double *from = child->remainder + (int64_t)column * size;
        double *to = front_at(f, 0, places[column]);
        for (int32_t row = j->is_cholesky ? column : 0; row < size; row++)
            to[places[row]] += from[row];
    }
    free(child->remainder);
    child->remainder = NULL;
}

static void assemble(const job *j, const front_shape *shape, const front *f, int32_t *places) {
    const front_tree *t = j->out->tree;
    for (int32_t i = 0; i < shape->own; i++) f->rows[i] = f->columns[i] = shape->first + i;
    for (int32_t i = 0; i < shape->border_count; i++)
        f->rows[f->summed + i] = f->columns[f->summed + i] = shape->border[i];
    for (const front_entry *e = t->entries + shape->first_entry; e < t->entries + shape->end_entry;
         e++)
        *front_at(f, shifted(e->row, shape, f), shifted(e->column, shape, f)) =
            j->a->values[e->source];
    for (int32_t c = shape->first_child, at = shape->own; c >= 0; c = t->fronts[c].next_sibling) {
        add_child(j, c, f, at, places);
        at += j->out->fronts[c].delayed;
    }
}

static double *copy_of(const front *f, int32_t row, int32_t rows, int32_t column, int32_t columns) {
    double *copy = malloc(((size_t)rows * (size_t)columns + 1) * sizeof *copy);
    for (int32_t i = 0; copy && i < columns; i++)
        memcpy(copy + (int64_t)i * rows, front_at(f, row, column + i), (size_t)rows * sizeof *copy);
    return copy;
}

static fault eliminate(const job *j, const front_shape *shape, front *f, front_factor *out) {
    assemble(j, shape, f, f->columns + f->size);
    if (!j->is_cholesky)
        front_lu(f);
    else if (!front_cholesky(f))
        return NOT_DEFINITE;
    const int32_t k = out->eliminated = f->eliminated, rest = f->size - k;
    out->delayed = f->summed - k;
    if (out->delayed && shape->parent < 0) return SINGULAR;
    out->lower = copy_of(f, 0, f->size, 0, k);
    if (!j->is_cholesky) out->upper = copy_of(f, 0, k, 0, f->size);
    out->remainder = copy_of(f, k, rest, k, rest);
    return out->lower && out->remainder && (out->upper || j->is_cholesky) ? NO_FAULT : NO_MEMORY;
}

static front sized_front(const job *j, int32_t index) {
    const front_shape *shapes = j->out->tree->fronts;
    front f = {.summed = shapes[index].own};
    for (int32_t c = shapes[index].first_child; c >= 0; c = shapes[c].next_sibling)
        f.summed += j->out->fronts[c].delayed;
    f.size = f.summed + shapes[index].border_count;
    return f;
}

static fault factor_front(const job *j, int32_t index) {
    front_factor *out = &j->out->fronts[index];
    front f = sized_front(j, index);
    if (f.size > LARGEST_FRONT) return TOO_LARGE;
    out->size = f.size;
    out->rows = f.rows =
        malloc(3 * (size_t)f.size * sizeof *f.rows); /* the last third is scratch */
    if (!f.rows) return NO_MEMORY;
    out->columns = f.columns = f.rows + f.size;
    f.values = calloc((size_t)f.size * (size_t)f.size, sizeof *f.values);
    const fault found = f.values ? eliminate(j, &j->out->tree->fronts[index], &f, out) : NO_MEMORY;
    free(f.values);
    return found;
}

static double work_of(const job *j, int32_t index) {
    const front f = sized_front(j, index);
    return (double)f.size * f.size * (f.summed + 16); /* assembling it counts as some columns */
}

/* Fronts differ much in size, so each thread takes the next that is left. */
static void take_fronts(const void *context, int64_t member, int thread) {
    (void)member, (void)thread;
    const job *j = context;
    for (int32_t i = 0; (i = __atomic_fetch_add(j->taken, 1, __ATOMIC_RELAXED)) < j->count;)
        if (work_of(j, j->level[i]) < SHARED_FRONT)
            j->faults[j->level[i]] = factor_front(j, j->level[i]);
}

static gt_status status_of(const job *j, int32_t index, gt_error *error) {
    const front_factor *f = &j->out->fronts[index];
    switch (j->faults[index]) {
    case NO_MEMORY:
        return GT_FAIL(error, GT_NO_MEMORY, "out of host memory for the factors");
    case TOO_LARGE:
        return GT_FAIL(error, GT_DECLINED, "a front would have over %d rows", LARGEST_FRONT);
    case NOT_DEFINITE:
        return decline_as_not_definite(error);
    case SINGULAR:
        return fail_as_singular(j->out->tree->column_of[f->columns[f->eliminated]] + 1, error);
    default:
        return GT_OK;
    }
}

static gt_status factor_level(job *j, gt_error *error) {
    double work = 0;
    for (int32_t i = 0; i < j->count; i++) work += work_of(j, j->level[i]);
    if ((j->work += work) > j->most_work)
        return GT_FAIL(error, GT_DECLINED, "too many pivots are too small for this ordering");
    const int most = j->count < omp_get_max_threads() ? j->count : omp_get_max_threads(),
              threads = work < SHARED_LEVEL ? 1 : most;
    *j->taken = 0;
    openblas_for_members(threads, threads, take_fronts, j);
    for (const int32_t *f = j->level; f < j->level + j->count; f++) {
        if (work_of(j, *f) >= SHARED_FRONT) j->faults[*f] = factor_front(j, *f);
        GT_TRY(status_of(j, *f, error));
    }
    return GT_OK;
}

gt_status factors_make(const scaled_matrix *a, const front_tree *tree, bool is_cholesky,
                       double deadline, factors *out, gt_error *error) {
    *out = (factors){.tree = tree, .fronts = calloc((size_t)tree->count, sizeof *out->fronts)};
    job j = {.a = a,
             .out = out,
             .is_cholesky = is_cholesky,
             .faults = calloc((size_t)tree->count, sizeof(fault)),
             .level = tree->by_height,
             .taken = &(int32_t){0}};
    gt_status status = out->fronts && j.faults
                           ? GT_OK
                           : GT_FAIL(error, GT_NO_MEMORY, "out of host memory for the factors");
    for (int32_t i = 0; status == GT_OK && i < tree->count; i++)
        out->planned_work += work_of(&j, i); /* Nothing is delayed yet. */
    j.most_work = DELAYED_WORK + DELAYED_FACTOR * out->planned_work;
    for (const int32_t *end = j.level + tree->count; status == GT_OK && j.level < end;
         j.level += j.count) {
        const int32_t height = tree->fronts[*j.level].height;
        for (j.count = 1;
             j.level + j.count < end && tree->fronts[j.level[j.count]].height == height;)
            j.count++;
        status =
            omp_get_wtime() < deadline
                ? factor_level(&j, error)
                : GT_FAIL(error, GT_HOPELESS, "it has factored for too long to catch the leader");
    }
    for (int32_t i = 0; j.faults && i < tree->count; i++)
        out->is_not_definite |= j.faults[i] == NOT_DEFINITE;
    out->work = j.work;
    free(j.faults);
    return status;
}

void factors_clear(factors *all) {
    for (int32_t i = 0; all->fronts && i < all->tree->count; i++) {
        const front_factor *f = &all->fronts[i];
        void *owned[] = {f->rows, f->lower, f->upper, f->remainder};
        for (size_t k = 0; k < sizeof owned / sizeof *owned; k++) free(owned[k]);
    }
    free(all->fronts);
    *all = (factors){0};
}
