/* expm of batches, and the fused kernel that serves them. */
#include <gputune/random.h>

#include "tests/support/fixture.h"
#include "tests/support/matrix.h"
#include "tests/support/npy.h"
#include "tests/support/shell.h"
#include "variants/expm/stack.h"

#include <stdio.h>

static const char *write_batch(int count, int n, const double *values) {
    char shape[64];
    snprintf(shape, sizeof shape, "%d, %d, %d", count, n, n);
    return write_doubles("batch.npy", shape, values, (size_t)count * (size_t)(n * n));
}

/* The variant that a batch is meant for, where the test runs. */
static const char *batch_variant(bool on_gpu) { return on_gpu ? "fused" : "precise-cpu"; }

ON_BOTH(every_sound_variant_takes_a_batch) {
    static const char *const cases[] = {"matrix=dense n=9 batch=5", "matrix=markov n=20 batch=3",
                                        "n=7 batch=4 dtype=f32 tol=1e-4", "n=260 batch=2 tol=1e-9"};
    static const char *const variants[] = {"fused",     "powers-*",  "pade-*",
                                           "horner-c*", "columns-*", "precise-*"};
    for (size_t i = 0; i < COUNT(cases); i++) {
        fixture *b = open_fixture("expm %s data=%s", cases[i], HOME);
        int tried = 0;
        for (size_t v = 0; v < COUNT(variants); v++) tried += try_each(b, variants[v], must_pass);
        assert_true(tried >= (on_gpu ? 6 : 3));
    }
}

static int most_products, most_squarings;

/* A member that went to the host would show 13 products and 6 squarings at the least. */
static void must_stay_in_the_kernel(const fixture *b, const char *candidate, gt_status status,
                                    const gt_verdict *verdict) {
    must_pass(b, candidate, status, verdict);
    const int32_t *info = b->inputs.answer[EXPM_INFO].data[GT_VALUES];
    for (int64_t i = 0; i < member_count(b->inputs.answer); i++, info += EXP_INFO_SIZE)
        REQUIRE(info[EXP_PRODUCTS] <= most_products && info[EXP_STAGES] <= most_squarings,
                "member %d of %s takes %d products and %d squarings", (int)i, case_text,
                info[EXP_PRODUCTS], info[EXP_STAGES]);
}

TEST(the_kernel_is_right_at_the_edges_of_its_tiles) {
    need_gpu();
    static const int sizes[] = {1, 2, 15, 16, 17, 32, 33, 48, 49, 64, 65, 80, 81, 96, 97, 127, 128};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        for (int single = 0; single < 2; single++) {
            for (int scale = 1; scale <= 8; scale *= 8) {
                most_products = scale == 1 ? 12 : 60, most_squarings = scale == 1 ? 2 : 6;
                fixture *b = open_fixture("expm matrix=dense n=%d batch=3 scale=%d dtype=%s",
                                          sizes[i], scale, single ? "f32" : "f64");
                /* Past n=48, not every GPU has the shared memory. */
                assert_true(try_each(b, "fused", must_stay_in_the_kernel) >= (sizes[i] <= 48));
            }
        }
    }
    assert_int_equal(try_each(open_fixture("expm n=129 batch=2"), "fused", must_pass), 0);
}

/* Horner's rule would take 22. */
TEST(a_member_that_is_computed_twice_takes_the_nested_polynomial) {
    need_gpu();
    most_products = 19, most_squarings = 5;
    assert_int_equal(try_each(open_fixture("expm matrix=dense n=48 batch=5 scale=7"), "fused",
                              must_stay_in_the_kernel),
                     1);
}

TEST(a_block_takes_one_member_after_another) {
    need_gpu();
    static const char *const cases[] = {"n=3 batch=20000", "n=20 batch=3000 scale=5"};
    most_products = 60, most_squarings = 6;
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_int_equal(try_each(open_fixture("expm matrix=dense %s", cases[i]), "fused",
                                  must_stay_in_the_kernel),
                         1);
}

enum { TURNS = 300, TURN_ROWS = 18 };

/* From 1e-9 to 1e10, in no order. Over a third are too large for FP64. */
static double angle_of(int i) { return (float)pow(10, -9 + 19.0 * (i * 37 % TURNS) / TURNS); }

/* Each member turns the plane of its first and last coordinates. */
static const char *write_turns(void) {
    static double a[TURNS][TURN_ROWS][TURN_ROWS];
    for (int i = 0; i < TURNS; i++)
        a[i][TURN_ROWS - 1][0] = angle_of(i), a[i][0][TURN_ROWS - 1] = -angle_of(i);
    return write_batch(TURNS, TURN_ROWS, &a[0][0][0]);
}

static void must_be_turns(const fixture *b, const char *candidate, gt_status status,
                          const gt_verdict *verdict) {
    must_pass(b, candidate, status, verdict);
    enum { LAST = TURN_ROWS - 1, SIZE = TURN_ROWS * TURN_ROWS };
    for (int i = 0; i < TURNS; i++) {
        double want[TURN_ROWS][TURN_ROWS] = {{0}}, miss = 0;
        for (int row = 1; row < LAST; row++) want[row][row] = 1;
        want[0][0] = want[LAST][LAST] = cos(angle_of(i));
        want[LAST][0] = sin(angle_of(i)), want[0][LAST] = -sin(angle_of(i));
        for (int at = 0; at < SIZE; at++)
            miss = hypot(miss, real_in(&b->inputs.answer[EXPM_P], i * SIZE + at) -
                                   want[at / TURN_ROWS][at % TURN_ROWS]);
        REQUIRE(miss <= verdict->tolerance * sqrt(TURN_ROWS), "%s is off by %g at the angle %g",
                candidate, miss, angle_of(i));
    }
}

ON_BOTH(members_of_any_norm_are_each_right) {
    static const char *const accuracies[] = {"tol=1e-12", "tol=1e-14", "tol=1e-3", "dtype=f32"};
    for (size_t i = 0; i < COUNT(accuracies); i++) {
        fixture *b = open_fixture("expm matrix=%s %s data=%s", write_turns(), accuracies[i], HOME);
        assert_int_equal(try_each(b, batch_variant(on_gpu), must_be_turns), 1);
    }
}

/* A triangular matrix with entries of about `size` above its diagonal, seen through a reflection.
 */
static void draw_nonnormal(int n, double size, double decay, uint64_t key, double *a) {
    enum { MOST_ROWS = 20 };
    double t[MOST_ROWS][MOST_ROWS] = {{0}}, v[MOST_ROWS], squares = 0;
    for (int i = 0; i < n; i++) {
        v[i] = gt_random_normal(key, (uint64_t)i);
        squares += v[i] * v[i];
        for (int j = i; j < n; j++)
            t[i][j] =
                (i == j ? 1 : size) * gt_random_normal(~key, (uint64_t)i * MOST_ROWS + (uint64_t)j);
        t[i][i] -= decay;
    }
    for (int at = 0; at < n * n; at++) {
        a[at] = 0;
        for (int i = 0, row = at / n, column = at % n; i < n; i++)
            for (int j = i; j < n; j++)
                a[at] += ((row == i) - 2 * v[row] * v[i] / squares) * t[i][j] *
                         ((column == j) - 2 * v[column] * v[j] / squares);
    }
}

/* These magnify rounding from not at all to far past the tolerance, so the kernel must tell which
 * members to doubt. */
TEST(nonnormal_members_meet_the_tolerance) {
    need_gpu();
    enum { MEMBERS = 200 };
    static const struct {
        int n;
        double largest;
    } kinds[] = {{2, 1e4}, {4, 300}, {17, 15}};
    static double a[MEMBERS * 17 * 17];
    for (size_t k = 0; k < COUNT(kinds); k++) {
        const int n = kinds[k].n;
        for (int i = 0; i < MEMBERS; i++)
            draw_nonnormal(n, pow(kinds[k].largest, (double)i / MEMBERS), i % 3 * 10, (uint64_t)i,
                           a + (ptrdiff_t)i * n * n);
        for (int digits = 6; digits <= 14; digits += 2)
            assert_int_equal(try_each(open_fixture("expm matrix=%s tol=1e-%d",
                                                   write_batch(MEMBERS, n, a), digits),
                                      "fused", must_pass),
                             1);
    }
}

/* In a norm of the whole batch, the first member would hide the error of the last. */
TEST(the_check_holds_each_member_to_the_tolerance) {
    fixture *b = open_fixture("expm matrix=%s data=host", write_batch(3, 1, BY_ROWS(30, 0.5, -30)));
    assert_int_equal(try_each(b, "powers-cpu:arithmetic=f64", must_pass), 1);
    double *p = b->inputs.answer[EXPM_P].data[GT_VALUES];
    gt_verdict verdict;
    p[2] *= 1 + 3e-12;
    REFUSED(inputs_check(&b->inputs, 0, &verdict, &why), GT_WRONG, "member 2: the error is");
    NEAR(verdict.error, 3e-12, 3e-13);
    p[1] = NAN;
    REFUSED(inputs_check(&b->inputs, 0, &verdict, &why), GT_WRONG,
            "member 1: the output holds NaN");
}

TEST(generated_members_differ_and_keep_their_kind) {
    const gt_operand *a = open_fixture("expm matrix=markov n=10 batch=3 data=host")->inputs.answer;
    assert_int_equal(a->rank, 3);
    for (int row = 0; row < 30; row++) {
        double sum = 0;
        for (int j = 0; j < 10; j++) sum += real_in(a, row * 10 + j);
        NEAR(sum, 0, 1e-14);
        assert_true(real_in(a, row * 10 + row % 10) < 0);
    }
    assert_true(real_in(a, 0) != real_in(a, 100) && real_in(a, 100) != real_in(a, 200));
}

static const char *expected_words;

static void must_name_member_70(const fixture *b, const char *candidate, gt_status status,
                                const gt_verdict *verdict) {
    (void)b, (void)verdict;
    REQUIRE(status != GT_OK && strstr(why.message, "member 70: ") &&
                strstr(why.message, expected_words),
            "%s has status %d: %s", candidate, status, why.message);
}

ON_BOTH(the_first_member_with_no_answer_is_named) {
    static const double entries[] = {NAN, INFINITY, 800, 100};
    for (size_t i = 0; i < COUNT(entries); i++) {
        const bool single = entries[i] == 100;
        fixture *b = open_fixture("expm matrix=dense n=2 batch=100 dtype=%s data=%s",
                                  single ? "f32" : "f64", HOME);
        for (int member = 70; member < 100; member += 20)
            for (int at = 1; at <= 2; at++)
                gt_real_put(b->inputs.rounds[0][EXPM_A].data[GT_VALUES], single, 4 * member + at,
                            entries[i]);
        OK(arena_load(&b->arena, 0, &why));
        expected_words = isfinite(entries[i]) ? "overflow" : "entry (1, 2) of the matrix is NaN";
        assert_int_equal(try_each(b, batch_variant(on_gpu), must_name_member_70), 1);
        assert_int_equal(try_each(b, "powers-*:arithmetic=f64", must_name_member_70), 1 + on_gpu);
    }
}

ON_BOTH(a_tuned_plan_takes_the_batch_from_its_operands) {
    fixture *b = open_fixture("expm matrix=dense n=16 batch=500 data=%s", HOME);
    gt_case *spec = NULL;
    gt_tuned *plan = NULL;
    OK(gt_case_parse(builtins(), "expm", &spec, &why));
    OK(arena_reset(&b->arena, true, &why));
    OK(gt_tuned_create(builtins(), NULL, spec, b->arena.operands, b->card->stream, &plan, &why));
    OK(gt_tuned_run(plan, b->arena.operands, &why));
    OK(fixture_check(b, &(gt_verdict){0}, &why));
    if (on_gpu) assert_string_equal(gt_tuned_name(plan), "fused");
    OK(gt_tuned_destroy(plan, &why));

    gt_operand operands[EXPM_OPERANDS];
    memcpy(operands, b->arena.operands, sizeof operands);
    operands[EXPM_INFO] = effort_layout();
    REFUSED(gt_tuned_create(builtins(), NULL, spec, operands, b->card->stream, &plan, &why),
            GT_INVALID, "(batch, 3)");
    gt_case_free(spec);
}

ON_BOTH(a_file_of_matrices_gives_a_file_of_exponentials) {
    double p[16];
    write_batch(2, 2, BY_ROWS(0, 2, 0, 0, 0, 0, 3, 0));
    EITHER(0, "gputune run expm matrix=batch.npy -o p.npy");
    HOST(0, "grep -aF '(2, 2, 2' p.npy");
    read_tail("p.npy", p, 8 * sizeof *p);
    for (int i = 0; i < 8; i++) NEAR(p[i], BY_ROWS(1, 2, 0, 1, 1, 0, 3, 1)[i], 1e-14);

    EITHER(0, "gputune run expm matrix=batch.npy time=0.5 -o p.npy");
    HOST(0, "grep -aF '(2, 2, 2' p.npy");
    read_tail("p.npy", p, sizeof p);
    for (int i = 0; i < 16; i++)
        NEAR(p[i], BY_ROWS(1, 0, 0, -1, 0, 0, 1, 0, 1, 0, 0, 0, 0, -1.5, 1, 0)[i], 1e-14);

    EITHER(0, "gputune run expm matrix=%s -o p.npy", write_batch(1, 1, BY_ROWS(0)));
    HOST(0, "grep -aF '(1, 1, 1' p.npy");
}

TEST(bad_batches_get_their_cause) {
    static const char *const lines[][2] = {
        {"expm matrix=batch.npy -o p.npy", "member 1: the exponential overflows f64"},
        {"expm matrix=batch.npy batch=3 -o p.npy", "has batch=2, not 3"},
        {"expm matrix=one.npy batch=3 -o p.npy", "has batch=1, not 3"},
        {"expm matrix=wide.npy -o p.npy", "it must be (n, n) or (batch, n, n)"},
        {"expm n=4 batch=2 held=csr -o p.npy", "a batch is dense"},
        {"expm n=4 batch=2 -o p.mtx", "write a batch as .npy"},
        {"expmv matrix=batch.npy -o y.npy", "it must be a matrix or a vector"},
    };
    write_batch(2, 1, BY_ROWS(1, 1000));
    WRITE_DOUBLES("one.npy", "1, 1", 1);
    WRITE_DOUBLES("wide.npy", "2, 1, 2", 1, 2, 3, 4);
    for (size_t i = 0; i < COUNT(lines); i++) {
        HOST(2, "gputune run %s", lines[i][0]);
        HAS(complained, lines[i][1]);
    }
}

RUN_TESTS(BOTH(every_sound_variant_takes_a_batch),
          CASE(the_kernel_is_right_at_the_edges_of_its_tiles),
          CASE(a_member_that_is_computed_twice_takes_the_nested_polynomial),
          CASE(a_block_takes_one_member_after_another), BOTH(members_of_any_norm_are_each_right),
          CASE(nonnormal_members_meet_the_tolerance),
          CASE(the_check_holds_each_member_to_the_tolerance),
          CASE(generated_members_differ_and_keep_their_kind),
          BOTH(the_first_member_with_no_answer_is_named),
          BOTH(a_tuned_plan_takes_the_batch_from_its_operands),
          BOTH(a_file_of_matrices_gives_a_file_of_exponentials), CASE(bad_batches_get_their_cause))
