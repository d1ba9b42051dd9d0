/* What a sweep prints about a variant's parameters, and about the candidates that were not ok. */
#include "harness/drivers/sweep/summary.h"
#include "harness/library/core/candidate.h"
#include "harness/util/alloc.h"
#include "tests/support/own.h"

static case_results results;

static result *add(const char *variant, const char *params, const char *status,
                   const char *reason) {
    result *row = PUSH(results.rows, results.count);
    *row = (result){.name = xformat("%s%s%s", variant, params[0] ? ":" : "", params),
                    .variant = xstrdup(variant),
                    .kind = xstrdup("custom"),
                    .params = xstrdup(params),
                    .status = xstrdup(status),
                    .reason = xstrdup(reason),
                    .metrics = xstrdup(""),
                    .score_s = NAN,
                    .flags = FROM_CONFIG,
                    .ok = strcmp(status, "ok") == 0};
    return row;
}

/* Each word is "PARAMS@TIME", the fastest first. `doubt` is the intervals' half width. */
static void add_timed(const char *variant, const char *words, double doubt) {
    char *copy = xstrdup(words), *rest = copy;
    for (char *word = NULL; (word = strsep(&rest, " "));) {
        result *row = add(variant, strsep(&word, "@"), "ok", "");
        row->score_s = strtod(word, NULL);
        row->ci_low_s = row->score_s * (1 - doubt);
        row->ci_high_s = row->score_s * (1 + doubt);
        row->winner = results.count == 1;
    }
    free(copy);
}

/* Of the rows added since the last. The text lasts until the next. */
static const char *summary(void) {
    static char *text;
    size_t bytes = 0;
    free(text);
    FILE *file = open_memstream(&text, &bytes);
    results.op = xstrdup("op");
    results.name = xstrdup("op");
    results.label = xstrdup("op");
    summary_write(file, &results, false);
    fclose(file);
    case_results_clear(&results);
    return text;
}

static const char *summary_of(const char *words) {
    add_timed("v", words, 0.001);
    return summary();
}

TEST(it_names_the_three_that_matter_most) {
    const char *text = summary_of("A=0:B=0:C=0:D=0@1 A=1:B=0:C=0:D=0@1.1 A=0:B=0:C=0:D=1@1.5 "
                                  "A=0:B=1:C=0:D=0@2 A=0:B=0:C=1:D=0@3");
    HAS(text, "what matters most in v: C ");
    assert_true(strstr(text, ", B ") && strstr(text, ", B ") < strstr(text, ", D "));
    LACKS(text, ", A ");
}

TEST(it_leaves_out_what_is_slight_or_within_the_noise) {
    const char *grid = "A=0:B=0@1 A=0:B=1@1.01 A=1:B=0@1.1 A=1:B=1@1.111";
    const char *text = summary_of(grid);
    HAS(text, "what matters most in v: A 1.10x (");
    add_timed("v", grid, 0.2);
    text = summary();
    LACKS(text, "matters");
}

TEST(of_built_in_variants_only_the_fastest_is_explained) {
    add_timed("first", "A=8@1 A=4@2 A=2@3", 0);
    add_timed("second", "A=8@4 A=4@5 A=2@6", 0);
    for (size_t i = 0; i < results.count; i++) results.rows[i].flags = 0;
    add_timed("own", "A=8@7 A=4@8 A=2@9", 0);
    const char *text = summary();
    HAS(text, "most in first");
    LACKS(text, "most in second");
    HAS(text, "most in own");
    LACKS(text, "first is fastest at the edge");
    HAS(text, "own is fastest at the edge");
}

TEST(an_edge_is_named_only_where_widening_may_help) {
    static const char *const known[][2] = {
        {"A=128@1 A=64@1.2 A=8@2", "edge of a range: A=128 (the largest tried); widen it"},
        {"A=8@1 A=64@1.2 A=128@2", "A=8 (the smallest tried)"},
        {"A=8@1 A=4@1.3", "A=8 (the largest tried)"},
        {"A=1@1 A=1.5@1.2 A=2@2", "A=1 (the smallest tried)"},
        {"A=-2@1 A=0@1.2 A=2@2", "A=-2 (the smallest tried)"},
        {"A=4:B=4@1 A=4:B=2@2 A=2:B=4@3", "ranges: A=4 (the largest tried), B=4 (the largest"},
        {"A=64@1 A=128@1.2 A=8@2", NULL},
        {"A=128@1 A=64@1.01 A=8@2", NULL}, /* it has levelled off */
        {"A=128@1 A=64@1.03 A=8@1.04", NULL},
        {"A=8@1 A=4@1.08", NULL},
        {"A=1@1 A=0@2", NULL},
        {"A=4@1 A=0@2", NULL},
        {"A=1@1 A=2@2 A=4@3", NULL},
        {"A=0@1 A=2@2 A=4@3", NULL},
        {"A=c@1 A=b@2 A=a@3", NULL},
        {"A=2@1 A=4@2 A=auto@3", NULL},
    };
    for (size_t i = 0; i < COUNT(known); i++) {
        const char *text = summary_of(known[i][0]);
        if (known[i][1])
            HAS(text, known[i][1]);
        else
            LACKS(text, "edge");
    }
}

TEST(a_value_beyond_that_declined_is_no_edge) {
    add_timed("v", "A=8@1 A=4@2 A=2@3", 0);
    add("v", "A=16", "declined", "it is too large");
    const char *text = summary();
    LACKS(text, "edge");
}

TEST(a_duplicate_has_the_time_of_its_original) {
    add_timed("v", "A=4:B=2@1 A=2:B=2@2", 0);
    add("v", "A=4:B=4", "skipped", "its code and launches are those of v:A=4:B=2")->cause =
        CAUSE_DUPLICATE;
    add("v", "A=2:B=4", "skipped", "its code and launches are those of v:A=2:B=2")->cause =
        CAUSE_DUPLICATE;
    add("v", "A=2:B=8", "skipped", "its code and launches are those of gone:C=x")->cause =
        CAUSE_DUPLICATE;
    const char *text = summary();
    HAS(text, "most in v: A 2.00x (");
    HAS(text,
        "  skipped  v (3), such as v:A=4:B=4: its code and launches are those of v:A=4:B=2\n");

    /* Were it untimed, no other A would stand against the best. */
    add_timed("v", "A=8@1 A=2@3", 0);
    add("v", "A=4", "skipped", "its code and launches are those of v:A=8")->cause = CAUSE_DUPLICATE;
    text = summary();
    LACKS(text, "edge");
}

TEST(reasons_that_differ_in_their_figures_share_a_line) {
    add("v", "A=1", "wrong", "y[0, 12] is -1.5e-07, and should be 2+3i after 980 us");
    add("w", "", "wrong", "y[3, 4] is nan, and should be 0.5 after 1.20 ms");
    add("v", "A=2", "wrong", "y[9, 9] is -inf, and should be 1,000 after 2 s");
    add("v", "A=3", "failed", "y[3, 4] is nan, and should be 0.5 after 1.20 ms");
    add("v", "A=4", "declined", "it is for f32");
    add("v", "A=5", "declined", "it is for f64");
    add("v", "A=6", "declined", "it is for f64");
    add("v", "A=7", "failed", "/tmp/ab12cd34ef56ab12.c:3: no");
    add("v", "A=8", "failed", "/tmp/0012cd34ef56abff.c:14: no");
    const char *text = summary();
    HAS(text, "no winner\n"
              "  wrong    v (2), w, such as v:A=1: y[0, 12] is -1.5e-07, and should be 2+3i after "
              "980 us\n"
              "  failed   v:A=3: y[3, 4] is nan, and should be 0.5 after 1.20 ms\n"
              "  declined v:A=4: it is for f32\n"
              "  declined v (2): it is for f64\n"
              "  failed   v (2), such as v:A=7: /tmp/ab12cd34ef56ab12.c:3: no\n\n");
}

TEST(a_sweep_of_a_config_explains_it) {
    write_scale("[variant waits]\nsource = waits.c\nparam.SPLIT = 2, 8, 32\nparam.OFF = 0, 1, 2\n"
                "call = scale(n, alpha, x, y, SPLIT, OFF)\n");
    write_file("waits.c",
               "#include <unistd.h>\n"
               "void scale(long n, double alpha, const float *x, float *y, int split, int off) {\n"
               "    usleep(128000 / split);\n"
               "    for (long i = 0; i < n; i++) y[i] = alpha * x[i] + off;\n}\n");
    HOST(0, OWN " || true");
    HAS(printed, "what matters most in waits: SPLIT ");
    HAS(printed, "waits is fastest at the edge of a range: SPLIT=32 (the largest tried)");
    HAS(printed, "wrong    waits (6), such as waits:");
    HOST(0, "gputune report --db own.db -o - | grep -c 'SPLIT=32 (the largest tried)'");
}

RUN_TESTS(CASE(it_names_the_three_that_matter_most),
          CASE(it_leaves_out_what_is_slight_or_within_the_noise),
          CASE(of_built_in_variants_only_the_fastest_is_explained),
          CASE(an_edge_is_named_only_where_widening_may_help),
          CASE(a_value_beyond_that_declined_is_no_edge),
          CASE(a_duplicate_has_the_time_of_its_original),
          CASE(reasons_that_differ_in_their_figures_share_a_line),
          CASE(a_sweep_of_a_config_explains_it))
