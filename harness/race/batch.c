#include "harness/race/batch.h"

#include "harness/util/children.h"
#include "harness/util/clock.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A batch is not held to the time-out, since a library of templates can take minutes. */
static const double LONGEST_BATCH_S = 1800;

/* So that the slowest of a batch leaves the other cores idle for only a small part of it. Under a
 * budget it is one, which leaves time to race them. */
enum { EACH_CORE = 32 };

size_t batch_compile(const race_rules *rules, const trial_list *trials, size_t first, size_t end,
                     double until) {
    session *worker = rules->step_context.session;
    const double began = clock_now();
    const size_t most = (size_t)core_count() * (isfinite(rules->deadline) ? 1 : EACH_CORE),
                 count = end - first < most ? end - first : most;
    rules->compile_ahead(worker->spec, &worker->environment, trials->items + first, count,
                         fmin(until, began + LONGEST_BATCH_S));
    worker->spent[ON_PLANS] += clock_now() - began;
    return first + count;
}

bool batch_skip_duplicate(const trial_list *trials, trial *t) {
    if (!t->identity.hex[0] || t->defends) return false;
    for (trial **other = trials->items; *other != t; other++) {
        const bool stands =
            (*other)->cause != CAUSE_BUDGET && (*other)->cause != CAUSE_MEMORY && !(*other)->twin;
        if (!stands || (*other)->rank != t->rank ||
            strcmp((*other)->identity.hex, t->identity.hex) != 0)
            continue;
        char *reason = xformat(DUPLICATE_OF "%s", (*other)->name);
        trial_reject(t, OUTCOME_SKIPPED, CAUSE_DUPLICATE, reason);
        free(reason);
        t->twin = *other;
        return true;
    }
    return false;
}

void batch_share_failures(const trial_list *trials) {
    for (trial **each = trials->items; each < trials->items + trials->count; each++) {
        const trial *twin = (*each)->twin;
        (*each)->twin = NULL;
        if (!twin || twin->status == OUTCOME_OK) continue;
        trial_reject(*each, twin->status, twin->cause, twin->reason);
        (*each)->limit_s = twin->limit_s;
    }
}
