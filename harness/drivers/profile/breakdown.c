#include "harness/drivers/profile/breakdown.h"

#include "harness/util/alloc.h"
#include "harness/worker/ranges.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* One call of a candidate's step, without the timer's own wait after it. */
typedef struct capture {
    const char *candidate;
    const event *phase;
    events stages, calls, work;
    double span_s;
} capture;

const char *part_kind_name(part_kind kind) {
    static const char *const names[] = {"kernel", "graph", "copy", "fill", "stage"};
    return names[kind];
}

static capture capture_at(const trace *t, event *phase, const char *candidate) {
    capture c = {candidate, phase, .stages = {phase + 1, 0}};
    double returned = phase->end;
    for (const event *e = phase + 1;
         e < t->ranges.items + t->ranges.count && e->number == LEVEL_STAGE; e++) {
        if (strcmp(e->name, RANGE_WAIT) == 0)
            returned = e->start;
        else
            c.stages.count++;
    }
    c.calls = events_between(t->calls, phase->start, returned);
    c.work = events_between(t->work, phase->start, phase->end);
    c.span_s = returned - phase->start;
    for (size_t i = 0; i < c.work.count; i++)
        c.span_s = fmax(c.span_s, c.work.items[i].end - phase->start);
    return c;
}

static int by_start(const void *left, const void *right) {
    const event *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

/* Work on several streams overlaps. */
static double busy_time(events work) {
    event *sorted = xcalloc(work.count, sizeof *sorted);
    for (size_t i = 0; i < work.count; i++) sorted[i] = work.items[i];
    qsort(sorted, work.count, sizeof *sorted, by_start);
    double busy = 0, reached = 0;
    for (size_t i = 0; i < work.count; i++) {
        busy += fmax(0, sorted[i].end - fmax(sorted[i].start, reached));
        reached = fmax(reached, sorted[i].end);
    }
    free(sorted);
    return busy;
}

static part *part_named(breakdown *b, part_kind kind, const char *name) {
    for (size_t i = 0; i < b->part_count; i++)
        if (b->parts[i].kind == kind && b->parts[i].name == name) return &b->parts[i];
    part *added = PUSH(b->parts, b->part_count);
    *added = (part){.kind = kind, .name = name, .host_s = kind == PART_STAGE ? 0 : NAN};
    return added;
}

static int longest_first(const void *left, const void *right) {
    const part *a = left, *b = right;
    return (a->gpu_s < b->gpu_s) - (a->gpu_s > b->gpu_s);
}

static void add_parts(const capture *c, breakdown *b) {
    for (size_t i = 0; i < c->work.count; i++) {
        const event *e = &c->work.items[i];
        part *p = part_named(b, e->kind, e->name);
        p->calls++;
        p->gpu_s += e->end - e->start;
        b->copies += e->kind == PART_COPY;
        b->copied_bytes += e->kind == PART_COPY ? e->number : 0;
    }
    if (b->part_count) qsort(b->parts, b->part_count, sizeof *b->parts, longest_first);
    for (const event *e = c->stages.items; e < c->stages.items + c->stages.count; e++) {
        part *p = part_named(b, PART_STAGE, e->name);
        p->calls++;
        p->host_s += e->end - e->start;
        p->gpu_s += busy_time(events_between(c->work, e->start, e->end));
    }
}

/* What the GPU was still doing, of the work queued before `call`. Gives the time, and the largest
 * part. `*first` moves past work that has ended. */
static double time_awaiting(const capture *c, const event *call, size_t *first,
                            const event **largest) {
    double total = 0, most = 0;
    while (*first < c->work.count && c->work.items[*first].end <= call->start) ++*first;
    for (size_t i = *first; i < c->work.count && c->work.items[i].queued < call->start &&
                            c->work.items[i].start < call->end;
         i++) {
        const event *e = &c->work.items[i];
        const double overlap = fmax(0, fmin(e->end, call->end) - fmax(e->start, call->start));
        total += overlap;
        if (overlap > most) *largest = e;
        most = fmax(most, overlap);
    }
    return fmin(total, call->end - call->start);
}

static stall stall_for(const capture *c, const char *call, const event *awaited) {
    const events earlier = events_between(c->stages, 0, awaited->queued);
    const event *stage = earlier.count ? &earlier.items[earlier.count - 1] : NULL;
    const bool is_staged = stage && awaited->queued < stage->end;
    return (stall){.call = call,
                   .awaited = is_staged ? stage->name : awaited->name,
                   .awaits_stage = is_staged};
}

static void add_calls(const capture *c, breakdown *b) {
    stall *stalls = NULL;
    size_t stall_count = 0, first = 0;
    for (size_t i = 0; i < c->calls.count; i++) {
        const event *call = &c->calls.items[i], *awaited = NULL;
        const bool allocates = strcasestr(call->name, "Alloc") || strstr(call->name, "Free");
        b->launches += strstr(call->name, "Launch") != NULL;
        b->syncs += strstr(call->name, "Synchronize") != NULL;
        b->allocations += allocates;
        if (!allocates && !strstr(call->name, "Memcpy")) continue;
        const double waited = time_awaiting(c, call, &first, &awaited);
        if (allocates) b->allocating_s += call->end - call->start - waited;
        if (!awaited) continue;
        const stall like = stall_for(c, allocates ? "an allocation or a free" : "a copy", awaited);
        size_t at = 0;
        while (at < stall_count &&
               (strcmp(stalls[at].call, like.call) != 0 || stalls[at].awaited != like.awaited))
            at++;
        if (at == stall_count) *PUSH(stalls, stall_count) = like;
        stalls[at].count++;
        stalls[at].seconds += waited;
        if (stalls[at].seconds > b->longest_stall.seconds) b->longest_stall = stalls[at];
    }
    free(stalls);
}

static int by_span(const void *left, const void *right) {
    const capture *a = left, *b = right;
    return (a->span_s > b->span_s) - (a->span_s < b->span_s);
}

/* Of all the captures like the first, the typical one: the profiler stalls now and then. */
static breakdown break_down(const capture *all, size_t count) {
    capture *alike = xcalloc(count, sizeof *alike);
    size_t found = 0;
    for (const capture *c = all; c < all + count; c++)
        if (c->candidate == all->candidate && c->phase->name == all->phase->name)
            alike[found++] = *c;
    qsort(alike, found, sizeof *alike, by_span);
    const capture c = alike[(found - 1) / 2];
    free(alike);
    breakdown b = {.candidate = all->candidate,
                   .phase = all->phase->name,
                   .captured = (int)found,
                   .span_s = c.span_s,
                   .idle_s = fmax(0, c.span_s - busy_time(c.work))};
    add_parts(&c, &b);
    add_calls(&c, &b);
    return b;
}

breakdowns breakdowns_of(const trace *t) {
    capture *all = NULL;
    size_t count = 0;
    const char *candidate = NULL;
    for (size_t i = 0; i < t->ranges.count; i++) {
        event *e = &t->ranges.items[i];
        if (e->number == LEVEL_VARIANT) candidate = e->name;
        if (e->number == LEVEL_PHASE && candidate &&
            (strcmp(e->name, RANGE_RUN) == 0 || strcmp(e->name, RANGE_PREPARE) == 0))
            *PUSH(all, count) = capture_at(t, e, candidate);
    }
    breakdowns list = {0};
    for (size_t i = 0; i < count; i++) {
        bool is_new = true;
        for (size_t j = 0; j < list.count; j++)
            is_new = is_new && (list.items[j].candidate != all[i].candidate ||
                                list.items[j].phase != all[i].phase->name);
        if (is_new) *PUSH(list.items, list.count) = break_down(all + i, count - i);
    }
    free(all);
    return list;
}

void breakdowns_clear(breakdowns *list) {
    for (size_t i = 0; i < list->count; i++) free(list->items[i].parts);
    free(list->items);
}
