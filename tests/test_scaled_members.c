/* inverse and chain flag a member for being singular, and never for the units that it is in. */
#include "tests/support/fixture.h"
#include "tests/support/npy.h"
#include "tests/support/shell.h"
#include "variants/common/complex_fp64.h"

enum { MEMBERS = 6, LARGEST = 40 };

static const char *const dtypes[] = {"f32", "f64", "c64", "c128"};

static const gt_operand *answer_of(const fixture *b) {
    return &b->inputs.answer[b->inputs.count - 2];
}

static const int32_t *statuses_of(const fixture *b) { return answer_of(b)[1].data[GT_VALUES]; }

static void must_invert_the_units(const fixture *b, const char *candidate, gt_status status,
                                  const gt_verdict *verdict) {
    double expected[3][4][4];
    must_pass(b, candidate, status, verdict);
    read_tail(fault_file("units_inverse.npy"), expected, sizeof expected);
    for (int at = 0; at < 48; at++) {
        const double wanted = expected[at / 16][at / 4 % 4][at % 4];
        assert_int_equal(statuses_of(b)[at / 16], 0);
        NEAR(creal(fp64_at(answer_of(b), at)), wanted, 1e-7 * fabs(wanted));
    }
}

ON_BOTH(a_translation_and_a_covariance_in_mixed_units_are_inverted) {
    assert_true(try_each(open_fixture("inverse a=%s data=%s", fault_file("units.npy"), HOME), "*",
                         must_invert_the_units) >= (on_gpu ? 6 : 1));
}

/* The same members are run twice: as they are, and then scaled by powers of two, which is exact. */
static struct {
    int n;
    double scales[3][LARGEST], tolerance;
    complex_fp64 plain[MEMBERS * LARGEST * LARGEST];
} run;

static void note_plain_answer(const fixture *b, const char *candidate, gt_status status,
                              const gt_verdict *verdict) {
    must_pass(b, candidate, status, verdict);
    for (int64_t at = 0; at < MEMBERS * answer_of(b)->strides[0]; at++)
        run.plain[at] = fp64_at(answer_of(b), at);
}

static void must_scale_alike(const fixture *b, const char *candidate, gt_status status,
                             const gt_verdict *verdict) {
    must_pass(b, candidate, status, verdict);
    const int64_t size = answer_of(b)->strides[0], n = run.n;
    for (int64_t member = 0; member < MEMBERS; member++) {
        REQUIRE(statuses_of(b)[member] == (member == 1), "%s: member %d", candidate, (int)member);
        double gaps = 0, sizes = 0;
        for (int64_t at = 0; at < size && member != 1; at++) {
            const double scale = size == 1 ? 1 : run.scales[1][at / n] * run.scales[0][at % n];
            const complex_fp64 plain = run.plain[member * size + at];
            gaps = hypot(gaps, cabs(fp64_at(answer_of(b), member * size + at) * scale - plain));
            sizes = hypot(sizes, cabs(plain));
        }
        REQUIRE(gaps <= run.tolerance * sizes, "%s: member %d of n=%d is off by %g", candidate,
                (int)member, run.n, gaps / sizes);
    }
}

/* Well-conditioned but for member 1, whose last row is its first. Member 2 is tridiagonal, 3 is
 * triangular, and the rest are full. All are definite if `symmetric`, which leaves 3 full. */
static double entry_of(int member, int i, int j, bool symmetric) {
    if (member == 1) i %= run.n - 1, j %= symmetric ? run.n - 1 : run.n;
    if ((member == 2 && abs(i - j) > 1) || (member == 3 && i > j && !symmetric)) return 0;
    const int place = symmetric && i > j ? j * LARGEST + i : i * LARGEST + j;
    return (float)(gt_random_uniform((uint64_t)member, (uint64_t)place) +
                   (i == j) * 2 * sqrt(run.n));
}

static void write_inputs(int spread, bool symmetric) {
    static double a[MEMBERS * LARGEST * LARGEST], b[COUNT(a)], x[MEMBERS * LARGEST], y[COUNT(x)];
    const int n = run.n;
    for (int at = 0; at < 3 * n; at++)
        run.scales[at / n][at % n] = ldexp(
            1,
            spread * ((at + (symmetric ? 0 : at / n) - at / n * n) % 2 ? 1 : -1) +
                (int)(spread / 2.0 *
                      gt_random_uniform(symmetric ? 0 : (uint64_t)(at / n), (uint64_t)(at % n))));
    for (int at = 0; at < MEMBERS * n * n; at++) {
        const int member = at / (n * n), i = at / n % n, j = at % n;
        a[at] = run.scales[0][i] * entry_of(member, i, j, symmetric) * run.scales[1][j];
        b[at] = entry_of(member + MEMBERS, i, j, false) / run.scales[1][i] * run.scales[2][j];
        x[at / n] = run.scales[0][i], y[at / n] = run.scales[2][i];
    }
    char shape[32];
    snprintf(shape, sizeof shape, "%d, %d, %d", MEMBERS, n, n);
    write_doubles("a.npy", shape, a, (size_t)MEMBERS * n * n);
    write_doubles("b.npy", shape, b, (size_t)MEMBERS * n * n);
    snprintf(shape, sizeof shape, "%d, %d", MEMBERS, n);
    write_doubles("x.npy", shape, x, (size_t)MEMBERS * n);
    write_doubles("y.npy", shape, y, (size_t)MEMBERS * n);
}

ON_BOTH(scaling_rows_and_columns_changes_no_flag_and_no_answer) {
    static const char *const operations[] = {"inverse structure=hpd", "inverse",
                                             "chain b=b.npy x=x.npy y=y.npy"};
    static const int sizes[] = {3, 8, LARGEST};
    for (size_t op = 0; op < COUNT(operations); op++) {
        for (size_t i = 0; i < COUNT(sizes) * COUNT(dtypes); i++) {
            const bool single = i % 2 == 0;
            run.n = sizes[i / COUNT(dtypes)];
            run.tolerance = single ? 1e-5 : 1e-13;
            write_inputs(0, op == 0);
            assert_true(try_each(open_fixture("%s a=a.npy dtype=c128 data=host", operations[op]),
                                 "lapack", note_plain_answer) >= 1);
            write_inputs(single ? 14 : 100, op == 0);
            assert_true(try_each(open_fixture("%s a=a.npy dtype=%s data=%s", operations[op],
                                              dtypes[i % COUNT(dtypes)], HOME),
                                 "*", must_scale_alike) >= (on_gpu ? 4 : 1));
        }
    }
}

static void spoil_a_small_entry(const fixture *b, const char *candidate, gt_status status,
                                const gt_verdict *verdict) {
    must_pass(b, candidate, status, verdict);
    fp64_put(answer_of(b), 0, 1.001 * fp64_at(answer_of(b), 0));
    REFUSED(inputs_check(&b->inputs, 0, &(gt_verdict){0}, &why), GT_WRONG, "member 0 has");
}

TEST(the_checks_see_an_error_in_a_badly_scaled_member) {
    run.n = 3;
    write_inputs(14, false);
    assert_int_equal(
        try_each(open_fixture("inverse a=%s data=host", fault_file("units.npy")), "lapack",
                 spoil_a_small_entry) +
            try_each(open_fixture("chain a=a.npy b=b.npy x=x.npy y=y.npy dtype=f32 data=host"),
                     "lapack", spoil_a_small_entry),
        2);
}

/* The check has held each answer to the rounding of its entries. */
static void must_flag_none(const fixture *b, const char *candidate, gt_status status,
                           const gt_verdict *verdict) {
    must_pass(b, candidate, status, verdict);
    assert_true(isnan(gt_metrics_get(&verdict->metrics, "flagged")));
}

ON_BOTH(a_large_chain_in_single_precision_flags_no_sound_member) {
    assert_true(try_each(open_fixture("chain n=128 batch=2048 dtype=f32 data=%s", HOME),
                         on_gpu ? "[cft]*" : "lapack", must_flag_none) >= 1);
}

TEST(flagged_members_are_reported_on_standard_error) {
    WRITE_DOUBLES("a.npy", "2, 2, 2", 1, 0, 0, 1, 1, 2, 2, 4);
    HOST(0, "gputune run inverse a=a.npy -o x.npy");
    HAS(complained, "no answer for the 1 of 2 members flagged as singular");
    HOST(0, "gputune sweep inverse a=a.npy --db flagged.db");
    HAS(complained, "member 1");
}

RUN_TESTS(BOTH(a_translation_and_a_covariance_in_mixed_units_are_inverted),
          BOTH(scaling_rows_and_columns_changes_no_flag_and_no_answer),
          CASE(the_checks_see_an_error_in_a_badly_scaled_member),
          BOTH(a_large_chain_in_single_precision_flags_no_sound_member),
          CASE(flagged_members_are_reported_on_standard_error))
