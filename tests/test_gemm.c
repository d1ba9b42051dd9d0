#include "tests/support/fixture.h"
#include "tests/support/shell.h"
#include "variants/gemm/gemm.h"

#include <gputune/random.h>

#include <cuda_runtime_api.h>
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
    assert_int_equal(try_each(b, "packed", must_pass), 1);
    assert_int_equal(try_each(b, "cublas-strided", must_pass), 2);
    assert_int_equal(try_each(b, "cublas-batched", must_pass), 1);
}

/* test_kernels.c has the smaller sizes. */
TEST(the_pipelined_kernels_are_right_at_every_large_size) {
    need_gpu();
    int generation = 0;
    assert_int_equal(cudaDeviceGetAttribute(&generation, cudaDevAttrComputeCapabilityMajor, 0),
                     cudaSuccess);
    for (int n = 129; n <= GEMM_LARGEST_N; n++) {
        int tried = 0;
        for (size_t d = 0; d < COUNT(dtypes); d++)
            tried += try_each(open_fixture("gemm n=%d batch=2 dtype=%s", n, dtypes[d]), "pipelined",
                              must_pass);
        if (generation == 9) assert_int_equal(tried, COUNT(dtypes)); /* others may decline */
    }
}

static gt_status multiply_with(const char *name, const gt_operand *operands) {
    const gt_op *op = NULL;
    gt_candidate candidate;
    gt_case *spec = NULL;
    gt_plan *plan = NULL;
    OK(gt_registry_find_op(builtins(), "gemm", &op, &why));
    OK(gt_registry_find_candidate(builtins(), op, name, &candidate, &why));
    OK(gt_case_create(op, &spec, &why));
    const gt_status status = gt_plan_create(spec, &candidate, operands, NULL, &plan, &why);
    gt_case_free(spec);
    if (status == GT_DECLINED) return status;
    OK(status);
    OK(gt_plan_run(plan, operands, &why));
    OK(gt_plan_destroy(plan, &why));
    return GT_OK;
}

/* Operand i starts `skew` (i + 1) elements into a buffer of NaN. The entries are small integers, so
 * C must be exactly OpenBLAS's. Returns whether the variant took the case. */
static bool multiplies_in_a_buffer(const char *name, batch shape, int skew) {
    const bool single = gt_dtype_is_single(shape.dtype);
    const size_t element = gt_dtype_size(shape.dtype), real = single ? 4 : 8,
                 bytes = matrix_bytes(shape) * (size_t)shape.count, padded = bytes + 4096;
    const int64_t sides[] = {shape.count, shape.n, shape.n};
    char *host[3], *device[3], *got = malloc(padded);
    gt_operand on_host[3], on_device[3];
    for (int i = GEMM_A; i <= GEMM_C; i++) {
        const size_t start = (size_t)skew * (size_t)(i + 1) * element;
        assert_non_null(host[i] = malloc(padded));
        memset(host[i], 0xFF, padded);
        for (size_t at = 0; i != GEMM_C && at < bytes / real; at++)
            gt_real_put(host[i] + start, single, (int64_t)at,
                        round(9 * gt_random_uniform((uint64_t)i, at)));
        assert_int_equal(cudaMalloc((void **)&device[i], padded), cudaSuccess);
        assert_int_equal(cudaMemcpy(device[i], host[i], padded, cudaMemcpyDefault), cudaSuccess);
        on_host[i] = gt_dense(shape.dtype, GT_HOST, 3, sides, host[i] + start);
        on_device[i] = gt_dense(shape.dtype, GT_DEVICE, 3, sides, device[i] + start);
    }
    const bool ran = multiply_with(name, on_device) == GT_OK;
    if (ran) OK(multiply_with("openblas:parallel=batch", on_host));
    assert_non_null(got);
    assert_int_equal(cudaMemcpy(got, device[GEMM_C], padded, cudaMemcpyDefault), cudaSuccess);
    for (int64_t at = 0; at < (int64_t)(padded / real); at++) {
        const double ours = gt_real_at(got, single, at),
                     right = gt_real_at(host[GEMM_C], single, at);
        REQUIRE(ours == right || (isnan(ours) && isnan(right)), "%s, n=%d, %s: %g for %g", name,
                shape.n, gt_dtype_name(shape.dtype), ours, right);
    }
    for (int i = GEMM_A; i <= GEMM_C; i++) {
        free(host[i]);
        assert_int_equal(cudaFree(device[i]), cudaSuccess);
    }
    free(got);
    return ran;
}

/* The batches give each block of `pipelined` several pieces, and the last of `packed` too few. At
 * 97 and 130, c64 has an edge. */
TEST(operands_may_start_on_any_element_and_nothing_beside_them_is_touched) {
    need_gpu();
    static const gt_dtype types[] = {GT_F32, GT_F64, GT_C64, GT_C128};
    static const int shapes[][2] = {{4, 1001}, {7, 301},  {15, 50},  {24, 50},
                                    {33, 700}, {49, 500}, {68, 300}, {97, 280},
                                    {130, 70}, {131, 60}, {162, 70}};
    int ran = 0;
    for (size_t i = 0; i < 2 * COUNT(shapes) * COUNT(types); i++) {
        const int *size = shapes[i / 2 / COUNT(types)], skew = (int)i % 2;
        const batch shape = {types[i / 2 % COUNT(types)], size[0], size[1]};
        if (shape.n < 70) ran += multiplies_in_a_buffer("packed", shape, skew);
        if (shape.n > 48) ran += multiplies_in_a_buffer("pipelined", shape, skew);
    }
    assert_true(ran >= 16); /* any card takes the two smallest sizes */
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
    if (on_gpu) try_each(b, "p*", must_give_what_fp32_does);
}

ON_BOTH(infinities_and_the_ends_of_the_range_give_what_fp32_gives) {
    /* The sizes of A and of B, and any one entry of A. */
    static const float edges[][3] = {{1, 1, INFINITY},   {1, 1, -INFINITY},  {1e-36F, 1, 0},
                                     {1e-37F, 1e30F, 0}, {1e25F, 1e-39F, 0}, {1e18F, 1e18F, 0},
                                     {3e38F, 1e-38F, 0}, {1, 0.5F, FLT_MAX}};
    static const int sizes[] = {9, 16, 37, 100};
    for (size_t i = 0; i < COUNT(edges); i++)
        for (size_t j = 0; j < 2 * COUNT(sizes); j++)
            multiplies_at_the_edge(on_gpu, sizes[j / 2], 1 + (int)j % 2, edges[i]);
}

RUN_TESTS(BOTH(infinities_and_the_ends_of_the_range_give_what_fp32_gives),
          CASE(the_check_passes_plain_f32_and_fails_tf32), CASE(the_check_sees_one_bad_element),
          CASE(openblas_is_right), CASE(every_variant_is_right_in_both_homes),
          CASE(a_million_members_work), CASE(the_pipelined_kernels_are_right_at_every_large_size),
          CASE(operands_may_start_on_any_element_and_nothing_beside_them_is_touched),
          CASE(tf32_on_the_card_is_wrong_and_does_not_win))
