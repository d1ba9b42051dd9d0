/* Every candidate of our own kernels, at sizes on both sides of each tile. `make memcheck` runs
 * this program under compute-sanitizer. */
#include "tests/support/trial.h"

static const char *const dtypes[] = {"f32", "f64", "c64", "c128"};

TEST(every_gemm_tiling_is_right) {
    need_gpu();
    static const int sizes[] = {1, 2, 3, 4, 7, 8, 13, 16, 22, 31, 32, 50, 64, 80, 97, 130};
    for (size_t d = 0; d < COUNT(dtypes); d++)
        for (size_t i = 0; i < COUNT(sizes); i++)
            assert_true(trial_each(trial_open("gemm n=%d batch=%d dtype=%s", sizes[i],
                                              sizes[i] < 16 ? 19 : 2, dtypes[d]),
                                   "tiled", must_pass) >= 1);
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

RUN_TESTS(CASE(every_gemm_tiling_is_right), CASE(every_cg_layout_is_right))
