#include "tests/support/trial.h"

#include "harness/race/entrant.h"

static char case_text[1024];

bench *trial_open(const char *format, ...) {
    static gpu card;
    static bench b;
    if (!b.registry) {
        OK(gpu_open(&card, -1, &why));
        b = (bench){.registry = builtins(), .card = &card};
    }
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(case_text, sizeof case_text, format, arguments);
    va_end(arguments);
    char words[sizeof case_text + 1] = "";
    for (size_t i = 0; case_text[i]; i++)
        if (!strchr(" =", case_text[i])) words[i] = case_text[i];
    size_t free_bytes[2];
    OK(bench_open(&b, words, 1, &why));
    OK(bench_load(&b, 0, free_bytes, &why));
    return &b;
}

static bool try_one(bench *b, const char *name, trial_inspector *inspect) {
    const gt_status created = bench_create(b, name, &why);
    if (created == GT_DECLINED) return false;
    sampler *s = NULL;
    gt_verdict verdict;
    plan_memory memory;
    REQUIRE(created == GT_OK && bench_find(b, name, &s, &why) == GT_OK &&
                sampler_run(s, &why) == GT_OK,
            "%s, %s: %s", case_text, name, why.message);
    const gt_status status = bench_check(b, &verdict, &why);
    inspect(b, name, status, &verdict);
    OK(bench_drop(b, name, &memory, &why));
    return true;
}

int trial_each(bench *b, const char *pattern, trial_inspector *inspect) {
    entrants field = {0};
    entrants_list(&field, b->registry, gt_case_op(b->spec));
    int tried = 0;
    for (size_t i = 0; i < field.count; i++)
        if (gt_candidate_matches(&field.items[i].candidate, pattern))
            tried += try_one(b, field.items[i].name, inspect);
    entrants_clear(&field);
    return tried;
}

void must_pass(const bench *b, const char *candidate, gt_status status, const gt_verdict *verdict) {
    (void)b;
    REQUIRE(status == GT_OK, "%s, %s: %s (error %g, tolerance %g)", case_text, candidate,
            why.message, verdict->error, verdict->tolerance);
}
