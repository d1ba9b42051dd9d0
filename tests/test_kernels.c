/* Every candidate of our own kernels, at every size. `make memcheck` runs
 * this program under compute-sanitizer. */
#include "tests/support/trial.h"

static const char *const dtypes[] = {"f32", "f64", "c64", "c128"};
static const char *const ours[] = {"tiled", "tensor", "pivoted", "cholesky", "fused"};

/* Under the sanitizer, where a kernel runs hundreds of times slower, only the sizes around each
 * tile. */
static bool is_worth_trying(int n) {
    static const int edges[] = {1, 3, 4, 7, 16, 22, 32, 45, 64, 80, 95, 128, 130};
    for (size_t i = 0; i < COUNT(edges); i++)
        if (n == edges[i]) return true;
    return n <= 128 && !getenv("TEST_EDGES_ONLY");
}

static void every_size_is_right(const char *op, int largest) {
    need_gpu();
    for (size_t d = 0; d < COUNT(dtypes); d++) {
        for (int n = 1; n <= largest; n++) {
            if (!is_worth_trying(n)) continue;
            /* A c128 matrix past 96 fills a multiprocessor's registers. */
            bench *b = trial_open("%s n=%d batch=%d dtype=%s", op, n, n <= 16 ? 19 : 2, dtypes[d]);
            int tried = 0;
            for (size_t v = 0; v < COUNT(ours); v++) tried += trial_each(b, ours[v], must_pass);
            REQUIRE(tried > 0 || (d == 3 && n > 96), "no kernel takes %s n=%d dtype=%s", op, n,
                    dtypes[d]);
        }
    }
}

TEST(every_gemm_tiling_is_right) { every_size_is_right("gemm", 130); }

TEST(every_inverse_tiling_is_right) { every_size_is_right("inverse", 128); }

TEST(every_definite_inverse_tiling_is_right) { every_size_is_right("inverse structure=hpd", 128); }

TEST(every_chain_tiling_is_right) { every_size_is_right("chain", 128); }

TEST(the_small_kernels_between_library_calls_are_right) {
    need_gpu();
    bench *b = trial_open("inverse n=5 batch=7 dtype=c64");
    assert_int_equal(trial_each(b, "cublas-lu:then=getrs", must_pass) +
                         trial_each(b, "block-diagonal", must_pass),
                     2);
    assert_int_equal(
        trial_each(trial_open("chain n=37 batch=7 dtype=c64"), "cublas-solve", must_pass), 1);
}

TEST(every_cg_layout_is_right) {
    need_gpu();
    for (size_t d = 0; d < 2; d++) {
        assert_true(trial_each(trial_open("solve matrix=poisson2d n=3 dtype=%s", dtypes[d]),
                               "cg-device", must_pass) >= 8);
        assert_true(
            trial_each(trial_open("solve matrix=poisson3d n=11 tol=1e-3 dtype=%s", dtypes[d]),
                       "cg-device", must_pass) >= 12);
    }
}

RUN_TESTS(CASE(every_gemm_tiling_is_right), CASE(every_inverse_tiling_is_right),
          CASE(every_definite_inverse_tiling_is_right), CASE(every_chain_tiling_is_right),
          CASE(the_small_kernels_between_library_calls_are_right), CASE(every_cg_layout_is_right))
