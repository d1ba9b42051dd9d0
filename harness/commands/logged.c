#include "harness/commands/logged.h"

#include "harness/util/text_table.h"
#include "harness/util/units.h"

#include <math.h>
#include <stdlib.h>

static gt_status add_group(const invocation *call, const char *axes, groups *out, gt_error *error) {
    strings words = {0};
    char *copy = xstrdup(axes), *rest = copy;
    strings_add(&words, call->words[0]);
    while (rest) strings_add(&words, strsep(&rest, " "));
    for (int i = 1; i < call->word_count; i++) strings_add(&words, call->words[i]);
    const gt_status status =
        groups_from_words(call->registry, words.items, (int)words.count, out, error);
    strings_clear(&words);
    free(copy);
    return status;
}

static gt_status must_suit_a_log(const invocation *call, const group *given, gt_error *error) {
    if (strcmp(call->words[0], "matmul") != 0)
        return GT_FAIL(error, GT_INVALID,
                       "--log gives cases of matmul: gputune sweep matmul --log");
    for (const axis_values *each = given->axes; each < given->axes + given->axis_count; each++) {
        const char *name = each->axis->name;
        if (each->values.count > 1 ||
            (strcmp(name, "reuse") != 0 && strcmp(name, "cache") != 0 && strcmp(name, "data") != 0))
            return GT_FAIL(error, GT_INVALID,
                           "%s: the log gives the products, so only reuse, cache and data can be "
                           "set, each to one value",
                           name);
    }
    return GT_OK;
}

gt_status logged_read(const invocation *call, workload *work, logged_calls *out, gt_error *error) {
    GT_TRY(must_suit_a_log(call, work->groups.items, error));
    GT_TRY(cublaslt_log_read(option(call, "log"), out, error));
    groups_clear(&work->groups);
    for (const logged_call *each = out->items; each < out->items + out->count; each++) {
        if (each->is_product)
            GT_TRY(add_group(call, each->text, &work->groups, error));
        else
            fprintf(stderr, "%s: left out %s call%s: %s\n", option(call, "log"),
                    say_count((double)each->count).text, plural((double)each->count), each->text);
    }
    return GT_OK;
}

typedef struct saving {
    const logged_call *call;
    double before_s, after_s; /* of one call */
    char *winner;
} saving;

static double saved_s(const saving *s) {
    return (double)s->call->count * (s->before_s - s->after_s);
}

static int by_most_saved(const void *left, const void *right) {
    const saving *a = left, *b = right;
    const int order = (saved_s(a) < saved_s(b)) - (saved_s(a) > saved_s(b));
    return order ? order : (a->call > b->call) - (a->call < b->call);
}

/* The program is taken to run cuBLASLt's first heuristic, or where there is none cuBLAS's default.
 */
static const result *baseline_of(const case_results *results) {
    const result *row = results_named(results, "cublaslt");
    if (row && !row->ok) row = results_named(results, "cublas");
    return row && row->ok ? row : NULL;
}

static void write_table(saving *savings, size_t count, double all_calls) {
    text_table table = {.columns = "lrrrrl"};
    double before_s = 0, saved = 0, calls = 0;
    qsort(savings, count, sizeof *savings, by_most_saved);
    TEXT_ROW(&table, "product", "calls", "cuBLASLt", "tuned", "saves", "with");
    for (const saving *s = savings; s < savings + count; s++) {
        TEXT_ROW(&table, s->call->text, say_count((double)s->call->count).text,
                 say_time(s->before_s).text, say_time(s->after_s).text,
                 saved_s(s) > 0 ? say_time(saved_s(s)).text : "-", s->winner);
        before_s += (double)s->call->count * s->before_s;
        saved += saved_s(s);
        calls += (double)s->call->count;
    }
    putchar('\n');
    text_table_write_text(stdout, &table, 0);
    strings_clear(&table.cells);
    printf("\nTuning would save %s of the %s that these take (%s). They are %s of the log's %s "
           "call%s.\n",
           saved > 0 ? say_time(saved).text : "none", say_time(before_s).text,
           say_share(saved / before_s).text, say_count(calls).text, say_count(all_calls).text,
           plural(all_calls));
}

gt_status logged_write_savings(const invocation *call, const workload *work,
                               const logged_calls *log, gt_error *error) {
    const group *own = work->groups.items;
    const sweep_case *item = work->cases.items, *end = item + work->cases.count;
    saving *savings = NULL;
    size_t count = 0;
    double all_calls = 0;
    gt_status status = GT_OK;
    for (const logged_call *each = log->items; each < log->items + log->count; each++) {
        all_calls += (double)each->count;
        if (!each->is_product) continue;
        const group *of_call = own++;
        if (status != GT_OK || item == end || item->group != of_call)
            continue; /* another shard's */
        case_results known = {0};
        status = workload_recall(call, work, item++, &known, error);
        const result *before = baseline_of(&known), *after = results_pick(&known);
        if (before && after)
            *PUSH(savings, count) = (saving){
                each, before->score_s, fmin(after->score_s, before->score_s), xstrdup(after->name)};
        case_results_clear(&known);
    }
    if (status == GT_OK && count) write_table(savings, count, all_calls);
    if (status == GT_OK && !count)
        puts("\nThere is no saving to give, since the variant cublaslt has no time for any of the "
             "log's products.");
    for (size_t i = 0; i < count; i++) free(savings[i].winner);
    free(savings);
    return status;
}
