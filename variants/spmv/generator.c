#include "variants/spmv/generator.h"

#include <gputune/random.h>

#include "variants/solve/grid.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

/* A row of `banded` has its entries within a window of this many columns for each. */
enum { WINDOW_PER_ENTRY = 8 };

static const uint64_t LENGTHS_KEY = 0x5EED;

/* It is above every number of columns, so multiplying by it permutes them. */
static const uint64_t LARGE_PRIME = 2654435761;

typedef enum family { BANDED, UNIFORM, POWER_LAW } family;

typedef struct random_pattern {
    family family;
    int64_t rows, columns;
    double per_row;
    uint64_t key; /* of the columns */
} random_pattern;

bool is_random_pattern(const gt_case *spec) {
    for (const char *const *name = NAMES(RANDOM_GENERATORS); *name; name++)
        if (gt_case_is(spec, "matrix", *name)) return true;
    return false;
}

static random_pattern random_pattern_of(const gt_case *spec, uint64_t key) {
    const int64_t rows = gt_case_int(spec, "n"), columns = gt_case_int(spec, "columns");
    return (random_pattern){.family = gt_case_is(spec, "matrix", "banded")   ? BANDED
                                      : gt_case_is(spec, "matrix", "random") ? UNIFORM
                                                                             : POWER_LAW,
                            .rows = rows,
                            .columns = columns ? columns : rows,
                            .per_row = gt_case_real(spec, "per_row"),
                            .key = key};
}

/* In (0, 1). */
static double fraction(uint64_t key, int64_t index) {
    return (gt_random_uniform(key, (uint64_t)index) + 1) / 2;
}

/* The power law's share of rows longer than d falls as d^-1.5, as in many social graphs. */
static int32_t length_of(const void *context, int64_t row) {
    const random_pattern *p = context;
    const double drawn = fraction(LENGTHS_KEY, 2 * row), rank = fmax(drawn, 1 / (double)p->rows);
    const double relative = p->family == POWER_LAW ? 1 / (3 * cbrt(rank * rank))
                            : p->family == BANDED  ? 0.75 + drawn / 2
                                                   : 0.5 + drawn;
    return (int32_t)fmin(p->per_row * relative + fraction(LENGTHS_KEY, 2 * row + 1),
                         (double)p->columns);
}

/* Entry j comes from the j-th of as many equally likely strata as the row has entries, so a row's
 * columns all differ. They ascend, except in a power law: its columns are as unevenly popular as
 * its rows are long, and the popular ones are dispersed. */
static int32_t column_of(const random_pattern *p, int64_t row, int32_t length, int32_t j) {
    const double window = p->family == BANDED ? ceil(WINDOW_PER_ENTRY * p->per_row) : INFINITY;
    const int64_t span = (int64_t)fmin(fmax(window, length), (double)p->columns),
                  first = (p->columns - span) * row / p->rows;
    const double place = (j + fraction(gt_random_bits(p->key, (uint64_t)row), j)) / length,
                 skewed = p->family == POWER_LAW ? place * place * place : place,
                 spare = (double)(span - length);
    const int64_t column = first + j + (int64_t)fmin(skewed * (spare + 1), spare);
    return (int32_t)(p->family == POWER_LAW ? (uint64_t)column * LARGE_PRIME % (uint64_t)p->columns
                                            : (uint64_t)column);
}

/* The least columns, in order, by insertion. */
static int leading_of(const void *context, int64_t row, int32_t *least) {
    const random_pattern *p = context;
    const int32_t length = length_of(p, row);
    int count = 0;
    for (int32_t j = 0; j < length && (j < LEADING_ENTRIES || p->family == POWER_LAW); j++) {
        const int32_t column = column_of(p, row, length, j);
        if (count == LEADING_ENTRIES && column > least[count - 1]) continue;
        int at = count < LEADING_ENTRIES ? count++ : count - 1;
        for (; at > 0 && least[at - 1] > column; at--) least[at] = least[at - 1];
        least[at] = column;
    }
    return count;
}

static gt_status must_be_countable(const gt_case *spec, double nonzeros, gt_error *error) {
    if (nonzeros <= INT32_MAX) return GT_OK;
    return GT_FAIL(error, GT_INVALID,
                   "n=%" PRId64 ": %s would have about %.3g nonzeros, and indices have 32 bits",
                   gt_case_int(spec, "n"), gt_case_text(spec, "matrix"), nonzeros);
}

/* Counting the entries of so large a case would only delay its refusal. */
static bool outgrows_memory(const gt_case *spec, const random_pattern *p, double nonzeros) {
    const double numbers =
        nonzeros + (double)(p->rows + p->columns) * (double)gt_case_int(spec, "vectors");
    return numbers * (double)gt_dtype_size(gt_case_dtype(spec)) >
           (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
}

gt_status generator_describe(const gt_case *spec, gt_operand *layout, pattern_summary *summary,
                             gt_error *error) {
    int64_t columns = 0;
    if (is_random_pattern(spec)) {
        const random_pattern p = random_pattern_of(spec, 0);
        columns = p.columns;
        const double nonzeros = (double)p.rows * fmin(p.per_row, (double)columns);
        GT_TRY(must_be_countable(spec, nonzeros, error));
        *summary = outgrows_memory(spec, &p, nonzeros)
                       ? (pattern_summary){.rows = p.rows, .nonzeros = (int64_t)nonzeros}
                       : summarise_pattern(&(pattern){p.rows, length_of, leading_of, &p});
        GT_TRY(must_be_countable(spec, (double)summary->nonzeros, error));
    } else {
        const grid g = grid_of(spec);
        GT_TRY(must_be_countable(spec, grid_nonzeros(&g), error));
        columns = (int64_t)grid_rows(&g);
        *summary = (pattern_summary){.rows = columns,
                                     .nonzeros = (int64_t)grid_nonzeros(&g),
                                     .longest = 1 + g.dimensions * (g.width > 2 ? 2 : g.width - 1)};
    }
    *layout = gt_csr(gt_case_dtype(spec), GT_HOST, summary->rows, columns, summary->nonzeros, NULL,
                     NULL, NULL);
    return GT_OK;
}

static int by_value(const void *left, const void *right) {
    return *(const int32_t *)left - *(const int32_t *)right;
}

static void fill_random(const random_pattern *p, uint64_t values_key, const gt_operand *a) {
    int32_t *starts = a->data[GT_ROW_STARTS], *columns = a->data[GT_COLUMNS];
    starts[0] = 0;
    for (int64_t row = 0; row < p->rows; row++) starts[row + 1] = starts[row] + length_of(p, row);
#pragma omp parallel for schedule(dynamic, 256) if (a->nonzeros > 1 << 15)
    for (int64_t row = 0; row < p->rows; row++) {
        const int32_t first = starts[row], length = starts[row + 1] - first;
        for (int32_t j = 0; j < length; j++) {
            columns[first + j] = column_of(p, row, length, j);
            gt_real_put(a->data[GT_VALUES], a->dtype == GT_F32, first + j,
                        gt_random_uniform(values_key, (uint64_t)first + (uint64_t)j));
        }
        if (p->family == POWER_LAW && length > 1)
            qsort(columns + first, (size_t)length, sizeof *columns, by_value);
    }
}

void generator_fill(const gt_case *spec, uint64_t seed, const gt_operand *a) {
    if (is_random_pattern(spec)) {
        const random_pattern p = random_pattern_of(spec, gt_random_bits(seed, 0));
        fill_random(&p, gt_random_bits(seed, 1), a);
    } else {
        const grid g = grid_of(spec);
        grid_fill(&g, a);
    }
}
