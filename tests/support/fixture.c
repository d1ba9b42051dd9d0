#include "tests/support/fixture.h"

char case_text[1024];

static bool screens(const gt_candidate *candidate) {
    return gt_candidate_is(candidate, "way", "screen");
}

/* quadform's screen declines the small cases that tests use. `tensor-eager` is the same code with
 * no limit on its worst case. */
static void add_eager_screen(void) {
    static const double no_limit = INFINITY;
    static bool is_added;
    if (is_added) return;
    const gt_op *op = NULL;
    gt_candidate screen;
    OK(gt_registry_find_op(builtins(), "quadform", &op, &why));
    OK(gt_registry_find_candidate(builtins(), op, "tensor:way=screen:tile=128", &screen, &why));
    gt_variant eager = *screen.variant;
    eager.name = "tensor-eager", eager.allows = screens, eager.context = (void *)&no_limit;
    OK(gt_registry_add_variant((gt_registry *)builtins(), "quadform", &eager, &why));
    is_added = true;
}

fixture *open_fixture(const char *format, ...) {
    static gpu card;
    static fixture b;
    if (!b.registry) {
        OK(gpu_find(&card, -1, &why));
        OK(gpu_start(&card, &why));
        b = (fixture){.registry = builtins(), .card = &card};
    }
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(case_text, sizeof case_text, format, arguments);
    va_end(arguments);
    const int op_length = (int)strcspn(case_text, " ");
    char words[sizeof case_text + 8] = "";
    snprintf(words, sizeof words - 1, "%.*s label%s", op_length, case_text, case_text + op_length);
    for (char *c = words; (c = strpbrk(c, " ="));) *c++ = '\0';

    if (strcmp(words, "quadform") == 0) add_eager_screen();
    const gt_status opened = fixture_open(&b, words, 1, &why);
    if (opened != GT_OK && strstr(why.message, "built without libcsv")) need_libcsv();
    OK(opened);
    OK(fixture_load(&b, 0, &why));
    return &b;
}

static bool try_one(fixture *b, const char *name, inspector *inspect) {
    sampler *s = NULL;
    gt_verdict verdict = {.error = NAN, .tolerance = NAN};
    plan_memory memory;
    gt_status status = fixture_create(b, name, &why);
    const bool has_plan = status == GT_OK;
    if (has_plan) OK(fixture_find(b, name, &s, &why));
    step_result ran = {0};
    if (has_plan) status = sampler_prepare(s, &ran.seconds, &why);
    if (status == GT_OK) status = sampler_run(s, false, &ran, &why);
    REQUIRE(!ran.escaped, "%s works outside its stream", name);
    if (status == GT_OK) status = fixture_check(b, &verdict, &why);
    if (status != GT_DECLINED) inspect(b, name, status, &verdict);
    REQUIRE(!has_plan || fixture_drop(b, name, &memory, &why) == GT_OK, "%s, %s: %s", case_text,
            name, why.message);
    return status != GT_DECLINED;
}

static int try_matching(fixture *b, const char *pattern, bool cpu_only, inspector *inspect) {
    const gt_variant *variant = NULL;
    int tried = 0;
    for (int i = 0; (variant = gt_registry_variant(b->registry, gt_case_op(b->spec), i)); i++) {
        gt_candidate candidate;
        for (bool more = gt_candidate_first(variant, &candidate); more;
             more = gt_candidate_next(&candidate)) {
            char name[GT_CANDIDATE_NAME_SIZE];
            gt_candidate_name(&candidate, name);
            if (gt_candidate_matches(&candidate, pattern) && (!cpu_only || variant->kind == GT_CPU))
                tried += try_one(b, name, inspect);
        }
    }
    return tried;
}

int try_each(fixture *b, const char *pattern, inspector *inspect) {
    return try_matching(b, pattern, b->arena.home == GT_HOST, inspect);
}

int try_anywhere(fixture *b, const char *pattern, inspector *inspect) {
    return try_matching(b, pattern, false, inspect);
}

int try_all(fixture *b, inspector *inspect) { return try_anywhere(b, "*", inspect); }

void must_pass(const fixture *b, const char *candidate, gt_status status,
               const gt_verdict *verdict) {
    (void)b;
    REQUIRE(status == GT_OK, "%s, %s: %s (error %g, tolerance %g)", case_text, candidate,
            why.message, verdict->error, verdict->tolerance);
}
