#include "harness/drivers/sweep/entry_order.h"

#include <stdlib.h>

typedef enum standing { LEADS_HERE, LED_ELSEWHERE, UNPROVEN, NAIVE } standing;

typedef struct place {
    trial *trial;
    standing standing;
    int promise;
    size_t turn, index;
} place;

static int by_place(const void *left, const void *right) {
    const place *a = left, *b = right;
    if (a->standing != b->standing) return a->standing < b->standing ? -1 : 1;
    if (a->promise != b->promise) return a->promise > b->promise ? -1 : 1;
    if (a->turn != b->turn) return a->turn < b->turn ? -1 : 1;
    return a->index < b->index ? -1 : 1;
}

static bool leads(const case_results *results, const char *name) {
    const result *row = results ? results_named(results, name) : NULL;
    return row && row->ok && row - results->rows < MOST_LEADERS;
}

static bool led_elsewhere(const selection *rules, const char *name) {
    const result *stale = results_stale_named(rules->known, name);
    bool has_led = stale && stale->ok && stale - rules->known->stale_rows < MOST_LEADERS;
    for (size_t i = 0; i < MOST_NEIGHBOUR_CASES; i++)
        has_led = has_led || leads(rules->neighbours[i], name);
    return has_led;
}

static standing standing_of(const selection *rules, const trial *t) {
    return leads(rules->known, t->name)             ? LEADS_HERE
           : led_elsewhere(rules, t->name)          ? LED_ELSEWHERE
           : t->candidate.variant->kind == GT_NAIVE ? NAIVE
                                                    : UNPROVEN;
}

/* How many of its variant's, with the same promise, come before it. */
static size_t turn_of(const place *first, const place *own) {
    for (const place *after = own; after > first && after[-1].trial->rank == own->trial->rank;
         after--)
        if (after[-1].promise == own->promise) return after[-1].turn + 1;
    return 0;
}

void order_by_promise(const selection *rules, trial_list *trials) {
    place *places = xcalloc(trials->count, sizeof *places);
    for (size_t i = 0; i < trials->count; i++) {
        trial *t = trials->items[i];
        places[i] = (place){.trial = t, .standing = standing_of(rules, t), .index = i};
        if (rules->item) places[i].promise = case_promise(rules->item, &t->candidate);
        places[i].turn = turn_of(places, &places[i]);
    }
    for (place *each = places; each < places + trials->count; each++)
        if (each->standing < UNPROVEN) each->turn = 0;
    qsort(places, trials->count, sizeof *places, by_place);
    for (size_t i = 0; i < trials->count; i++) trials->items[i] = places[i].trial;
    free(places);
}
