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
    sampler *s = NULL;
    gt_verdict verdict = {.error = NAN, .tolerance = NAN};
    plan_memory memory;
    gt_status status = bench_create(b, name, &why);
    const bool has_plan = status == GT_OK;
    if (has_plan) OK(bench_find(b, name, &s, &why));
    if (has_plan) status = sampler_run(s, &why);
    if (status == GT_OK) status = bench_check(b, &verdict, &why);
    if (status != GT_DECLINED) inspect(b, name, status, &verdict);
    if (has_plan) OK(bench_drop(b, name, &memory, &why));
    return status != GT_DECLINED;
}

static int try_matching(bench *b, const char *pattern, bool cpu_only, trial_inspector *inspect) {
    static entrants field;
    entrants_clear(&field);
    entrants_list(&field, b->registry, gt_case_op(b->spec));
    int tried = 0;
    for (const entrant *e = field.items; e < field.items + field.count; e++)
        if (gt_candidate_matches(&e->candidate, pattern) &&
            (!cpu_only || e->candidate.variant->kind == GT_CPU))
            tried += try_one(b, e->name, inspect);
    return tried;
}

int trial_each(bench *b, const char *pattern, trial_inspector *inspect) {
    return try_matching(b, pattern, b->stage.home == GT_HOST, inspect);
}

int trial_all(bench *b, trial_inspector *inspect) { return try_matching(b, "*", false, inspect); }

void must_pass(const bench *b, const char *candidate, gt_status status, const gt_verdict *verdict) {
    (void)b;
    REQUIRE(status == GT_OK, "%s, %s: %s (error %g, tolerance %g)", case_text, candidate,
            why.message, verdict->error, verdict->tolerance);
}
