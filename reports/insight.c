/* Why a variant's best candidate is the best: the tables, which read without a script. */
#include "reports/page.h"

#include "harness/store/edges.h"
#include "harness/store/reason_groups.h"
#include "harness/util/alloc.h"

#include <math.h>
#include <stdlib.h>

/* Fewer candidates are explained by their own rows. */
enum { FEWEST_CANDIDATES = 3 };

static bool is_shared(const tuned_variant *v, const reason_group *group, size_t param) {
    for (size_t i = 1; i < group->count; i++)
        if (v->candidates[group->members[i]].choices[param] !=
            v->candidates[group->members[0]].choices[param])
            return false;
    return true;
}

/* For free(): "BM=64 BK=8". With a group, only the values that all its members have. */
static char *say_values(const tuned_variant *v, const tuned_candidate *candidate,
                        const reason_group *group) {
    char *text = xstrdup("");
    for (size_t i = 0; i < v->param_count; i++)
        if (!group || is_shared(v, group, i))
            xappend(&text, "%s%s=%s", text[0] ? " " : "", v->params[i].name,
                    tuned_value(v, candidate, i));
    return text;
}

static void write_facts(const page *p, const case_results *each, const tuned_variant *v) {
    HTML(p->file, "tuned", NULL);
    page_write_variant(p, each->op, v->name, "");
    HTML(p->file, "tuned-facts", say_count((double)v->count).text,
         v->timed ? say_count((double)v->timed).text : "none");
    char *best = v->best ? say_values(v, v->best, NULL) : NULL, *advice = edges_advice(v);
    if (best) HTML(p->file, "tuned-best", best, say_span(v->best->timed->score_s).text);
    if (advice) HTML(p->file, "edge", advice);
    FREE_EACH(best, advice);
}

static void write_weights(const page *p, const tuned_variant *v) {
    HTML(p->file, v->timed > 1 ? "weights" : "no-weights", NULL);
    if (v->timed < 2) return;
    /* Where nothing matters much, no bar is long. */
    const double whole = log(fmax(v->params->factor, 1.25));
    for (size_t i = 0; i < v->param_count; i++) {
        const tuned_param *param = &v->params[i];
        HTML(p->file, "weight", param->matters ? "" : "faint", param->name,
             tuned_value(v, v->best, i),
             isnan(param->factor) ? "unknown" : say_gain(param->factor).text,
             say_share(fmax(log(param->factor) / whole, 0)).text);
    }
    HTML(p->file, "end-table", NULL);
}

static int largest_first(const void *left, const void *right) {
    const reason_group *a = left, *b = right;
    if (a->count != b->count) return a->count > b->count ? -1 : 1;
    return (*a->members > *b->members) - (*a->members < *b->members);
}

static void write_reasons(const page *p, const tuned_variant *v) {
    const result **rows = xcalloc(v->count, sizeof(const result *));
    for (size_t i = 0; i < v->count; i++) rows[i] = v->candidates[i].row;
    reason_groups groups = reason_groups_of(rows, v->count);
    if (groups.count) qsort(groups.items, groups.count, sizeof *groups.items, largest_first);
    size_t written = 0;
    for (const reason_group *group = groups.items; group < groups.items + groups.count; group++) {
        const tuned_candidate *first = &v->candidates[group->members[0]];
        if (first->row->ok) continue;
        if (written++ == 0) HTML(p->file, "reasons", NULL);
        char *shared = group->count > 1 ? say_values(v, first, group) : NULL,
             *example = say_values(v, first, NULL);
        HTML(p->file, "reason", first->row->status, say_count((double)group->count).text,
             first->row->reason, shared, example);
        FREE_EACH(shared, example);
    }
    if (written) HTML(p->file, "end-reasons", NULL);
    reason_groups_clear(&groups);
    free(rows);
}

void insight_write(page *p, const case_results *each) {
    if (each->count < FEWEST_CANDIDATES) return;
    tuned_variants tuned = tuned_variants_of(each);
    double *elapsed_s = NULL;
    for (const tuned_variant *v = tuned.items; v < tuned.items + tuned.count; v++) {
        if (v->count < FEWEST_CANDIDATES) continue;
        if (!elapsed_s) elapsed_s = insight_elapsed(p, each);
        write_facts(p, each, v);
        write_weights(p, v);
        write_reasons(p, v);
        HTML(p->file, "tuned-data", NULL);
        insight_data_write(p, each, v, elapsed_s);
        HTML(p->file, "end-tuned", NULL);
    }
    free(elapsed_s);
    tuned_variants_clear(&tuned);
}
