/* What a reader should know before trusting the winners. */
#include "reports/page.h"

#include "harness/util/alloc.h"

#include <stdlib.h>
#include <string.h>

/* A winner whose interval spans more than this factor is noisy. */
static const double NOISY = 1.1;

/* The same thing in one or more cases of an operation. */
typedef struct failure_note {
    const char *what, *variant, *reason;
    const case_results *first, *last;
    size_t cases;
    bool is_grave;
} failure_note;

typedef struct failure_list {
    failure_note *items;
    size_t count;
} failure_list;

/* A warning that several variants get word for word, as from a throttled card, is about none. */
static bool is_same(const failure_note *a, const failure_note *b) {
    return strcmp(a->what, b->what) == 0 && (strcmp(a->variant, b->variant) == 0 ||
                                             (!a->is_grave && strcmp(a->reason, b->reason) == 0));
}

static void note(failure_list *list, const case_results *in, failure_note found) {
    size_t at = 0;
    while (at < list->count && !is_same(&list->items[at], &found)) at++;
    found.first = in;
    if (at == list->count) *PUSH(list->items, list->count) = found;
    if (strcmp(list->items[at].variant, found.variant) != 0) list->items[at].variant = "";
    list->items[at].cases += list->items[at].last != in;
    list->items[at].last = in;
}

/* The reason, if several variants all failed for the same one, as when the input is at fault. */
static const char *common_failure(const case_results *each) {
    bool are_several = false;
    for (const result *row = each->rows; row < each->rows + each->count; row++) {
        if (outcome_named(row->status) != OUTCOME_FAILED ||
            strcmp(row->reason, each->rows->reason) != 0)
            return NULL;
        are_several |= strcmp(row->variant, each->rows->variant) != 0;
    }
    return are_several ? each->rows->reason : NULL;
}

static void look_at(failure_list *list, const case_results *each) {
    const result *winner = results_winner(each);
    const char *failure = common_failure(each);
    if (failure) {
        note(list, each, (failure_note){"all failed", "", failure, .is_grave = true});
        return;
    }
    if (winner && results_pick(each) != winner)
        note(list, each,
             (failure_note){
                 "not in the table", winner->variant,
                 "The winner is heuristic, allocates in run, leaks, escapes its stream or "
                 "remembers answers, so "
                 "the tuning table has the next best that is safe.",
                 .is_grave = false});
    if (!winner && each->stale)
        note(list, each,
             (failure_note){"stale", "", "The code or software has changed since; sweep again.",
                            .is_grave = false});
    if (!winner && !each->stale && each->count)
        note(list, each,
             (failure_note){"no winner", "", "No candidate was timed.", .is_grave = true});
    if (winner && winner->ci_high_s > NOISY * winner->ci_low_s)
        note(list, each,
             (failure_note){"noisy", "", "The winner's interval is over 10% wide.",
                            .is_grave = false});
    for (size_t i = 0; i < each->count; i++) {
        const result *row = &each->rows[i];
        const outcome status = outcome_named(row->status);
        if (row->ok && row->reason[0])
            note(list, each,
                 (failure_note){"warning", row->variant, row->reason, .is_grave = false});
        if (row->cause == CAUSE_BUDGET)
            note(list, each,
                 (failure_note){"unfinished", "",
                                "The budget ran out before every candidate had raced.",
                                .is_grave = false});
        if (status != OUTCOME_OK && status != OUTCOME_DECLINED && status != OUTCOME_SKIPPED)
            note(list, each,
                 (failure_note){row->status, row->variant, row->reason, .is_grave = true});
    }
}

static size_t write_some(const page *p, const op_section *c, bool grave, size_t written) {
    failure_list list = {0};
    for (const case_results *each = c->cases; each < c->end; each++) look_at(&list, each);
    for (size_t i = 0; i < list.count; i++) {
        const failure_note *t = &list.items[i];
        if (t->is_grave != grave) continue;
        if (written++ == 0) HTML(p->file, "failures", NULL);
        HTML(p->file, "failure", grave ? "bad" : "doubtful", t->what, c->cases->op);
        if (t->variant[0]) page_write_variant(p, c->cases->op, t->variant, "");
        HTML(p->file, "end-failure", say_count((double)t->cases).text, c->id,
             say_as("%.0f", (double)(t->first - c->cases)).text, t->first->label, t->reason);
    }
    free(list.items);
    return written;
}

void failures_write(const page *p, const device_results *device) {
    const named_value *warning = values_named(&device->facts, "warning");
    size_t written = 0;
    HTML(p->file, "attention", NULL);
    if (warning) HTML(p->file, "run-warning", warning->text);
    for (int grave = 1; grave >= 0; grave--)
        for (op_section c = {.device = device}; op_section_next(p, &c);)
            written = write_some(p, &c, grave, written);
    HTML(p->file, written ? "end-table" : "no-failures", NULL);
}
