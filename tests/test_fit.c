#include "kernels/fit/divided.h"
#include "tests/support/fixture.h"
#include "tests/support/shell.h"
#include "variants/fit/fit.h"

static double *numbers_of(const fixture *b, int64_t fit) {
    return (double *)b->inputs.answer[FIT_FITS].data[GT_VALUES] + fit * FIT_NUMBERS;
}

static int32_t *status_of(const fixture *b, int64_t fit) {
    return (int32_t *)b->inputs.answer[FIT_INFO].data[GT_VALUES] + fit * FIT_INTEGERS;
}

TEST(the_derivatives_match_differences) {
    const window w = window_open(
        (Alone){0},
        open_fixture("fit rows=300 columns=1 data=host")->inputs.answer->data[GT_VALUES], NULL,
        300);
    const question at = {{0.1, 0.2, 0.15, 0.7}, WANT_HESSIAN};
    const evaluation exact = loss_answer((Alone){0}, &w, &at);
    for (int i = 0; i < LOSS_PARAMETERS; i++) {
        question low = at, high = at;
        low.x[i] -= 1e-6, high.x[i] += 1e-6;
        low.wants = high.wants = WANT_GRADIENT;
        const evaluation below = loss_answer((Alone){0}, &w, &low),
                         above = loss_answer((Alone){0}, &w, &high);
        NEAR(exact.gradient[i], (above.value - below.value) / 2e-6, 1e-5);
        for (int j = 0; j < LOSS_PARAMETERS; j++)
            NEAR(exact.hessian[pair_of(i, j)], (above.gradient[j] - below.gradient[j]) / 2e-6,
                 1e-4);
    }
}

static const double published[] = {-0.00619041, 0.0107613, 0.153134, 0.805974};

static void must_be_the_benchmark(const fixture *b, const char *candidate, gt_status status,
                                  const gt_verdict *verdict) {
    must_pass(b, candidate, status, verdict);
    NEAR(numbers_of(b, 0)[LOSS_PARAMETERS], -1106.607881, 2e-6);
    for (int i = 0; i < LOSS_PARAMETERS && strstr(candidate, "newton"); i++)
        NEAR(numbers_of(b, 0)[i] / published[i], 1, 2e-5);
}

ON_BOTH(the_published_benchmark_is_met) {
    assert_int_equal(
        try_each(open_fixture("fit series=%s data=%s", need_data("series/dem2gbp.csv"), HOME), "*",
                 must_be_the_benchmark),
        on_gpu ? 24 : 4);
    EITHER(0, "gputune run fit series=%s window=all -o fits.csv", need_data("series/dem2gbp.csv"));
    HAS(printed, on_gpu ? "scan:optimiser=newton" : "openmp:optimiser=newton");
    HAS(read_file("fits.csv"),
        "column,start,mu,omega,alpha,beta,loglik,status\nDEM2GBP,0,-0.0061904");
}

static double best_of_all[12];

static void must_agree(const fixture *b, const char *candidate, gt_status status,
                       const gt_verdict *verdict) {
    must_pass(b, candidate, status, verdict);
    for (size_t fit = 0; fit < COUNT(best_of_all); fit++) {
        if (best_of_all[fit] == 0) best_of_all[fit] = numbers_of(b, (int64_t)fit)[LOSS_PARAMETERS];
        NEAR(numbers_of(b, (int64_t)fit)[LOSS_PARAMETERS], best_of_all[fit], 1e-6);
    }
}

/* A residual's mean is zero to rounding, which starves a simplex that is scaled by its start. */
ON_BOTH(every_optimiser_finds_the_same_optima_of_residuals) {
    memset(best_of_all, 0, sizeof best_of_all);
    assert_int_equal(
        try_each(
            open_fixture("fit rows=1300 columns=4 window=1001 step=100 cross=market data=%s", HOME),
            "*", must_agree),
        on_gpu ? 24 : 4);
}

static void must_be_near_the_truth(const fixture *b, const char *candidate, gt_status status,
                                   const gt_verdict *verdict) {
    static const double truth[] = {0, 0.05, 0.1, 0.85};
    must_pass(b, candidate, status, verdict);
    for (int i = 0; i < LOSS_PARAMETERS; i++) NEAR(numbers_of(b, 0)[i], truth[i], 0.012);
}

TEST(the_simulation_has_the_stated_coefficients) {
    assert_int_equal(try_each(open_fixture("fit rows=100000 columns=1 window=all data=host"),
                              "openmp:optimiser=newton", must_be_near_the_truth),
                     1);
}

/* The columns are a series, a constant, the series as fractions, and the series far from zero. */
static const char *write_units(void) {
    const double *y =
        open_fixture("fit rows=600 columns=1 data=host")->inputs.answer->data[GT_VALUES];
    FILE *file = fopen("units.csv", "we");
    fputs("percent,\"flat, so\",fraction,=shifted\n", file);
    for (int t = 0; t < 600; t++)
        fprintf(file, "%.17g,0.1,%.17g,%.17g\n", y[t], y[t] / 100, 1e3 * y[t] + 1e7);
    assert_int_equal(fclose(file), 0);
    return "units.csv";
}

static void must_ignore_the_unit(const fixture *b, const char *candidate, gt_status status,
                                 const gt_verdict *verdict) {
    must_pass(b, candidate, status, verdict);
    assert_int_equal(*status_of(b, 1), FIT_CONSTANT);
    for (int fit = 2; fit < 4; fit++)
        for (int i = ALPHA; i <= BETA; i++)
            NEAR(numbers_of(b, fit)[i], numbers_of(b, 0)[i],
                 strstr(candidate, "newton") ? 1e-9 : 2e-5);
    NEAR(numbers_of(b, 2)[OMEGA] * 1e4 / numbers_of(b, 0)[OMEGA], 1, 1e-3);
}

ON_BOTH(the_unit_does_not_matter_and_a_constant_spoils_nothing) {
    const char *path = write_units();
    assert_true(try_each(open_fixture("fit series=%s data=%s", path, HOME), "*",
                         must_ignore_the_unit) >= 4);
    assert_true(
        try_each(open_fixture("fit series=%s cross=market columns=c1,c2 data=%s", path, HOME),
                 "*:optimiser=newton", must_pass) >= 1);
}

static void must_find_the_best(const fixture *b, const char *candidate, gt_status status,
                               const gt_verdict *verdict) {
    must_pass(b, candidate, status, verdict);
    NEAR(gt_metrics_get(&verdict->metrics, "poorer"), 0, 0);
}

static void must_have_tried_other_starts(const fixture *b, const char *candidate, gt_status status,
                                         const gt_verdict *verdict) {
    must_find_the_best(b, candidate, status, verdict);
    int long_searches = 0;
    for (int64_t fit = 0; fit < b->inputs.answer[FIT_INFO].shape[1]; fit++)
        long_searches += status_of(b, fit)[FIT_EVALUATIONS] > 40;
    assert_true(long_searches > 0);
}

static void must_count_the_hard_fits(const fixture *b, const char *candidate, gt_status status,
                                     const gt_verdict *verdict) {
    must_find_the_best(b, candidate, status, verdict);
    const double fits_made = (double)b->inputs.answer[FIT_FITS].shape[0] * 5;
    NEAR(gt_metrics_get(&verdict->metrics, "boundary") / fits_made, 0.15, 0.1);
}

/* From the likeliest start alone, 7 of these 270 fits end at a poorer optimum inside the bounds. */
ON_BOTH(a_short_window_gets_the_best_of_its_optima) {
    fixture *b = open_fixture("fit window=250 windows=30 step=50 data=%s", HOME);
    assert_int_equal(try_each(b, on_gpu ? "scan:optimiser=newton" : "openmp:optimiser=newton",
                              must_find_the_best),
                     on_gpu ? 2 : 1);
}

/* As the kernel does it, but with the later runs in reverse. False if the first run is enough. */
static bool search_divided(optimiser method, const window *w, search *s) {
    divided_search d;
    search_start(s, method, w);
    s->pause_after = 1;
    search_answer_all((Alone){0}, s, w);
    if (!search_is_paused(s)) return false;
    divided_open(&d, 0, s);
    for (int run = LATER_RUNS - 1; run >= 0; run--) {
        search_start(s, method, w);
        divided_take(&d, run, s);
        search_answer_all((Alone){0}, s, w);
        divided_post(&d, s);
    }
    search_start(s, method, w);
    divided_join(&d, s);
    search_answer_all((Alone){0}, s, w);
    return true;
}

TEST(a_divided_search_gives_the_answer_of_a_whole_one) {
    const fixture *b = open_fixture("fit rows=1500 columns=1 data=host");
    const double *series = b->inputs.answer[FIT_SERIES].data[GT_VALUES];
    int tried = 0, divided = 0;
    for (int length = 12; length <= 1500; length *= 5)
        for (optimiser method = NEWTON; method <= NELDER_MEAD; method++, tried++) {
            const window w = window_open((Alone){0}, series, NULL, length);
            double whole[FIT_NUMBERS], joined[FIT_NUMBERS];
            int32_t whole_info[FIT_INTEGERS], joined_info[FIT_INTEGERS];
            search s;
            search_through((Alone){0}, method, &w, whole, whole_info);
            divided += search_divided(method, &w, &s);
            search_report(&s, &w, joined, joined_info);
            for (int i = 0; i < FIT_NUMBERS; i++) NEAR(joined[i], whole[i], 0);
            assert_memory_equal(joined_info, whole_info, sizeof whole_info);
        }
    assert_true(divided > 0 && divided < tried);
}

/* Only the last 32,768 fits leave their other starts to the second pass. With long windows, that
 * pass has blocks even if the first has warps. */
TEST(the_second_pass_finishes_what_the_first_leaves) {
    need_gpu();
    assert_int_equal(try_each(open_fixture("fit columns=3 rows=11100 window=20 windows=11000"),
                              "scan:optimiser=newton", must_pass),
                     2);
    assert_int_equal(try_each(open_fixture("fit columns=60 rows=1200"), "scan:optimiser=newton",
                              must_have_tried_other_starts),
                     2);
}

ON_BOTH(short_windows_of_exchange_rates_pass_and_are_counted) {
    fixture *b =
        open_fixture("fit series=%s columns=dm,bp,cd,dy,sf returns=log window=250 step=40 data=%s",
                     need_data("series/usd_fx_1980_1987.csv"), HOME);
    assert_int_equal(try_each(b, on_gpu ? "scan" : "openmp", must_count_the_hard_fits),
                     on_gpu ? 8 : 4);
}

static void spoil(const fixture *b, const char *candidate, gt_status status,
                  const gt_verdict *verdict) {
    must_pass(b, candidate, status, verdict);
    double *p = numbers_of(b, 2), kept[FIT_NUMBERS];
    memcpy(kept, p, sizeof kept);
    p[LOSS_PARAMETERS] += 1e-3;
    REFUSED(inputs_check(&b->inputs, 0, &(gt_verdict){0}, &why), GT_WRONG,
            "series 3 from row 0: it misstates");
    p[ALPHA] = 1 - p[BETA];
    REFUSED(inputs_check(&b->inputs, 0, &(gt_verdict){0}, &why), GT_WRONG, "outside the bounds");

    /* Along the narrow valley, where no single parameter gains much. The value stated is true. */
    const window w =
        window_open((Alone){0}, (double *)b->inputs.answer->data[GT_VALUES] + 3000, NULL, 1500);
    const double beta = kept[BETA] + 1e-3, variance = w.deviation * w.deviation;
    const question near = {{(kept[MU] - w.mean) / w.deviation, kept[OMEGA] / variance - 9e-4,
                            kept[ALPHA], beta / (MOST_PERSISTENCE - kept[ALPHA])},
                           WANT_VALUE};
    loss_report(&w, near.x, loss_answer((Alone){0}, &w, &near).value, p);
    gt_verdict found;
    REFUSED(inputs_check(&b->inputs, 0, &found, &why), GT_WRONG, "stopped early");
    NEAR(found.error, kept[LOSS_PARAMETERS] - p[LOSS_PARAMETERS], 1e-6);
    assert_true(found.error < 1e-2);

    memcpy(p, kept, sizeof kept);
    *status_of(b, 2) = FIT_BOUNDARY;
    REFUSED(inputs_check(&b->inputs, 0, &found, &why), GT_WRONG, "says that it is on the boundary");
    *status_of(b, 2) = FIT_CONSTANT;
    REFUSED(inputs_check(&b->inputs, 0, &found, &why), GT_WRONG, "flagged as constant");
}

TEST(stopping_early_does_not_pass) {
    assert_int_equal(try_each(open_fixture("fit rows=1500 columns=3 data=host"),
                              "openmp:optimiser=newton", spoil),
                     1);
}

TEST(run_names_its_columns_and_writes_a_row_for_each_fit) {
    HOST(0, "gputune run fit series=%s window=500 step=100 -o fits.csv", write_units());
    HAS(printed, "Columns used: percent, flat, so, fraction, =shifted.");
    const char *text = read_file("fits.csv");
    HAS(text, "\n\"flat, so\",0,,,,,,constant\n\"flat, so\",100,,,,,,constant\nfraction,0,");
    HAS(text, "\n'=shifted,100,");
    HOST(0, "gputune run fit series=units.csv 'columns=fraction, \"flat, so\"' -o fits.csv");
    HAS(printed, "Columns used: fraction, flat, so. Left out: percent (not asked for), =shifted "
                 "(not asked for).");
    HOST(0, "gputune sweep fit columns=1,2..3 window=all,100 --dry-run");
    HAS(printed, "6 cases");
}

TEST(bad_cases_get_their_cause) {
    static const char *const cases[][2] = {
        {"series=units.csv columns=percnt", "did you mean 'percent'"},
        {"series=units.csv columns=percent,c1", "twice"},
        {"series=units.csv returns=log", "column percent: -"},
        {"series=units.csv window=601", "longer than the 600 rows"},
        {"series=units.csv window=500 windows=102", "hold only 101"},
        {"series=units.csv columns=c1 cross=market", "two columns or more"},
        {"series=units.csv skip=595", "it gives 5 rows"},
        {"columns=dm", "a simulation takes a count"},
        {"window=some", "or all"},
    };
    write_units();
    for (size_t i = 0; i < COUNT(cases); i++) {
        HOST(2, "gputune run fit %s -o none.csv", cases[i][0]);
        HAS(complained, cases[i][1]);
    }
}

TEST(the_exchange_rates_missing_value_and_prices_are_named) {
    const char *path = need_data("series/usd_fx_1980_1987.csv");
    HOST(2, "gputune run fit series=%s -o fits.csv", path);
    HAS(complained, "row 2, column ddm: the value is missing");
    HOST(2, "gputune run fit series=%s skip=1 -o fits.csv", path);
    HAS(complained, "column dm looks like prices");
    HOST(0, "gputune run fit series=%s skip=1 columns=ddm -o fits.csv", path);
    HOST(0, "gputune run fit series=%s skip=1 returns=unchecked -o fits.csv", path);
    HAS(printed, "used: dm, ddm, bp, cd, dy, sf. Left out: rownames (a row index), date (dates), "
                 "day (text).");
}

#define FIT_PRICES "gputune run fit -o fits.csv series=$TEST_ROOT/tests/faults/prices/"

static void must_have_fit(const char *name, double mu, double omega) {
    char start[64], *end = NULL;
    snprintf(start, sizeof start, "\n%s,0,", name);
    const char *text = read_file("fits.csv");
    HAS(text, start);
    const double found_mu = strtod(strstr(text, start) + strlen(start), &end),
                 found_omega = strtod(end + 1, NULL);
    NEAR(found_mu, mu, 1e-6);
    NEAR(found_omega, omega, 1e-6);
}

TEST(the_same_prices_give_the_same_fits_however_they_are_saved) {
    static const char *const files[][4] = {
        {"clean.csv", "AAA", "BBB", "The data is on lines 2 to 301"},
        {"newest_first.csv", "AAA", "BBB", "reversed by column Date"},
        {"newest_first_words.csv", "AAA", "BBB", "reversed by column Date"},
        {"holidays.csv", "AAA", "BBB", "Left out 1 date with no values, from line 42"},
        {"spaces.csv", "AAA", "BBB", "Columns used: AAA, BBB."},
        {"last_date_in_words.csv", "AAA", "BBB", "lines 2 to 301"},
        {"total_row.csv footer=1", "AAA", "BBB", "Left out the notes from line 302"},
        {"numeric_header.csv header=1", "7203", "6758", "lines 2 to 301"},
        {"thousands.csv", "AAA", "BBB", "Columns used: AAA, BBB."},
        {"two_headers.csv", "Close:AAA", "Close:BBB", "Close:AAA, Close:BBB, Open:AAA, Open:BBB."},
        {"clean.csv delimiter=comma decimal=point dates=ymd header=1 footer=0", "AAA", "BBB",
         "lines 2 to 301"},
        {"spaces.csv delimiter=space", "AAA", "BBB", "lines 2 to 301"},
    };
    for (size_t i = 0; i < COUNT(files); i++) {
        HOST(0, FIT_PRICES "%s returns=log window=all", files[i][0]);
        HAS(printed, files[i][3]);
        must_have_fit(files[i][1], -0.0180365, 0.0984149);
        must_have_fit(files[i][2], 0.0801340, 0.107477);
    }
    HOST(0, FIT_PRICES "long.csv where=Ticker:AAA returns=log");
    HAS(printed, "Used the 300 rows with Ticker:AAA.");
    must_have_fit("Close", -0.0180365, 0.0984149);
    HOST(0, FIT_PRICES "long.csv where=Ticker:BBB returns=log");
    must_have_fit("Close", 0.0801340, 0.107477);
}

TEST(prices_that_cannot_be_fitted_as_asked_get_the_cause_and_the_setting) {
    static const char *const files[][3] = {
        {"clean.csv", "column AAA looks like prices", "returns=log"},
        {"clean.csv returns=given", "column AAA looks like prices", "returns=log"},
        {"thousands.csv", "'4,184' may have a decimal mark or a thousands separator",
         "returns=log"},
        {"thousands.csv decimal=point", "looks like prices", "returns=log"},
        {"numeric_header.csv returns=log", "'7203,6758' may be one number or two", "header=1"},
        {"numeric_header.csv returns=log delimiter=comma", "row 1 may hold names or values",
         "header=1"},
        {"long.csv returns=log", "long table", "where=Ticker:AAA"},
        {"total_row.csv returns=log", "row 302 holds numbers", "footer=1"},
        {"utf16.csv returns=log", "UTF-16", "UTF-8"},
    };
    for (size_t i = 0; i < COUNT(files); i++) {
        HOST(2, FIT_PRICES "%s", files[i][0]);
        HAS(complained, files[i][1]);
        HAS(complained, files[i][2]);
    }
}

typedef struct process {
    double start, drift, deviation, memory;
    bool is_price;
} process;

/* Opens a file of a process's values, and gives the status. A price compounds its returns. */
static gt_status describe_process(const process *p, int rows, uint64_t seed) {
    FILE *file = fopen("process.csv", "we");
    assert_non_null(file);
    fputs("x\n", file);
    double price = p->start, shock = 0;
    for (int t = 0; t < rows; t++) {
        shock = p->memory * shock + p->deviation * gt_random_normal(seed, (uint64_t)t);
        price *= exp(p->drift + shock);
        fprintf(file, "%.10g\n", p->is_price ? price : p->drift + shock);
    }
    assert_int_equal(fclose(file), 0);
    gt_case *spec = NULL;
    OK(gt_case_parse(builtins(), "fit series=process.csv", &spec, &why));
    gt_problem problem = {.spec = spec};
    const gt_status status = gt_case_op(spec)->describe(&problem, &why);
    gt_case_op(spec)->release(&problem);
    gt_case_free(spec);
    return status;
}

TEST(prices_are_refused_and_returns_are_not_in_any_unit_and_with_any_drift) {
    need_libcsv();
    static const process processes[] = {
        {.deviation = 0.01},
        {.drift = 0.05, .deviation = 1},
        {.drift = -3, .deviation = 1},
        {.drift = 8, .deviation = 1},
        {.drift = 1.0003, .deviation = 0.01},
        {.drift = 1e-4, .deviation = 1e-5, .memory = 0.3},
        {.deviation = 1, .memory = 0.95},
        {4000, 0, 0.01, 0, true},
        {0.004, 0, 0.005, 0, true},
        {1, 0, 1e-4, 0, true},
        {10, 0.003, 0.05, 0, true},
        {100, -0.001, 0.02, 0, true},
    };
    for (const process *p = processes; p < processes + COUNT(processes); p++) {
        for (int seed = 0; seed < 12; seed++) {
            const gt_status status = describe_process(p, 100 << (seed % 6), (uint64_t)seed);
            REQUIRE(status == (p->is_price ? GT_INVALID : GT_OK), "process %td, seed %d: %s",
                    p - processes, seed, status ? why.message : "accepted");
            if (p->is_price) HAS(why.message, "returns=log");
        }
    }
}

RUN_TESTS(CASE(the_derivatives_match_differences), BOTH(the_published_benchmark_is_met),
          BOTH(every_optimiser_finds_the_same_optima_of_residuals),
          CASE(the_simulation_has_the_stated_coefficients),
          BOTH(the_unit_does_not_matter_and_a_constant_spoils_nothing),
          BOTH(a_short_window_gets_the_best_of_its_optima),
          CASE(a_divided_search_gives_the_answer_of_a_whole_one),
          CASE(the_second_pass_finishes_what_the_first_leaves),
          BOTH(short_windows_of_exchange_rates_pass_and_are_counted),
          CASE(stopping_early_does_not_pass),
          CASE(run_names_its_columns_and_writes_a_row_for_each_fit),
          CASE(bad_cases_get_their_cause),
          CASE(the_exchange_rates_missing_value_and_prices_are_named),
          CASE(the_same_prices_give_the_same_fits_however_they_are_saved),
          CASE(prices_that_cannot_be_fitted_as_asked_get_the_cause_and_the_setting),
          CASE(prices_are_refused_and_returns_are_not_in_any_unit_and_with_any_drift))
