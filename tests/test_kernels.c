/* Every candidate of our own kernels, but for those of test_dense_kernels.c. `make memcheck` runs
 * this program under compute-sanitizer. */
#include "tests/support/fixture.h"

static const char *const dtypes[] = {"f32", "f64", "c64", "c128"};

static void every_layout_is_right(const char *pattern) {
    need_gpu();
    for (size_t d = 0; d < 2; d++) {
        assert_true(try_each(open_fixture("solve matrix=poisson2d n=3 dtype=%s", dtypes[d]),
                             pattern, must_pass) >= 2);
        assert_true(
            try_each(open_fixture("solve matrix=poisson3d n=11 tol=1e-2 dtype=%s", dtypes[d]),
                     pattern, must_pass) >= 2);
    }
}

TEST(every_resident_cg_layout_is_right) { every_layout_is_right("cg-device"); }

TEST(every_resident_bicgstab_layout_is_right) { every_layout_is_right("bicgstab-device"); }

TEST(the_multigrid_kernels_are_right) { every_layout_is_right("cg-cusparse:precond=amg"); }

TEST(the_approximate_inverse_kernels_are_right) {
    every_layout_is_right("*-cusparse:precond=spai");
}

TEST(the_substitution_kernel_is_right) {
    need_gpu();
    assert_int_equal(try_each(open_fixture("solve matrix=poisson3d n=9"),
                              "multifrontal-device:ordering=amd", must_pass),
                     4);
    assert_int_equal(try_each(open_fixture("solve matrix=convection2d n=3 dtype=f32"),
                              "multifrontal-device:ordering=metis", must_pass),
                     2);
}

TEST(the_graph_solvers_kernels_are_right) {
    need_looping_graphs();
    fixture *b = open_fixture("solve matrix=poisson2d n=19 tol=1e-2");
    assert_true(try_each(b, "*-graph:precond=jacobi", must_pass) +
                    try_each(b, "*-graph:precond=amg", must_pass) +
                    try_each(b, "mixed:precond=none", must_pass) >=
                18);
}

TEST(cyclic_reduction_is_right_around_each_level) {
    need_gpu();
    static const int sizes[] = {2, 3, 511, 512, 513, 1024, 1500, 262143, 262144, 262657};
    for (size_t i = 0; i < COUNT(sizes) && (sizes[i] < 2000 || !getenv("TEST_EDGES_ONLY")); i++)
        assert_int_equal(try_each(open_fixture("solve matrix=rod n=%d max_error=1e-6", sizes[i]),
                                  "tridiagonal-device", must_pass),
                         1);
}

TEST(the_exponentials_kernels_are_right) {
    need_gpu();
    static const char *const cases[] = {"n=1", "n=67 tol=1e-6", "n=260 tol=1e-9",
                                        "n=131 dtype=f32 held=dense",
                                        "matrix=markov n=132 scale=3 per_row=3"};
    for (size_t i = 0; i < COUNT(cases); i++) {
        fixture *b = open_fixture("expm %s", cases[i]);
        assert_true(try_each(b, "horner-panels", must_pass) >= 3);
        assert_int_equal(try_each(b, "taylor-fused:every=4", must_pass), 1);
    }
    assert_int_equal(try_each(open_fixture("expmv n=1100"), "taylor-device", must_pass), 3);
    assert_int_equal(try_each(open_fixture("expmv matrix=markov n=99 per_row=20 dtype=f32"),
                              "taylor-device", must_pass),
                     3);
}

/* The graph has rows that are split among tiles, and the grid has steps that need wide indices. */
TEST(the_sparse_products_are_right) {
    need_gpu();
    for (int vectors = 1; vectors <= 5; vectors += 4) {
        fixture *b = open_fixture("spmv matrix=powerlaw n=1500 columns=9000 vectors=%d", vectors);
        assert_true(try_each(b, "balanced", must_pass) >= 2);
        b = open_fixture("spmv matrix=poisson3d n=17 vectors=%d dtype=f32", vectors);
        assert_true(try_each(b, "sliced", must_pass) >= 3);
        assert_true(try_each(b, "rows", must_pass) >= 3);
    }
}

/* The larger scale makes it square, and compute each member again. */
TEST(the_fused_exponential_is_right) {
    need_gpu();
    static const char *const cases[] = {"n=5 scale=12", "n=18 dtype=f32", "n=47 scale=12",
                                        "n=64 scale=12", "n=99 scale=12"};
    int tried = 0;
    for (size_t i = 0; i < COUNT(cases); i++)
        tried +=
            try_each(open_fixture("expm matrix=dense batch=2 %s", cases[i]), "fused", must_pass);
    assert_true(tried >= 3);
}

static void every_form_is_right(const char *variant) {
    need_gpu();
    static const int edges[][3] = {{1, 1, 1},     {3, 129, 7},  {8, 5, 129}, {11, 257, 300},
                                   {16, 70, 700}, {23, 9, 130}, {64, 3, 131}};
    for (size_t t = 0; t < COUNT(dtypes); t++) {
        for (size_t i = 0; i < 2 * COUNT(edges); i++) {
            const int *size = edges[i / 2];
            assert_true(
                try_each(open_fixture("quadform d=%d vectors=%d matrices=%d dtype=%s output=%s",
                                      size[0], size[1], size[2], dtypes[t], i % 2 ? "full" : "max"),
                         variant, must_pass) >= 1);
        }
        for (int d = 1; d <= 64 && !getenv("TEST_EDGES_ONLY"); d++)
            assert_true(try_each(open_fixture("quadform d=%d vectors=19 matrices=141 dtype=%s", d,
                                              dtypes[t]),
                                 variant, must_pass) >= 1);
    }
}

TEST(the_fused_forms_are_right) { every_form_is_right("fused"); }

TEST(the_tensor_forms_are_right) { every_form_is_right("tensor*"); }

TEST(the_passes_between_products_of_forms_are_right) {
    need_gpu();
    assert_int_equal(
        try_each(open_fixture("quadform d=5 vectors=7 matrices=301"), "cublas-*", must_pass), 5);
    assert_int_equal(
        try_each(open_fixture("quadform d=9 vectors=7 matrices=33 dtype=c128 output=full"),
                 "cublas-*", must_pass),
        5);
}

TEST(the_fitting_kernels_are_right_at_any_length) {
    need_gpu();
    static const int lengths[] = {10, 33, 64, 129, 700};
    for (size_t i = 0; i < COUNT(lengths); i++)
        assert_int_equal(try_each(open_fixture("fit rows=%d columns=2 cross=%s", lengths[i],
                                               i % 2 ? "market" : "none"),
                                  "*:optimiser=newton", must_pass),
                         6);
    /* More fits than the device holds at once. */
    fixture *b = open_fixture("fit rows=%d columns=3 window=400 step=1 windows=%d", 1800,
                              getenv("TEST_EDGES_ONLY") ? 2 : 1400);
    assert_int_equal(try_each(b, "scan:gradient=analytic", must_pass) +
                         try_each(b, "host-lockstep:optimiser=newton", must_pass),
                     5);
}

/* Racecheck runs this, so it leaves out `ragged`: the sanitizer stops with an internal error in one
 * of its calls of cuBLASLt. test_matmul_variants.c has that variant. */
TEST(the_matmul_kernels_keep_within_their_operands) {
    static const char *const cases[] = {"m=16 n=37 k=4200 transb=t dtype=f16 bias=random",
                                        "m=3 n=203 k=333 batch=2 transa=t dtype=f64"};
    need_gpu();
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_true(try_each(open_fixture("matmul %s", cases[i]), "streaming", must_pass) > 0);
    assert_int_equal(
        try_each(open_fixture("matmul m=37 n=71 k=1301 transb=t"), "unaligned", must_pass) +
            try_each(open_fixture("matmul m=37 n=71 k=1301 transa=t"), "unaligned", must_pass),
        2);
}

RUN_TESTS(CASE(the_matmul_kernels_keep_within_their_operands),
          CASE(every_resident_cg_layout_is_right), CASE(every_resident_bicgstab_layout_is_right),
          CASE(the_multigrid_kernels_are_right), CASE(the_approximate_inverse_kernels_are_right),
          CASE(the_substitution_kernel_is_right), CASE(the_graph_solvers_kernels_are_right),
          CASE(cyclic_reduction_is_right_around_each_level),
          CASE(the_exponentials_kernels_are_right), CASE(the_sparse_products_are_right),
          CASE(the_fused_exponential_is_right), CASE(the_fused_forms_are_right),
          CASE(the_tensor_forms_are_right), CASE(the_passes_between_products_of_forms_are_right),
          CASE(the_fitting_kernels_are_right_at_any_length))
