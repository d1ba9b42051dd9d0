#include "harness/drivers/compile/ahead.h"

#include "harness/drivers/compile/site.h"
#include "harness/library/compile/compile_log.h"
#include "harness/util/alloc.h"
#include "harness/util/children.h"

#include <stdatomic.h>
#include <stdlib.h>

typedef struct shared_progress {
    atomic_size_t next;
    struct {
        digest identity;
        atomic_bool is_done;
    } trials[];
} shared_progress;

typedef struct queue {
    case_site site;
    trial **trials;
    size_t count;
    shared_progress *shared;
} queue;

static void compile_some(void *context) {
    const queue *q = context;
    instance each = {0};
    unsetenv(COMPILE_LOG_VARIABLE); /* which is for what the worker compiles */
    for (size_t i = 0; (i = atomic_fetch_add(&q->shared->next, 1)) < q->count;
         instance_clear(&each))
        q->shared->trials[i].is_done =
            site_bind(&q->site, &q->trials[i]->candidate, &each, NULL) == GT_OK &&
            instance_compile(&each, NULL, NULL) == GT_OK &&
            instance_identify(&each, &q->shared->trials[i].identity, NULL) == GT_OK;
}

void compile_ahead(const gt_case *spec, const environment *machine, trial *const *trials,
                   size_t count, double until) {
    queue q = {0};
    for (trial *const *each = trials; each < trials + count; each++) {
        const defined_variant *v = variant_definition((*each)->candidate.variant);
        /* One that is not tracked is never taken from the cache. */
        if (v && v->source.files.is_complete &&
            (machine->has_gpu || variant_is_on_host(&v->variant)))
            *PUSH(q.trials, q.count) = *each;
    }
    const size_t bytes = sizeof *q.shared + q.count * sizeof *q.shared->trials;
    q.shared = q.count ? shared_alloc(bytes) : NULL;
    if (q.shared && site_open(spec, machine, &q.site, NULL) == GT_OK)
        children_run(q.count < (size_t)core_count() ? (int)q.count : core_count(), compile_some, &q,
                     until);
    for (size_t i = 0; q.shared && i < q.count; i++)
        if (q.shared->trials[i].is_done) q.trials[i]->identity = q.shared->trials[i].identity;
    shared_free(q.shared, bytes);
    free(q.trials);
}
