/* What results that are in memory say: pure functions, with no database. */
#include "harness/store/results.h"

#include "harness/library/core/candidate.h"
#include "harness/library/core/text.h"

#include <math.h>
#include <string.h>
#include <strings.h>

gt_status results_choose_device(const all_results *all, const char *model, const char *mend,
                                const device_results **out, gt_error *error) {
    text_options options = {.given = ""};
    size_t matches = 0;
    for (size_t i = 0; i < all->count; i++) {
        const device_results *device = &all->devices[i];
        text_offer(&options, device->name);
        if (model ? !strcasestr(device->name, model) : !device->is_gpu && all->count > 1) continue;
        *out = device;
        if (model && strcasecmp(device->name, model) == 0) return GT_OK;
        matches++;
    }
    if (matches == 1) return GT_OK;
    if (all->count == 0)
        return GT_FAIL(error, GT_INVALID, "it holds no results; run a sweep first");
    return GT_FAIL(error, GT_INVALID, "%s; %s with one of: %s",
                   model && !matches ? "no device has that name" : "more than one device fits",
                   mend, options.list);
}

const result *results_winner(const case_results *results) {
    return results->count && results->rows[0].winner ? results->rows : NULL;
}

const result *results_best_of_kind(const case_results *results, const char *kind) {
    for (size_t i = 0; i < results->count; i++)
        if (results->rows[i].ok && strcmp(results->rows[i].kind, kind) == 0)
            return &results->rows[i];
    return NULL;
}

static const result *row_named(const result *rows, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(rows[i].name, name) == 0) return &rows[i];
    return NULL;
}

const result *results_named(const case_results *results, const char *name) {
    return row_named(results->rows, results->count, name);
}

const result *results_stale_named(const case_results *results, const char *name) {
    return row_named(results->stale_rows, results->stale, name);
}

const named_value *values_named(const named_values *values, const char *name) {
    for (size_t i = 0; i < values->count; i++)
        if (strcmp(values->items[i].name, name) == 0) return &values->items[i];
    return NULL;
}

bool results_leads_variant(const case_results *results, const result *row) {
    for (const result *earlier = results->rows; earlier < row; earlier++)
        if (strcmp(earlier->variant, row->variant) == 0) return false;
    return row->ok;
}

bool result_is_dispatched(const result *row) {
    return result_is_sound(row) && variant_is_dispatched(row->flags);
}

static bool is_beaten_by_stale(const case_results *results, const result *row) {
    for (const result *old = results->stale_rows; old < results->stale_rows + results->stale; old++)
        if (old->staleness != STALE_GONE && result_is_sound(old) && old->score_s < row->score_s)
            return true;
    return false;
}

const result *results_pick(const case_results *results) {
    for (const result *row = results->rows; row < results->rows + results->count; row++)
        if (result_is_dispatched(row))
            return results_winner(results) || !is_beaten_by_stale(results, row) ? row : NULL;
    return NULL;
}

double results_speedup(const case_results *results, const result *row, const char *kind) {
    const result *best = results_best_of_kind(results, kind);
    return row && best ? best->score_s / row->score_s : NAN;
}
