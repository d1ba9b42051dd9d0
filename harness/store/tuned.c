#include "harness/store/tuned.h"

#include "harness/results/estimate.h"
#include "harness/results/importance.h"
#include "harness/store/row_index.h"
#include "harness/util/alloc.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A parameter with a smaller factor does not matter, however firm the times. */
static const double LEAST_FACTOR = 1.02;

/* One candidate's value of one parameter. */
typedef struct setting {
    const char *name, *text;
    double number;
    size_t candidate;
} setting;

static bool has_time(const result *row) { return row && row->ok && row->score_s > 0; }

/* A duplicate's reason ends with the name of its original. */
static const result *timed_row(const case_results *results, row_index *index, const result *row) {
    if (row->cause == CAUSE_DUPLICATE && strrchr(row->reason, ' ')) {
        if (!index->rows) *index = row_index_of(results);
        row = row_index_find(index, strrchr(row->reason, ' ') + 1);
    }
    return has_time(row) ? row : NULL;
}

/* NaN for a word. */
static double number_in(const char *text) {
    char *end = NULL;
    const double number = strtod(text, &end);
    return end > text && !*end && isfinite(number) ? number : NAN;
}

static size_t count_params(const char *params) {
    size_t count = 1;
    for (const char *c = params; *c; c++) count += *c == ':';
    return count;
}

/* Gives each parameter's settings in turn, cut from a copy of the rows' "A=1:B=2". */
static setting *read_settings(tuned_variant *v, size_t params) {
    size_t bytes = 0;
    for (size_t i = 0; i < v->count; i++) bytes += strlen(v->candidates[i].row->params) + 1;
    char *next = v->texts = xcalloc(bytes, 1);
    setting *settings = xcalloc(params * v->count, sizeof *settings);
    for (size_t i = 0; i < v->count; i++) {
        char *rest = next;
        next = stpcpy(next, v->candidates[i].row->params) + 1;
        for (size_t param = 0; param < params; param++) {
            char *value = strsep(&rest, ":");
            const char *name = strsep(&value, "="), *text = value ? value : "";
            settings[param * v->count + i] = (setting){name ? name : "", text, number_in(text), i};
        }
    }
    return settings;
}

/* Numbers, and then words. */
static int by_value(const void *left, const void *right) {
    const setting *a = left, *b = right;
    if (!isnan(a->number) != !isnan(b->number)) return isnan(a->number) ? 1 : -1;
    const int order = (a->number > b->number) - (a->number < b->number);
    return order ? order : strverscmp(a->text, b->text);
}

static void add_param_if_it_varies(tuned_variant *v, setting *settings) {
    tuned_param param = {.name = settings->name};
    qsort(settings, v->count, sizeof *settings, by_value);
    if (strcmp(settings[0].text, settings[v->count - 1].text) == 0) return;
    param.is_numeric = !isnan(settings[v->count - 1].number);
    for (const setting *s = settings; s < settings + v->count; s++) {
        if (s == settings || strcmp(s->text, s[-1].text) != 0)
            *PUSH(param.values, param.count) = s->text;
        v->candidates[s->candidate].choices[v->param_count] = (int)param.count - 1;
    }
    *PUSH(v->params, v->param_count) = param;
}

static void read_params(tuned_variant *v) {
    const size_t params = count_params(v->candidates->row->params);
    setting *settings = read_settings(v, params);
    int *choices = v->choices = xcalloc(params * v->count, sizeof *choices);
    for (size_t i = 0; i < v->count; i++) v->candidates[i].choices = choices + i * params;
    for (size_t i = 0; i < params; i++) add_param_if_it_varies(v, settings + i * v->count);
    free(settings);
}

static void weigh_params(tuned_variant *v) {
    int *choices = xcalloc(v->timed * v->param_count, sizeof *choices);
    double *times = xcalloc(v->timed, sizeof *times), *widths = xcalloc(v->timed, sizeof *widths),
           *factors = xcalloc(v->param_count, sizeof *factors);
    size_t at = 0;
    for (const tuned_candidate *c = v->candidates; c < v->candidates + v->count; c++) {
        if (!c->timed) continue;
        memcpy(choices + at * v->param_count, c->choices, v->param_count * sizeof *choices);
        widths[at] = c->timed->ci_low_s > 0 ? fmax(c->timed->ci_high_s / c->timed->ci_low_s, 1) : 1;
        times[at++] = c->timed->score_s;
    }
    importance_of(&(timed_space){v->timed, v->param_count, choices, times}, factors);
    /* Chance alone gives a factor of less than half of the usual interval. */
    const double noise = v->timed ? sqrt(estimate_of(widths, v->timed).median) : 1;
    for (size_t i = 0; i < v->param_count; i++) {
        v->params[i].factor = factors[i];
        v->params[i].matters = factors[i] >= fmax(LEAST_FACTOR, noise);
    }
    FREE_EACH(choices, times, widths, factors);
}

static void swap_params(tuned_variant *v, size_t a, size_t b) {
    const tuned_param param = v->params[a];
    v->params[a] = v->params[b];
    v->params[b] = param;
    for (tuned_candidate *c = v->candidates; c < v->candidates + v->count; c++) {
        const int choice = c->choices[a];
        c->choices[a] = c->choices[b];
        c->choices[b] = choice;
    }
}

static void rank_params(tuned_variant *v) {
    for (size_t i = 1; i < v->param_count; i++)
        for (size_t j = i; j > 0 && v->params[j].factor > fmax(v->params[j - 1].factor, 0); j--)
            swap_params(v, j, j - 1);
}

static void analyse(tuned_variant *v) {
    for (const tuned_candidate *c = v->candidates; c < v->candidates + v->count; c++) {
        v->timed += c->timed != NULL;
        if (c->timed && !v->best) v->best = c;
    }
    read_params(v);
    weigh_params(v);
    rank_params(v);
}

static void clear_variant(tuned_variant *v) {
    for (size_t i = 0; i < v->param_count; i++) free(v->params[i].values);
    FREE_EACH(v->candidates, v->params, v->texts, v->choices);
}

tuned_variants tuned_variants_of(const case_results *results) {
    tuned_variants list = {0};
    row_index index = {0};
    for (const result *row = results->rows; row < results->rows + results->count; row++) {
        if (!row->params[0]) continue;
        size_t at = 0;
        while (at < list.count && strcmp(list.items[at].name, row->variant) != 0) at++;
        if (at == list.count) *PUSH(list.items, list.count) = (tuned_variant){.name = row->variant};
        tuned_variant *v = &list.items[at];
        *PUSH(v->candidates, v->count) =
            (tuned_candidate){.row = row, .timed = timed_row(results, &index, row)};
    }
    free(index.rows);
    size_t kept = 0;
    for (size_t i = 0; i < list.count; i++) {
        if (list.items[i].count > 1) analyse(&list.items[i]);
        if (list.items[i].param_count)
            list.items[kept++] = list.items[i];
        else
            clear_variant(&list.items[i]);
    }
    list.count = kept;
    return list;
}

void tuned_variants_clear(tuned_variants *list) {
    for (size_t i = 0; i < list->count; i++) clear_variant(&list->items[i]);
    free(list->items);
    *list = (tuned_variants){0};
}
