#include "harness/drivers/compile/ahead.h"

#include "harness/drivers/compile/site.h"
#include "harness/library/compile/compile_log.h"
#include "harness/util/alloc.h"
#include "harness/util/children.h"

#include <stdatomic.h>
#include <stdlib.h>

typedef struct queue {
    case_site site;
    const gt_candidate **candidates;
    size_t count;
    atomic_size_t *next; /* shared */
} queue;

static void compile_some(void *context) {
    const queue *q = context;
    instance each = {0};
    unsetenv(COMPILE_LOG_VARIABLE); /* which is for what the worker compiles */
    for (size_t i = 0; (i = atomic_fetch_add(q->next, 1)) < q->count; instance_clear(&each))
        if (site_bind(&q->site, q->candidates[i], &each, NULL) == GT_OK)
            (void)instance_compile(&each, NULL, NULL);
}

void compile_ahead(const gt_case *spec, const environment *machine, const gt_candidate *candidates,
                   size_t count, double until) {
    queue q = {0};
    for (const gt_candidate *each = candidates; each < candidates + count; each++) {
        const defined_variant *v = variant_definition(each->variant);
        /* One that is not tracked is never taken from the cache. */
        if (v && v->source.is_tracked && (machine->has_gpu || variant_is_on_host(each->variant)))
            *PUSH(q.candidates, q.count) = each;
    }
    const int children = q.count < (size_t)core_count() ? (int)q.count : core_count();
    q.next = children ? shared_alloc(sizeof *q.next) : NULL;
    if (q.next && site_open(spec, machine, &q.site, NULL) == GT_OK)
        children_run(children, compile_some, &q, until);
    shared_free(q.next, sizeof *q.next);
    free(q.candidates);
}
