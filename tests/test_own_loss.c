/* fit, with a loss in a file. */
#include "tests/support/fixture.h"
#include "tests/support/shell.h"
#include "variants/fit/fit.h"

#include <gputune/random.h>

#define EXAMPLES "$TEST_ROOT/docs/examples/losses"
#define FREE(name) "PARAMETER(" name ", -INFINITY, INFINITY, 0);\n"
#define NORMAL                                                                                     \
    "LIKELIHOOD;\n" FREE(                                                                          \
        "m") "PARAMETER(s, 0, INFINITY, 1);\n"                                                     \
             "real row_loss(parameters p, double y) {\n"                                           \
             "    return y < 1e9 ? log(p.s) + 0.5 * pow((y - p.m) / p.s, 2) : NAN;\n"              \
             "}\n"

static double *numbers_of(const fixture *b, int64_t fit) {
    const gt_operand *out = &b->inputs.answer[FIT_FITS];
    return (double *)out->data[GT_VALUES] + fit * out->shape[2];
}

static int32_t *status_of(const fixture *b, int64_t fit) {
    return (int32_t *)b->inputs.answer[FIT_INFO].data[GT_VALUES] + fit * FIT_INTEGERS;
}

/* Three windows of 20 rows, each 7 - 3 and 7 + 3 by turns, in that unit. */
static void write_steps(double unit, double in_the_second, int rows_changed) {
    FILE *file = fopen("steps.csv", "we");
    fputs("y\n", file);
    for (int t = 0; t < 60; t++)
        fprintf(file, "%.17g\n",
                t >= 20 && t < 20 + rows_changed ? in_the_second : unit * (t % 2 ? 4 : 10));
    assert_int_equal(fclose(file), 0);
}

static double unit_now;
static int second_status;

static void must_be_seven_and_three(const fixture *b, const char *candidate, gt_status status,
                                    const gt_verdict *verdict) {
    const double right[] = {7, 3, 3 / sqrt(20), 3 / sqrt(40)};
    must_pass(b, candidate, status, verdict);
    for (int fit = 0; fit < 3; fit++) {
        const int expected = fit == 1 ? second_status : FIT_OK;
        assert_int_equal(*status_of(b, fit), expected);
        for (int i = 0; i < 4; i++)
            REQUIRE(expected == FIT_OK ? fabs(numbers_of(b, fit)[i] / unit_now - right[i]) < 1e-4
                                       : isnan(numbers_of(b, fit)[i]),
                    "%s: number %d of fit %d is %g", candidate, i, fit, numbers_of(b, fit)[i]);
    }
}

static void fit_steps(bool on_gpu, double unit, int status) {
    unit_now = unit, second_status = status;
    assert_int_equal(try_each(open_fixture("fit series=steps.csv loss=%s window=20 step=20 data=%s",
                                           write_file("normal.h", NORMAL), HOME),
                              "*", must_be_seven_and_three),
                     on_gpu ? 6 : 2);
}

ON_BOTH(the_datas_unit_does_not_matter) {
    static const double units[] = {1, 1e-6, 1e6};
    for (size_t i = 0; i < COUNT(units); i++) {
        write_steps(units[i], 0, 0);
        fit_steps(on_gpu, units[i], FIT_OK);
    }
}

ON_BOTH(a_window_with_no_answer_spoils_no_other) {
    write_steps(1, 0, 20);
    fit_steps(on_gpu, 1, FIT_NO_OPTIMUM);
    write_steps(1, 1e10, 1);
    fit_steps(on_gpu, 1, FIT_UNDEFINED);
    EITHER(0, "gputune run fit series=steps.csv loss=normal.h window=20 step=20 -o fits.csv");
    HAS(complained, "of the 3 fits, the loss is in 1 NaN");
    HAS(complained, "series 1 from row 20");
    HAS(read_file("fits.csv"), "column,start,m,s,m_se,s_se,loss,status\ny,0,");
    HAS(read_file("fits.csv"), ",ok\ny,20,,,,,,undefined\ny,40,");
}

static void must_be_a_median_with_no_error(const fixture *b, const char *candidate,
                                           gt_status status, const gt_verdict *verdict) {
    must_pass(b, candidate, status, verdict);
    const double *y = b->inputs.answer->data[GT_VALUES], *found = numbers_of(b, 0);
    int below = 0, near = 0;
    for (int t = 0; t < 101; t++)
        below += y[t] < found[0] - 1e-7, near += fabs(y[t] - found[0]) <= 1e-7;
    assert_true(below == 50 && near == 1 && isnan(found[3]));
    /* The second is pushed against its bound, and the third has no room. */
    assert_true(found[1] == 2 && found[2] == 5 && *status_of(b, 0) == FIT_BOUNDARY);
}

TEST(a_kink_and_a_bound_are_found) {
    write_file("median.h", FREE("m") "PARAMETER(low, 2, 9, 3);\nPARAMETER(fixed, 5, 5, 0);\n"
                                     "real row_loss(parameters p, double y) {\n"
                                     "    return fabs(y - p.m) + p.low * p.fixed / 100;\n}\n");
    assert_int_equal(try_each(open_fixture("fit loss=median.h rows=101 columns=1 data=host"), "*",
                              must_be_a_median_with_no_error),
                     2);
}

/* The first start leads to the poorer optimum. */
TEST(the_best_of_several_starts_is_kept) {
    write_file("wells.h", "PARAMETER(x, -INFINITY, INFINITY, 2, -3);\n"
                          "real window_loss(parameters p, window w) {\n"
                          "    return pow(p.x * p.x - 1, 2) + (p.x > 0);\n}\n");
    HOST(0, "gputune run fit loss=wells.h rows=10 columns=1 -o fits.csv && "
            "awk -F, 'NR == 2 { printf \"%%.6f [%%s]\", $3, $4 }' fits.csv");
    HAS(printed, "-1.000000 []");
    HAS(printed, "There are no standard errors: they need LIKELIHOOD");
}

static void spoil(const fixture *b, const char *candidate, gt_status status,
                  const gt_verdict *verdict) {
    enum { M, S, M_SE, S_SE, LOSS, NUMBERS };
    must_pass(b, candidate, status, verdict);
    double *p = numbers_of(b, 1), kept[NUMBERS];
    memcpy(kept, p, sizeof kept);
    /* With m moved by 0.02, the true loss rises by 20 * 0.02^2 / 18. */
    static const struct {
        double added[NUMBERS];
        int status;
        const char *words;
    } faults[] = {
        {{[LOSS] = 1e-3}, FIT_OK, "series 1 from row 20: it misstates its loss"},
        {{[M] = 0.02, [LOSS] = 0.008 / 18}, FIT_OK, "stopped early"},
        {{[S] = -4}, FIT_OK, "outside the bounds"},
        {{[S_SE] = 0.02}, FIT_OK, "misstates a standard error"},
        {{[M_SE] = NAN}, FIT_OK, "misstates a standard error"},
        {{0}, FIT_BOUNDARY, "says that it is on the boundary"},
        {{0}, FIT_FLAT, "flagged as flat, and is not"},
        {{0}, FIT_AT_AN_EDGE, "flagged as at an edge, and is not"},
        {{0}, FIT_CONSTANT, "has no status"},
        {{0}, FIT_UNDEFINED, "has no answer, and gives numbers"},
        {{NAN, NAN, NAN, NAN, NAN}, FIT_UNDEFINED, "flagged as undefined, and is not"},
        {{NAN, NAN, NAN, NAN, NAN}, FIT_NO_OPTIMUM, "where Newton's method does"},
    };
    for (size_t i = 0; i < COUNT(faults); i++) {
        for (int k = 0; k < NUMBERS; k++) p[k] = kept[k] + faults[i].added[k];
        *status_of(b, 1) = faults[i].status;
        REFUSED(inputs_check(&b->inputs, 0, &(gt_verdict){0}, &why),
                faults[i].status == FIT_NO_OPTIMUM ? GT_FAILED : GT_WRONG, faults[i].words);
    }
}

TEST(a_wrong_fit_does_not_pass) {
    write_steps(1, 0, 0);
    assert_int_equal(
        try_each(open_fixture("fit series=steps.csv loss=%s window=20 step=20 data=host",
                              write_file("normal.h", NORMAL)),
                 "own-openmp:optimiser=newton", spoil),
        1);
}

#define ROW "real row_loss(parameters p, double y) {\n"

TEST(a_files_mistakes_are_named) {
    static const char *const files[][2] = {
        {FREE("m") ROW "return y - p.n; }", "my loss.h:3:"},
        {FREE("m") ROW "double e = y - p.m;\nreturn e * e; }", "my loss.h:3:"},
        {FREE("m") ROW "return p.m;", "may lack a last brace"},
        {FREE("m") "double absent(double);\n" ROW "return absent(y); }", "undefined reference"},
        {FREE("m") ROW "if (y > 0) return y;\n}", "my loss.h:4:"},
        {FREE("m") "real row_loss(parameters p, int y) { return y; }", "must be a double"},
        {"PARAMETER(m, 0, 1);", "give the start of m after its bounds"},
        {FREE("m") "POSITIVE(p.m < 1);\n" ROW "return y; }", "write POSITIVE(b - a)"},
        {FREE("m") "POSITIVE(p.m);\n" ROW "return y; }", "a constraint is broken"},
        {FREE("m") FREE("m"), "my loss.h:2:"},
        {FREE("m") "real loss(parameters p, double y) { return y; }", "neither row_loss nor"},
        {ROW "return y; }", "the loss has no PARAMETER"},
        {FREE("m") "STATE(h, 1);\n" ROW "return y; }", "put state *s before y"},
        {FREE("m") "COLUMNS(9);\n" ROW "return y; }", "y is a row"},
        {FREE("m") ROW "return y; }\nreal window_loss(parameters p) { return 0; }",
         "write real window_loss"},
        {FREE("m") ROW "static double h; h = 0.9 * h + y; return pow(h - p.m, 2); }",
         "with STATE("},
        {FREE("loss") ROW "return y; }", "a column named loss already"},
        {"PARAMETER(m, 1, 0, 0);\n" ROW "return y; }", "the bounds of m, 1 and 0"},
        {FREE("m") "COLUMNS(4);\nreal row_loss(parameters p, row y) { return y[0]; }",
         "COLUMNS(4), and the series has 9"},
        {FREE("m") "ALL_COLUMNS;\nreal row_loss(parameters p, row y) { return y[9]; }",
         "an index is out of range or a constraint is broken. In the first they are m=0"},
    };
    for (size_t i = 0; i < COUNT(files); i++) {
        write_file("my loss.h", files[i][0]);
        HOST(2, "gputune run fit 'loss=my loss.h' rows=20 -o none.csv");
        HAS(complained, files[i][1]);
    }
    HOST(2, "gputune run fit loss=" EXAMPLES "/garch.h cross=market -o none.csv");
    HAS(complained, "cross=market is for the built-in loss");
    HOST(2, "gputune run fit loss=" EXAMPLES
            "/garch.h series=$TEST_ROOT/tests/faults/prices/clean.csv -o none.csv");
    HAS(complained, "looks like prices");
    HOST(2, "CXX=absent gputune run fit loss=" EXAMPLES "/garch.h -o none.csv");
    HAS(complained, "it needs the compiler absent");
    HOST(2, "gputune run fit window=9 -o none.csv");
    HAS(complained, "GARCH needs at least 10");
}

TEST(a_sorted_column_is_not_dropped_from_a_loss_that_sees_them_all) {
    write_file("line.h", FREE("m") "ALL_COLUMNS;\nreal row_loss(parameters p, row y) {\n"
                                   "static const double first = y.columns;\n"
                                   "return pow(y[0] - p.m * y[1], 2) + 0 * first; }");
    write_file("line.csv", "y,x,z\n-4,2,5\n-6,3,1\n-8,4,2\n-10,5,7\n");
    HOST(2, "gputune run fit loss=line.h series=line.csv -o line.npy");
    HAS(complained, "name those with columns=");
    HOST(0, "gputune run fit loss=line.h series=line.csv columns=y,x,z -o fits.csv && "
            "awk -F, 'NR == 2 { exit ($2 + 2) ^ 2 > 1e-12 }' fits.csv");
}

TEST(an_edit_to_an_included_file_makes_results_stale) {
    write_file("outer.h", "#include \"inner.h\"\n" FREE("m") ROW "return pow(y - p.m, POWER); }");
    for (int sweep = 0; sweep < 3; sweep++) {
        write_file("inner.h", sweep < 2 ? "#define POWER 2\n" : "#define POWER 4\n");
        HOST(0, "gputune sweep fit loss=outer.h rows=50 columns=2 --db own.db");
        HAS(complained, sweep == 1 ? "Measured 0 cases" : "Measured 1 case");
    }
    SELECTS("own-openmp", "own.db", "SELECT DISTINCT variant FROM results WHERE winner");
}

/* More parameters than a kernel takes, in an exact fit of the first column by the others. */
TEST(a_program_fits_a_wide_loss) {
    enum { WIDE = 12, ROWS = 40, NUMBERS = 2 * WIDE + 1 };
    FILE *file = fopen("wide.h", "we");
    fputs("ALL_COLUMNS;\n", file);
    for (int j = 1; j <= WIDE; j++) fprintf(file, FREE("b%d"), j);
    fputs("real row_loss(parameters p, row y) { return pow(y[0]", file);
    for (int j = 1; j <= WIDE; j++) fprintf(file, " - p.b%d * y[%d]", j, j);
    fputs(", 2); }\n", file);
    assert_int_equal(fclose(file), 0);
    double table[WIDE + 1][ROWS] = {{0}}, numbers[NUMBERS];
    int32_t info[FIT_INTEGERS];
    for (int j = 1; j <= WIDE; j++)
        for (int t = 0; t < ROWS; t++)
            table[0][t] += j * (table[j][t] = gt_random_normal((uint64_t)j, (uint64_t)t));

    gt_case *spec = NULL;
    gt_tuned *plan = NULL;
    gt_operand operands[] = {gt_dense(GT_F64, GT_HOST, 2, (int64_t[]){WIDE + 1, ROWS}, table),
                             gt_dense(GT_F64, GT_HOST, 3, (int64_t[]){1, 1, 5}, numbers),
                             gt_dense(GT_I32, GT_HOST, 3, (int64_t[]){1, 1, FIT_INTEGERS}, info)};
    OK(gt_case_parse(builtins(), "fit loss=wide.h window=all", &spec, &why));
    REFUSED(gt_tuned_create(builtins(), NULL, spec, operands, NULL, &plan, &why), GT_INVALID,
            "fits is (windows, 1, 25), not (1, 1, 5)");
    operands[FIT_FITS] = gt_dense(GT_F64, GT_HOST, 3, (int64_t[]){1, 1, NUMBERS}, numbers);
    OK(gt_tuned_create(builtins(), NULL, spec, operands, NULL, &plan, &why));
    OK(gt_tuned_run(plan, operands, &why));
    HAS(gt_tuned_name(plan), "own-openmp");
    for (int j = 0; j < WIDE; j++) NEAR(numbers[j], j + 1, 1e-10);
    assert_int_equal(info[FIT_STATUS], FIT_OK);
    OK(gt_tuned_destroy(plan, &why));
    gt_case_free(spec);
}

RUN_TESTS(CASE(a_sorted_column_is_not_dropped_from_a_loss_that_sees_them_all),
          BOTH(the_datas_unit_does_not_matter), BOTH(a_window_with_no_answer_spoils_no_other),
          CASE(a_kink_and_a_bound_are_found), CASE(the_best_of_several_starts_is_kept),
          CASE(a_wrong_fit_does_not_pass), CASE(a_files_mistakes_are_named),
          CASE(an_edit_to_an_included_file_makes_results_stale), CASE(a_program_fits_a_wide_loss))
