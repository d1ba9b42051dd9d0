/* Every test of the variants runs on the CPU, and again on the GPU. */
#include "tests/support/fixture.h"
#include "tests/support/npy.h"
#include "variants/common/complex_fp64.h"

static const char *const dtypes[] = {"f32", "f64", "c64", "c128"};
static const char *const operations[] = {"inverse", "inverse structure=hpd", "chain"};

static const char *home_of(bool on_gpu) { return on_gpu ? "device" : "host"; }

/* Each operation has at least four variants that take any case on a GPU, and one on the CPU. */
static void each_variant(fixture *b, bool on_gpu, inspector *inspect) {
    assert_true(try_each(b, on_gpu ? "*" : "lapack", inspect) >= (on_gpu ? 4 : 1));
}

ON_BOTH(every_variant_is_right) {
    static const int shapes[][2] = {{1, 40}, {2, 1}, {19, 23}, {80, 8}, {128, 2}, {256, 1}};
    for (size_t op = 0; op < COUNT(operations); op++)
        for (size_t d = 0; d < COUNT(dtypes); d++)
            for (size_t i = 0; i < COUNT(shapes); i++)
                each_variant(open_fixture("%s n=%d batch=%d dtype=%s data=%s", operations[op],
                                          shapes[i][0], shapes[i][1], dtypes[d], home_of(on_gpu)),
                             on_gpu, must_pass);
}

/* Passing already means that the others are right. */
static void must_flag_member_1(const fixture *b, const char *candidate, gt_status status,
                               const gt_verdict *verdict) {
    must_pass(b, candidate, status, verdict);
    const gt_operand *statuses = &b->inputs.answer[b->inputs.count - 1];
    for (int64_t i = 0; i < statuses->shape[0]; i++)
        REQUIRE(((int32_t *)statuses->data[GT_VALUES])[i] == (i == 1),
                "%s gives member %d the wrong status", candidate, (int)i);
}

/* Member 1 is `odd`, and the others are diagonal. B is the identity, and the vectors are ones. */
static void write_batch(int count, int n, const double *odd) {
    static double a[300 * 9], b[300 * 9], ones[300 * 3];
    for (int at = 0; at < count * n * n; at++) {
        const int within = at % (n * n), row = within / n;
        b[at] = within % (n + 1) == 0;
        a[at] = at / (n * n) == 1 ? odd[within] : b[at] * 2 * (row + 1);
        ones[at / n] = 1;
    }
    char shape[32];
    snprintf(shape, sizeof shape, "%d, %d, %d", count, n, n);
    write_doubles("a.npy", shape, a, (size_t)count * n * n);
    write_doubles("b.npy", shape, b, (size_t)count * n * n);
    snprintf(shape, sizeof shape, "%d, %d", count, n);
    write_doubles("v.npy", shape, ones, (size_t)count * n);
}

static void flags_member_1(bool on_gpu, const char *dtype, bool is_symmetric) {
    each_variant(open_fixture("inverse a=a.npy dtype=%s structure=%s data=%s", dtype,
                              is_symmetric ? "hpd" : "general", home_of(on_gpu)),
                 on_gpu, must_flag_member_1);
    each_variant(open_fixture("chain a=a.npy b=b.npy x=v.npy y=v.npy dtype=%s data=%s", dtype,
                              home_of(on_gpu)),
                 on_gpu, must_flag_member_1);
}

ON_BOTH(a_singular_member_is_flagged_at_every_batch_size) {
    static const int counts[] = {2, 3, 33, 300};
    for (size_t i = 0; i < COUNT(counts); i++) {
        write_batch(counts[i], 2, (double[]){1, 2, 2, 4});
        flags_member_1(on_gpu, dtypes[i], true);
    }
    write_batch(3, 2, (double[]){0, 0, 0, 0});
    flags_member_1(on_gpu, "c64", true);
}

ON_BOTH(a_singular_member_is_flagged_when_rounding_hides_its_zero_pivot) {
    write_batch(3, 3, (double[]){1, 2, 3, 4, 5, 6, 7, 8, 9});
    for (size_t d = 0; d < COUNT(dtypes); d++) flags_member_1(on_gpu, dtypes[d], false);
}

static void must_flag_the_only_member(const fixture *b, const char *candidate, gt_status status,
                                      const gt_verdict *verdict) {
    must_pass(b, candidate, status, verdict);
    NEAR(gt_metrics_get(&verdict->metrics, "flagged"), 1, 0);
}

ON_BOTH(a_singular_product_is_flagged_when_its_terms_cancel) {
    WRITE_DOUBLES("a.npy", "2, 2", 1, 1, 3, 3);
    WRITE_DOUBLES("b.npy", "2, 2", 1100.11, 770.33, -1100, -770);
    WRITE_DOUBLES("v.npy", "2,", 1, 1);
    each_variant(
        open_fixture("chain a=a.npy b=b.npy x=v.npy y=v.npy dtype=f32 data=%s", home_of(on_gpu)),
        on_gpu, must_flag_the_only_member);
}

TEST(a_chain_whose_norm_is_in_one_entry_is_allowed_its_own_rounding) {
    enum { N = 80 };
    static double a[N * N], first[N] = {1};
    for (int i = 0; i < N * N; i += N + 1) a[i] = i ? 1.1 : 130.7;
    write_doubles("a.npy", "80, 80", a, COUNT(a));
    write_doubles("v.npy", "80,", first, N);
    each_variant(open_fixture("chain a=a.npy b=a.npy x=v.npy y=v.npy data=host"), false, must_pass);
}

static void spoil_member_1(const fixture *b, const char *candidate, gt_status status,
                           const gt_verdict *verdict) {
    must_pass(b, candidate, status, verdict);
    fp64_put(&b->inputs.answer[1], 4, NAN);
    REFUSED(inputs_check(&b->inputs, 0, &(gt_verdict){0}, &why), GT_WRONG, "member 1 holds NaN");
}

TEST(a_nearly_singular_member_that_is_not_flagged_is_still_checked) {
    write_batch(2, 2, (double[]){1, 0, 0, 1e-6});
    each_variant(open_fixture("inverse a=a.npy dtype=f32 data=host"), false, spoil_member_1);
}

static void must_swap(const fixture *b, const char *candidate, gt_status status,
                      const gt_verdict *verdict) {
    must_pass(b, candidate, status, verdict);
    static const double expected[] = {0, 0.25, 0.5, 0};
    for (int i = 0; i < 4; i++) NEAR(creal(fp64_at(&b->inputs.answer[1], 4 + i)), expected[i], 0);
}

ON_BOTH(a_zero_leading_entry_is_pivoted_away) {
    write_batch(2, 2, (double[]){0, 2, 4, 0});
    each_variant(open_fixture("inverse a=a.npy data=%s", home_of(on_gpu)), on_gpu, must_swap);
}

ON_BOTH(cholesky_flags_an_indefinite_member) {
    write_batch(3, 2, (double[]){1, 2, 2, 1});
    fixture *b = open_fixture("inverse a=a.npy structure=hpd data=%s", home_of(on_gpu));
    each_variant(b, on_gpu, must_pass);
    assert_int_equal(try_each(b, "lapack:method=cholesky", must_flag_member_1), 1);
    if (on_gpu) assert_int_equal(try_each(b, "*cholesky", must_flag_member_1), 2);
}

ON_BOTH(the_scale_of_a_member_does_not_matter) {
    write_batch(3, 2, (double[]){1e-25, 2e-25, 3e-25, 4e-25});
    fixture *b = open_fixture("inverse a=a.npy dtype=c64 data=%s", home_of(on_gpu));
    assert_int_equal(try_each(b, on_gpu ? "pivoted" : "lapack", must_pass), 1);
}

TEST(a_large_real_batch_fails_no_candidate_for_its_worst_members) {
    assert_int_equal(
        try_each(open_fixture("inverse n=4 batch=300000 data=host"), "lapack", must_pass), 1);
    assert_int_equal(
        try_each(open_fixture("chain n=4 batch=300000 data=host"), "lapack", must_pass), 1);
}

TEST(a_batch_past_65535_works) {
    need_gpu();
    for (size_t op = 0; op < COUNT(operations); op++) {
        fixture *b = open_fixture("%s n=4 batch=70001", operations[op]);
        assert_true(try_each(b, "cublas-*", must_pass) >= 2);
        assert_true(try_each(b, "*:tile=4", must_pass) >= 1);
        assert_int_equal(try_each(b, "cusolver-cholesky", must_pass), op == 1);
    }
}

TEST(what_does_not_fit_is_declined_with_the_reason) {
    need_gpu();
    fixture *b = open_fixture("inverse n=128 batch=100 dtype=c128");
    assert_int_equal(try_each(b, "pivoted:tile=128", must_pass), 0);
    HAS(why.message, "more registers or shared memory");
    assert_int_equal(try_each(b, "block-diagonal", must_pass), 0);
    HAS(why.message, "hopeless");
}

RUN_TESTS(BOTH(every_variant_is_right), BOTH(a_singular_member_is_flagged_at_every_batch_size),
          BOTH(a_singular_member_is_flagged_when_rounding_hides_its_zero_pivot),
          BOTH(a_singular_product_is_flagged_when_its_terms_cancel),
          CASE(a_chain_whose_norm_is_in_one_entry_is_allowed_its_own_rounding),
          CASE(a_nearly_singular_member_that_is_not_flagged_is_still_checked),
          BOTH(a_zero_leading_entry_is_pivoted_away), BOTH(cholesky_flags_an_indefinite_member),
          BOTH(the_scale_of_a_member_does_not_matter),
          CASE(a_large_real_batch_fails_no_candidate_for_its_worst_members),
          CASE(a_batch_past_65535_works), CASE(what_does_not_fit_is_declined_with_the_reason))
