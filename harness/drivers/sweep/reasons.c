#include "harness/drivers/sweep/reasons.h"

#include "harness/util/units.h"

#include <stdlib.h>
#include <string.h>

static void add_change(char **text, const char *name, const char *before, const char *now) {
    if (before && now && strcmp(before, now) == 0) return;
    xappend(text, "%s%s was %s, and is %s", *text ? "; " : "", name, before ? before : "not set",
            now ? now : "not set");
}

static char *changes_between(const named_values *before, const environment *now) {
    char *text = NULL;
    bool *is_kept = xcalloc(before->count, sizeof *is_kept);
    for (const environment_fact *fact = now->facts; fact < now->facts + now->fact_count; fact++) {
        const named_value *old = values_named(before, fact->name);
        if (old) is_kept[old - before->items] = true;
        if (fact->matters) add_change(&text, fact->name, old ? old->text : NULL, fact->value);
    }
    for (size_t i = 0; i < before->count; i++)
        if (!is_kept[i]) add_change(&text, before->items[i].name, before->items[i].text, NULL);
    free(is_kept);
    return text;
}

gt_status reasons_describe(store *db, const environment *machine, const case_results *known,
                           const due_counts *why, char **out, gt_error *error) {
    static const char *const phrases[] = {
        [DUE_NEW] = "new",
        [DUE_CODE] = "whose code has changed",
        [DUE_OPERATION] = "whose inputs or check have changed",
        [DUE_ENVIRONMENT] = "last measured with other software",
        [DUE_SCHEDULING] = "last measured with other thread settings",
        [DUE_ASKED] = "on request",
        [DUE_SEED] = "last measured with another seed",
        [DUE_SKIPPED] = "skipped before",
        [DUE_LIMIT] = "stopped at a shorter time-out",
        [DUE_CONDITIONS] = "that lacked memory or inputs",
        [DUE_CLAIM] = "that no standing winner has beaten",
        [DUE_SEARCH] = "more of a search",
    };
    if (known->count + known->stale == 0) return GT_OK;
    named_values before = {0};
    const gt_status status =
        why->older_run ? results_values(db, "facts_that_matter", why->older_run, &before, error)
                       : GT_OK;
    char *changes = why->older_run ? changes_between(&before, machine) : NULL;
    for (int reason = DUE_NEW; reason < DUE_LEADER; reason++) {
        if (why->counts[reason])
            xappend(out, "%s %zu %s", *out ? "," : "measuring", why->counts[reason],
                    phrases[reason]);
        if (changes && reason == (why->counts[DUE_ENVIRONMENT] ? DUE_ENVIRONMENT : DUE_SCHEDULING))
            xappend(out, " (%s)", changes);
    }
    if (why->counts[DUE_LEADER])
        xappend(out, ", against %zu standing leader%s", why->counts[DUE_LEADER],
                plural((double)why->counts[DUE_LEADER]));
    free(changes);
    named_values_clear(&before);
    return status;
}
