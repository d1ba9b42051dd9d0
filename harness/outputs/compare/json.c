/* A comparison for programs. */
#include "harness/outputs/compare/comparison.h"

#include "harness/util/json.h"

#include <math.h>

static json_t *text_or_null(const char *text) { return text ? json_text(text) : json_null(); }

static json_t *snapshot_json(const snapshot *s) {
    return json_pack("{so so so so}", "source", json_text(s->source), "device",
                     json_text(s->device), "date", json_text(s->date), "run",
                     json_quantity(s->run ? (double)s->run : NAN));
}

static json_t *reading_json(const reading *r) {
    if (!r) return json_null();
    return json_pack(
        "{so ss so so so so sI sb so so}", "candidate", json_text(r->name), "status",
        outcome_name(r->status), "reason", text_or_null(r->reason[0] ? r->reason : NULL), "score_s",
        json_quantity(r->score.median), "ci_low_s", json_quantity(r->score.low), "ci_high_s",
        json_quantity(r->score.high), "samples", (json_int_t)r->score.count, "winner", r->winner,
        "host_share", json_quantity(r->host_share), "host_pace_s", json_quantity(r->host_pace_s));
}

static json_t *pair_json(const pair *p) {
    const reading *either = p->old ? p->old : p->new;
    const ratio r = p->verdict < MISSING ? ratio_of(p->old, p->new) : (ratio){NAN, NAN, NAN};
    return json_pack("{so ss so so so so so}", "case_key", json_text(either->key), "verdict",
                     verdict_name(p->verdict), "ratio", json_quantity(r.value), "ratio_low",
                     json_quantity(isnan(r.value) ? NAN : r.low), "ratio_high",
                     json_quantity(isnan(r.value) ? NAN : r.high), "old", reading_json(p->old),
                     "new", reading_json(p->new));
}

gt_status comparison_write_json(FILE *file, const void *context, gt_error *error) {
    const comparison *c = context;
    json_t *counts = json_object(), *facts = json_array(), *winners = json_array(),
           *rows = json_array();
    int failed = 0;
    for (int v = 0; v < VERDICTS; v++)
        failed |=
            json_object_set_new(counts, verdict_name(v), json_integer((json_int_t)c->counts[v]));
    for (size_t i = 0; i < c->difference_count; i++) {
        const difference *d = &c->differences[i];
        failed |= json_array_append_new(facts, json_pack("{so so so}", "name", json_text(d->name),
                                                         "old", text_or_null(d->old), "new",
                                                         text_or_null(d->new)));
    }
    for (size_t i = 0; i < c->winner_change_count; i++) {
        const winner_change *s = &c->winner_changes[i];
        failed |= json_array_append_new(winners, json_pack("{so sb so so}", "case_key",
                                                           json_text(s->old->key), "close",
                                                           s->is_tie, "old", reading_json(s->old),
                                                           "new", reading_json(s->new)));
    }
    for (size_t i = 0; i < c->pair_count; i++)
        failed |= json_array_append_new(rows, pair_json(&c->pairs[i]));
    json_t *document =
        json_pack("{ss si so so sf sI so so so so so}", "format", "gputune-comparison", "version",
                  1, "old", snapshot_json(&c->old), "new", snapshot_json(&c->new), "threshold",
                  c->threshold, "regressions", (json_int_t)comparison_regressions(c), "counts",
                  counts, "mean_ratio", json_quantity(c->mean_ratio), "environment", facts,
                  "winners_changed", winners, "rows", rows);
    failed |= !document || json_dumpf(document, file, JSON_INDENT(2) | JSON_REAL_PRECISION(6)) != 0;
    json_decref(document);
    fputc('\n', file);
    return failed && !ferror(file) ? GT_FAIL(error, GT_NO_MEMORY, "out of memory") : GT_OK;
}
