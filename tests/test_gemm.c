#include "tests/support/fixture.h"
#include "tests/support/shell.h"
#include "variants/gemm/gemm.h"

#include <float.h>

static const char *const dtypes[] = {"f32", "f64", "c64", "c128"};

static double as_it_is(double value) { return value; }

/* Writes the plain f32 product of the rounded inputs as the answer, and checks it. */
static gt_status check_f32_product(const fixture *b, double (*rounded)(double)) {
    const gt_operand *operands = b->inputs.answer;
    const batch shape = batch_of(operands);
    const int n = shape.n;
    for (int64_t m = 0; m < shape.count; m++) {
        const float *left = member(&operands[GEMM_A], m), *right = member(&operands[GEMM_B], m);
        float *product = member(&operands[GEMM_C], m);
        for (int i = 0; i < n * n; i++) {
            product[i] = 0;
            for (int k = 0; k < n; k++)
                product[i] +=
                    (float)rounded(left[i / n * n + k]) * (float)rounded(right[k * n + i % n]);
        }
    }
    return inputs_check(&b->inputs, 0, &(gt_verdict){0}, &why);
}

TEST(the_check_passes_plain_f32_and_fails_tf32) {
    static const int sizes[] = {1, 2, 16, 80, 256};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        const fixture *b =
            open_fixture("gemm n=%d batch=%d data=host", sizes[i], sizes[i] > 16 ? 1 : 100);
        OK(check_f32_product(b, as_it_is));
        REFUSED(check_f32_product(b, to_tf32), GT_WRONG, "not A B to the dtype's precision");
    }
}

static void spoil_the_last_element(const fixture *b, const char *candidate, gt_status status,
                                   const gt_verdict *verdict) {
    must_pass(b, candidate, status, verdict);
    const gt_operand *c = &b->inputs.answer[GEMM_C];
    const bool single = gt_dtype_is_single(c->dtype);
    const int64_t last = (int64_t)(gt_operand_bytes(c) / (single ? 4 : 8)) - 1;
    gt_real_put(c->data[GT_VALUES], single, last,
                gt_real_at(c->data[GT_VALUES], single, last) + (single ? 1e-4 : 1e-12));
    REFUSED(inputs_check(&b->inputs, 0, &(gt_verdict){0}, &why), GT_WRONG, "row 6 of member 49");
    gt_real_put(c->data[GT_VALUES], single, last, NAN);
    REFUSED(inputs_check(&b->inputs, 0, &(gt_verdict){0}, &why), GT_WRONG, "NaN");
}

TEST(the_check_sees_one_bad_element) {
    for (size_t d = 0; d < COUNT(dtypes); d++)
        assert_int_equal(try_each(open_fixture("gemm n=7 batch=50 dtype=%s data=host", dtypes[d]),
                                  "openblas", spoil_the_last_element),
                         2);
}

TEST(openblas_is_right) {
    static const int shapes[][2] = {{1, 20000}, {3, 1}, {33, 9}, {256, 2}};
    for (size_t d = 0; d < COUNT(dtypes); d++)
        for (size_t i = 0; i < COUNT(shapes); i++)
            assert_int_equal(try_each(open_fixture("gemm n=%d batch=%d dtype=%s data=host",
                                                   shapes[i][0], shapes[i][1], dtypes[d]),
                                      "openblas", must_pass),
                             2);
}

TEST(every_variant_is_right_in_both_homes) {
    need_gpu();
    static const int shapes[][2] = {{1, 1}, {5, 300}, {80, 9}, {256, 2}};
    for (size_t d = 0; d < COUNT(dtypes); d++) {
        for (size_t i = 0; i < COUNT(shapes); i++)
            assert_true(try_each(open_fixture("gemm n=%d batch=%d dtype=%s", shapes[i][0],
                                              shapes[i][1], dtypes[d]),
                                 "*", must_pass) >= 7);
        assert_true(try_all(open_fixture("gemm n=17 batch=11 dtype=%s data=host", dtypes[d]),
                            must_pass) >= 10);
    }
}

TEST(a_million_members_work) {
    need_gpu();
    fixture *b = open_fixture("gemm n=3 batch=1000000 dtype=c64");
    assert_int_equal(try_each(b, "tiled", must_pass), 1);
    assert_int_equal(try_each(b, "cublas-strided", must_pass), 2);
    assert_int_equal(try_each(b, "cublas-batched", must_pass), 1);
}

TEST(tf32_on_the_card_is_wrong_and_does_not_win) {
    need_gpu();
    GPU(0, "gputune sweep --plugin $RIGGED gemm n=64,256 batch=64 --variants tf32,cublas-strided "
           "--db tf32.db");
    SELECTS("wrong|0 wrong|0", "tf32.db",
            "SELECT status, winner FROM results WHERE variant = 'tf32'");
}

static const float *expected;

static void must_give_what_fp32_does(const fixture *b, const char *candidate, gt_status status,
                                     const gt_verdict *verdict) {
    (void)verdict;
    REQUIRE(status == GT_OK || status == GT_WRONG, "%s: %s", candidate, why.message);
    const gt_operand *c = &b->inputs.answer[GEMM_C];
    const float *got = c->data[GT_VALUES];
    double gaps = 0, sizes = 0;
    for (size_t i = 0; i < gt_operand_bytes(c) / sizeof *got; i++) {
        REQUIRE(isfinite(expected[i]) ? isfinite(got[i]) : got[i] == expected[i],
                "%s has %g for %g", candidate, got[i], expected[i]);
        if (!isfinite(expected[i])) continue;
        gaps = hypot(gaps, (double)got[i] - expected[i]), sizes = hypot(sizes, expected[i]);
    }
    REQUIRE(gaps <= 4e-7 * sizes, "%s is off by %g", candidate, gaps / sizes);
}

/* The check takes no infinity, so the inputs are changed after it has seen them. */
static void multiplies_at_the_edge(bool on_gpu, int n, int parts, const float edge[3]) {
    static float product[2 * 100 * 100];
    fixture *b =
        open_fixture("gemm n=%d batch=1 dtype=%s data=%s", n, parts == 1 ? "f32" : "c64", HOME);
    float *left = b->inputs.rounds[0][GEMM_A].data[GT_VALUES],
          *right = b->inputs.rounds[0][GEMM_B].data[GT_VALUES];
    for (int i = 0; i < parts * n * n; i++) left[i] *= edge[0], right[i] *= edge[1];
    if (edge[2] != 0) left[(ptrdiff_t)parts * (n + 2)] = edge[2];
    for (int i = 0; i < n * n; i++) {
        double re = 0, im = 0;
        for (int k = 0; k < n; k++) {
            const float *l = left + (ptrdiff_t)parts * (i / n * n + k),
                        *r = right + (ptrdiff_t)parts * (k * n + i % n);
            re += (double)l[0] * r[0] - (parts == 2 ? (double)l[1] * r[1] : 0);
            if (parts == 2) im += (double)l[0] * r[1] + (double)l[1] * r[0];
        }
        product[(ptrdiff_t)parts * i] = (float)re;
        if (parts == 2) product[2 * i + 1] = (float)im;
    }
    expected = product;
    OK(arena_load(&b->arena, 0, &why));
    if (on_gpu || parts == 1 || isfinite(edge[2])) /* OpenBLAS multiplies infinity by 1 + 0i */
        assert_true(try_each(b, on_gpu ? "t*" : "openblas", must_give_what_fp32_does) >= 2);
}

ON_BOTH(infinities_and_the_ends_of_the_range_give_what_fp32_gives) {
    /* The sizes of A and of B, and any one entry of A. */
    static const float edges[][3] = {{1, 1, INFINITY},   {1, 1, -INFINITY},  {1e-36F, 1, 0},
                                     {1e-37F, 1e30F, 0}, {1e25F, 1e-39F, 0}, {1e18F, 1e18F, 0},
                                     {3e38F, 1e-38F, 0}, {1, 0.5F, FLT_MAX}};
    static const int sizes[] = {16, 37, 100};
    for (size_t i = 0; i < COUNT(edges); i++)
        for (size_t j = 0; j < 2 * COUNT(sizes); j++)
            multiplies_at_the_edge(on_gpu, sizes[j / 2], 1 + (int)j % 2, edges[i]);
}

RUN_TESTS(BOTH(infinities_and_the_ends_of_the_range_give_what_fp32_gives),
          CASE(the_check_passes_plain_f32_and_fails_tf32), CASE(the_check_sees_one_bad_element),
          CASE(openblas_is_right), CASE(every_variant_is_right_in_both_homes),
          CASE(a_million_members_work), CASE(tf32_on_the_card_is_wrong_and_does_not_win))
