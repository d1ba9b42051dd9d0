#include "variants/solve/multifrontal/tiles.h"

#include <string.h>

typedef enum direction { FORWARD, BACKWARD } direction;

/* A front's counters: of its children's forward tiles, of its own backward ones, and for a root, of
 * its own forward ones. */
enum { CHILDREN_DONE, SOLVED, ROOT_DONE, COUNTERS };

/* A block of one of a front's two products. */
typedef struct origin {
    int32_t front, row, column;
    direction way;
} origin;

typedef struct cutter {
    const factors *from;
    int32_t *first_slot; /* of each front's lists; see list_slots */
    int32_t *above;      /* each front's nearest ancestor that eliminated anything, or -1 */
    int32_t *due;        /* the count that each counter reaches */
    tile *tiles;         /* NULL while they are counted */
    origin *origins;
    int64_t tile_count, value_count;
} cutter;

static tile shaped_tile(int32_t rows, int32_t columns) {
    tile t = {.columns = (uint8_t)(columns < TILE_WIDEST ? columns : TILE_WIDEST)};
    while (TILE_STEPS << t.lane_bits < t.columns) t.lane_bits++;
    t.steps = (uint8_t)(((t.columns - 1) >> t.lane_bits) + 1);
    t.rows = (uint8_t)(rows < TILE_THREADS >> t.lane_bits ? rows : TILE_THREADS >> t.lane_bits);
    return t;
}

static void add_tile(cutter *c, tile t, origin of) {
    const front_factor *f = &c->from->fronts[of.front];
    const int32_t above = c->above[of.front], own = COUNTERS * of.front,
                  lists =
                      c->first_slot[of.front] + (of.way == FORWARD ? 0 : f->eliminated + f->size);
    t.first_value = c->value_count;
    t.first_input = lists + of.column;
    t.first_output = lists + (of.way == FORWARD ? f->eliminated : f->size) + of.row;
    if (of.way == FORWARD) {
        t.waits_on = own + CHILDREN_DONE;
        t.counts_in = above < 0 ? own + ROOT_DONE : COUNTERS * above + CHILDREN_DONE;
    } else {
        t.waits_on = above < 0 ? own + ROOT_DONE : COUNTERS * above + SOLVED;
        t.counts_in = own + SOLVED;
    }
    if (c->tiles) {
        t.waits_for = c->due[t.waits_on]; /* complete, since those tiles come earlier */
        c->due[t.counts_in]++;
        c->tiles[c->tile_count] = t;
        c->origins[c->tile_count] = of;
    }
    c->tile_count++;
    c->value_count += tile_size(&t);
}

/* In strips of columns, leaving out the rows that a triangle has nothing in. */
static void cut_front(cutter *c, int32_t index, direction way) {
    const int32_t k = c->from->fronts[index].eliminated, size = c->from->fronts[index].size,
                  width = way == FORWARD ? k : size, strips = (width - 1) / TILE_WIDEST + 1;
    for (int32_t strip = 0; strip < strips && k > 0; strip++) {
        const int32_t column = strip * TILE_WIDEST,
                      end_column = strip + 1 < strips ? column + TILE_WIDEST : width,
                      end_row = way == FORWARD   ? size
                                : end_column < k ? end_column
                                                 : k;
        for (int32_t row = way == FORWARD ? column : 0; row < end_row;) {
            const tile t = shaped_tile(end_row - row, end_column - column);
            add_tile(c, t, (origin){index, row, column, way});
            row += t.rows;
        }
    }
}

static void cut_all(cutter *c) {
    const front_tree *t = c->from->tree;
    c->tile_count = c->value_count = 0;
    for (int32_t i = 0; i < t->count; i++) cut_front(c, t->by_height[i], FORWARD);
    for (int32_t i = t->count; i-- > 0;) cut_front(c, t->by_height[i], BACKWARD);
}

static double entry_of(const front_factor *f, direction way, int32_t row, int32_t column) {
    if (way == FORWARD ? row < column : row > column) return 0;
    if (way == FORWARD)
        return f->upper && row == column ? 1 : f->lower[(int64_t)column * f->size + row];
    return f->upper ? f->upper[(int64_t)column * f->eliminated + row]
                    : f->lower[(int64_t)row * f->size + column];
}

static void fill_values(const cutter *c, bool single, void *values) {
#pragma omp parallel for schedule(dynamic, 64) if (c->value_count > 1 << 17)
    for (int64_t i = 0; i < c->tile_count; i++) {
        const tile t = c->tiles[i];
        const origin of = c->origins[i];
        const front_factor f = c->from->fronts[of.front];
        for (int column = 0; column < t.columns; column++)
            for (int row = 0; row < t.rows; row++)
                gt_real_put(values, single, t.first_value + tile_place(&t, row, column),
                            entry_of(&f, of.way, of.row + row, of.column + column));
    }
}

/* Pivots are numbered as they were taken. `pivot_of` gets that number for each unknown's row, and
 * after n of those, for its column. */
static void number_pivots(const scaled_matrix *a, const factors *from, int32_t *pivot_of,
                          slot_source *rows, slot_source *columns) {
    const front_tree *t = from->tree;
    int32_t pivot = 0;
    for (const front_factor *f = from->fronts; f < from->fronts + t->count; f++) {
        for (int32_t i = 0; i < f->eliminated; i++, pivot++) {
            const int32_t row = t->row_of[f->rows[i]], column = t->column_of[f->columns[i]];
            pivot_of[f->rows[i]] = pivot_of[t->n + f->columns[i]] = pivot;
            rows[pivot] = (slot_source){a->row_scales[row], row};
            columns[pivot] = (slot_source){a->column_scales[column], column};
        }
    }
}

/* A front's four lists, in turn: the inputs and the outputs of its forward product, and those of
 * its backward one. */
static void list_slots(const front_factor *f, int32_t n, const int32_t *pivot_of, int32_t *out) {
    const int32_t k = f->eliminated;
    for (int32_t i = 0; i < k; i++) *out++ = pivot_of[f->rows[i]];
    for (int32_t i = 0; i < f->size; i++) *out++ = pivot_of[f->rows[i]] + (i < k ? n : 0);
    for (int32_t i = 0; i < f->size; i++)
        *out++ = pivot_of[n + f->columns[i]] + (i < k ? n : 2 * n);
    for (int32_t i = 0; i < k; i++) *out++ = pivot_of[n + f->columns[i]] + 2 * n;
}

static gt_status place_fronts(cutter *c, size_t *slot_count, gt_error *error) {
    const front_tree *t = c->from->tree;
    *slot_count = 0;
    for (int32_t f = t->count; f-- > 0;) {
        const int32_t parent = t->fronts[f].parent;
        c->above[f] = parent < 0 || c->from->fronts[parent].eliminated ? parent : c->above[parent];
        c->first_slot[f] = (int32_t)*slot_count;
        *slot_count += 2 * (size_t)(c->from->fronts[f].eliminated + c->from->fronts[f].size);
    }
    cut_all(c);
    return *slot_count > INT32_MAX || t->n > INT32_MAX / 3 || c->tile_count > INT32_MAX
               ? GT_FAIL(error, GT_DECLINED, "the factors would outgrow 32-bit indices")
               : GT_OK;
}

gt_status tiles_make(const scaled_matrix *a, const factors *from, bool has_single_values,
                     blocks *memory, tiled_factors *out, gt_error *error) {
    const int32_t n = a->n, count = from->tree->count;
    cutter c = {.from = from,
                .first_slot = TAKE(memory, count, int32_t),
                .above = TAKE(memory, count, int32_t),
                .due = TAKE(memory, COUNTERS * (size_t)count, int32_t)};
    GT_TRY(blocks_status(memory, error));
    GT_TRY(place_fronts(&c, &out->slot_count, error));
    out->value_bytes = (size_t)c.value_count * (has_single_values ? sizeof(float) : sizeof(double));
    c.tiles = TAKE(memory, c.tile_count, tile);
    c.origins = TAKE(memory, c.tile_count, origin);
    char *values = TAKE(memory, out->value_bytes, char);
    int32_t *slots = TAKE(memory, out->slot_count, int32_t),
            *pivot_of = TAKE(memory, 2 * n, int32_t);
    slot_source *rows = TAKE(memory, n, slot_source), *columns = TAKE(memory, n, slot_source);
    GT_TRY(blocks_status(memory, error));
    cut_all(&c);
    fill_values(&c, has_single_values, values);
    number_pivots(a, from, pivot_of, rows, columns);
    for (int32_t f = 0; f < count; f++)
        list_slots(&from->fronts[f], n, pivot_of, slots + c.first_slot[f]);
    out->ready = (substitution){.n = n,
                                .tile_count = (int32_t)c.tile_count,
                                .counter_count = COUNTERS * count,
                                .has_single_values = has_single_values,
                                .tiles = c.tiles,
                                .values = values,
                                .slots = slots,
                                .rows = rows,
                                .columns = columns};
    return GT_OK;
}

static void apply_tile(const substitution *s, const tile *t) {
    const int lanes = 1 << t->lane_bits, active = t->rows * lanes;
    double sums[TILE_THREADS], input[TILE_WIDEST] = {0};
    memset(sums, 0, (size_t)active * sizeof *sums);
    for (int column = 0; column < t->columns; column++)
        input[column] = s->work[s->slots[t->first_input + column]];
    for (int step = 0; step < t->steps; step++)
        for (int thread = 0; thread < active; thread++)
            sums[thread] += input[step * lanes + (thread & (lanes - 1))] *
                            gt_real_at(s->values, s->has_single_values,
                                       t->first_value + (int64_t)step * active + thread);
    for (int thread = 0; thread < active; thread++)
        s->work[s->slots[t->first_output + (thread >> t->lane_bits)]] += sums[thread];
}

void tiles_apply(const substitution *s, const double *b, double *x) {
    const int64_t n = s->n;
    for (int64_t i = 0; i < n; i++) s->work[i] = b[s->rows[i].index] * s->rows[i].scale;
    memset(s->work + n, 0, 2 * (size_t)n * sizeof *s->work);
    for (const tile *t = s->tiles; t < s->tiles + s->tile_count; t++) apply_tile(s, t);
    for (int64_t i = 0; i < n; i++)
        x[s->columns[i].index] = s->work[2 * n + i] * s->columns[i].scale;
}
