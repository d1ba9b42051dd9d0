/* How much each parameter matters, on spaces whose answer is known. */
#include "harness/results/importance.h"
#include "tests/support/test.h"

enum { MOST = 4096, MOST_PARAMS = 8 };

static int choices[MOST * MOST_PARAMS];
static double times[MOST], factors[MOST_PARAMS];

/* Weighs every `stride`th point, in a scrambled order, of a grid with `side` values for each
 * parameter, unless its time is 0. */
static void weigh(size_t params, int side, int stride, double (*time_of)(const int *at)) {
    timed_space space = {.params = params, .choices = choices, .times = times};
    const long size = lround(pow(side, (double)params));
    unsigned short seed[3] = {7, 7, 7};
    for (long i = 0; i < size; i++) {
        if (nrand48(seed) % stride) continue;
        int *at = choices + space.count * params;
        for (long param = 0, rest = i; param < (long)params; param++, rest /= side)
            at[param] = (int)(rest % side);
        times[space.count] = time_of(at);
        space.count += times[space.count] > 0;
    }
    importance_of(&space, factors);
}

static double product(const int *at) { return (at[0] ? 2 : 1) * (at[1] ? 1 : 1.25); }

TEST(a_full_grid_gives_each_factor_exactly) {
    weigh(3, 2, 1, product);
    NEAR(factors[0], 2, 1e-12);
    NEAR(factors[1], 1.25, 1e-12);
    NEAR(factors[2], 1, 0);
}

static double doubling(const int *at) { return 1 << at[0]; }

TEST(every_pair_of_values_counts) {
    weigh(1, 3, 1, doubling);
    NEAR(factors[0], cbrt(2 * 2 * 4), 1e-12);
}

static double matched(const int *at) { return at[0] == at[1] ? 1 : 3; }

TEST(an_effect_that_cancels_in_the_mean_counts) {
    weigh(3, 2, 1, matched);
    NEAR(factors[0], 3, 1e-12);
    NEAR(factors[1], 3, 1e-12);
    NEAR(factors[2], 1, 0);
}

static double constrained(const int *at) { return abs(at[0] - at[1]) <= 1 ? doubling(at) : 0; }

TEST(a_constraint_does_not_pass_an_effect_on) {
    weigh(2, 8, 1, constrained);
    REQUIRE(factors[0] > 2, "the cause has %g", factors[0]);
    NEAR(factors[1], 1, 0);
}

static double tied(const int *at) { return at[0] == at[1] ? doubling(at) : 0; }

TEST(two_that_always_change_together_both_matter) {
    weigh(2, 6, 1, tied);
    REQUIRE(factors[0] > 1.2 && factors[1] > 1.2, "they have %g and %g", factors[0], factors[1]);
}

static double valley(const int *at) {
    return (1 + abs(at[5] - 2)) * (1 + 0.25 * at[2]) * (at[7] > 1 && at[2] > 1 ? 1.3 : 1);
}

TEST(a_sample_with_hardly_any_neighbours_gives_the_order) {
    weigh(8, 5, 2500, valley);
    REQUIRE(factors[5] > factors[2] && factors[2] > factors[7] && factors[7] > 1.03,
            "they have %g, %g and %g", factors[5], factors[2], factors[7]);
    NEAR(factors[5], exp(0.1 * (4 * log(1.5) + 2 * log(2) + 2 * log(3))), 0.15);
    static const int idle[] = {0, 1, 3, 4, 6};
    for (size_t i = 0; i < COUNT(idle); i++) NEAR(factors[idle[i]], 1, 0.02);
}

static double first_only(const int *at) { return at[1] ? 0 : doubling(at); }

TEST(one_value_or_no_candidate_says_nothing) {
    weigh(2, 2, 1, first_only);
    assert_true(factors[0] == 2 && isnan(factors[1]));
    importance_of(&(timed_space){.params = 1}, factors);
    assert_true(isnan(factors[0]));
}

RUN_TESTS(CASE(a_full_grid_gives_each_factor_exactly), CASE(every_pair_of_values_counts),
          CASE(an_effect_that_cancels_in_the_mean_counts),
          CASE(a_constraint_does_not_pass_an_effect_on),
          CASE(two_that_always_change_together_both_matter),
          CASE(a_sample_with_hardly_any_neighbours_gives_the_order),
          CASE(one_value_or_no_candidate_says_nothing))
