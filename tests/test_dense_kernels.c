/* Every candidate of our kernels for small dense matrices, at every size. `make memcheck` runs this
 * program under compute-sanitizer. */
#include "tests/support/fixture.h"
#include "tests/support/npy.h"

static const char *const dtypes[] = {"f32", "f64", "c64", "c128"};
static const char *const ours[] = {"tiled", "tensor", "pivoted",  "cholesky",
                                   "fused", "packed", "pipelined"};

static bool is_near_a_tile(int n) {
    static const int edges[] = {1, 3, 4, 7, 16, 22, 32, 45, 64, 80, 95, 128, 130, 177, 256};
    for (size_t i = 0; i < COUNT(edges); i++)
        if (n == edges[i]) return true;
    return false;
}

/* Under the sanitizer, where a kernel runs hundreds of times slower, only the sizes near a tile.
 * Those do for `blocked` too, which has test_blocked_kernels.c. */
static void every_size_is_right(const char *op, int largest) {
    need_gpu();
    for (size_t d = 0; d < COUNT(dtypes); d++) {
        /* A c128 matrix past 96 does not fit a multiprocessor's registers. */
        const int largest_tile = d == 3 && strcmp(op, "gemm") != 0 ? 96 : 128;
        for (int n = 1; n <= largest; n++) {
            if (!is_near_a_tile(n) && (n > largest_tile || getenv("TEST_EDGES_ONLY"))) continue;
            fixture *b =
                open_fixture("%s n=%d batch=%d dtype=%s", op, n, n <= 16 ? 19 : 2, dtypes[d]);
            int tried = is_near_a_tile(n) ? try_each(b, "blocked", must_pass) : 0;
            for (size_t v = 0; v < COUNT(ours); v++) tried += try_each(b, ours[v], must_pass);
            REQUIRE(tried > 0, "no kernel takes %s n=%d dtype=%s", op, n, dtypes[d]);
        }
    }
}

TEST(every_gemm_tiling_is_right) { every_size_is_right("gemm", 130); }

TEST(every_inverse_tiling_is_right) { every_size_is_right("inverse", 256); }

TEST(every_definite_inverse_tiling_is_right) { every_size_is_right("inverse structure=hpd", 256); }

TEST(every_chain_tiling_is_right) { every_size_is_right("chain", 256); }

TEST(the_small_kernels_between_library_calls_are_right) {
    need_gpu();
    fixture *b = open_fixture("inverse n=5 batch=7 dtype=c64");
    assert_int_equal(try_each(b, "cublas-lu:then=getrs", must_pass) +
                         try_each(b, "block-diagonal", must_pass),
                     2);
    assert_int_equal(
        try_each(open_fixture("chain n=37 batch=7 dtype=c64"), "cublas-solve", must_pass), 1);
}

/* Tiny rows make every member doubted. At the largest size, the rescue works outside shared memory.
 */
TEST(the_rescue_kernels_are_right) {
    need_gpu();
    static const int sizes[] = {2, 9, 33, 128, 256};
    static double a[2 * 256 * 256], v[2 * 256];
    for (size_t i = 0; i < COUNT(sizes) * COUNT(dtypes); i++) {
        const int n = sizes[i / COUNT(dtypes)];
        char shape[32];
        for (int at = 0; at < 2 * n * n; at++)
            a[at] = gt_random_uniform(1, (uint64_t)at) * (at / n % 2 ? 1e-17 : 1), v[at / n] = 1;
        snprintf(shape, sizeof shape, "2, %d, %d", n, n);
        write_doubles("a.npy", shape, a, 2 * (size_t)n * n);
        snprintf(shape, sizeof shape, "2, %d", n);
        write_doubles("v.npy", shape, v, 2 * (size_t)n);
        const char *dtype = dtypes[i % COUNT(dtypes)];
        assert_int_equal(try_each(open_fixture("inverse a=a.npy dtype=%s", dtype),
                                  "cublas-lu:then=getrs", must_pass),
                         1);
        assert_int_equal(
            try_each(open_fixture("chain a=a.npy b=a.npy x=v.npy y=v.npy dtype=%s", dtype),
                     "cublas-solve", must_pass),
            1);
    }
}

/* A block holds up to 16 members here. Every third has tiny rows, as does the last, whose block is
 * not full. */
TEST(a_small_tile_rescues_its_own_members) {
    need_gpu();
    enum { MEMBERS = 37 };
    static const int sizes[] = {2, 6, 7, 12, 15, 20, 24};
    static double a[MEMBERS * 24 * 24], definite[MEMBERS * 24 * 24], v[MEMBERS * 24];
    for (size_t i = 0; i < COUNT(sizes) * COUNT(dtypes); i++) {
        const int n = sizes[i / COUNT(dtypes)];
        char shape[32];
        for (int at = 0; at < MEMBERS * n * n; at++) {
            const int row = at / n % n, column = at % n;
            const double tiny = at / (n * n) % 3 ? 1 : 1e-17;
            a[at] = (gt_random_uniform(1, (uint64_t)at) + (row == column ? n : 0)) *
                    (row % 2 ? tiny : 1);
            definite[at] = (row == column ? 3 : 1) * (row % 2 ? tiny : 1) * (column % 2 ? tiny : 1);
            v[at / n] = row % 2 ? tiny : 1;
        }
        snprintf(shape, sizeof shape, "%d, %d, %d", MEMBERS, n, n);
        write_doubles("a.npy", shape, a, MEMBERS * (size_t)n * n);
        write_doubles("definite.npy", shape, definite, MEMBERS * (size_t)n * n);
        snprintf(shape, sizeof shape, "%d, %d", MEMBERS, n);
        write_doubles("v.npy", shape, v, MEMBERS * (size_t)n);
        const char *dtype = dtypes[i % COUNT(dtypes)];
        assert_true(try_anywhere(
            open_fixture("inverse a=a.npy dtype=%s data=%s", dtype, i % 3 ? "device" : "host"),
            "pivoted", must_pass));
        assert_true(try_each(open_fixture("inverse a=definite.npy structure=hpd dtype=%s", dtype),
                             "cholesky", must_pass));
        assert_true(try_each(open_fixture("chain a=a.npy b=a.npy x=v.npy y=v.npy dtype=%s", dtype),
                             "fused", must_pass));
    }
}

RUN_TESTS(CASE(every_gemm_tiling_is_right), CASE(every_inverse_tiling_is_right),
          CASE(every_definite_inverse_tiling_is_right), CASE(every_chain_tiling_is_right),
          CASE(the_small_kernels_between_library_calls_are_right),
          CASE(the_rescue_kernels_are_right), CASE(a_small_tile_rescues_its_own_members))
