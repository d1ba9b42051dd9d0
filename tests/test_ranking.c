#include "harness/race/ranking.h"
#include "tests/support/test.h"

TEST(the_interval_uses_the_binomial_ranks) {
    /* Sample size, and the rank of the lower end in tables of the sign test. */
    static const int known[][2] = {{1, 1}, {6, 1}, {9, 2}, {20, 6}, {100, 40}};
    for (size_t k = 0; k < COUNT(known); k++) {
        double values[100];
        const int n = known[k][0];
        for (int i = 0; i < n; i++) values[i] = n - i;
        const estimate found = estimate_of(values, (size_t)n);
        NEAR(found.median, (n + 1) / 2.0, 0);
        NEAR(found.low, known[k][1], 0);
        NEAR(found.high, n + 1 - known[k][1], 0);
    }
    assert_true(isnan(estimate_of(NULL, 0).median));
}

TEST(the_interval_covers_a_skewed_median) {
    enum { TRIALS = 4000, SIZE = 17 };
    int covered = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        double values[SIZE];
        for (int i = 0; i < SIZE; i++)
            values[i] = exp(gt_random_normal((uint64_t)trial, (uint64_t)i));
        const estimate found = estimate_of(values, SIZE);
        covered += found.low <= 1 && 1 <= found.high;
    }
    assert_in_range(covered, TRIALS * 94 / 100, TRIALS * 97 / 100);
}

enum { FIELD = 4, MOST = 8000 };

/* Races simulated candidates with log-normal noise, and gives the winner. */
static size_t simulate(const double *medians, double noise, uint64_t seed, bool hurry,
                       estimate *scores) {
    static double samples[FIELD][MOST];
    bool wanted[FIELD];
    uint64_t draws = 0;
    for (size_t i = 0; i < FIELD; i++) scores[i] = estimate_of(NULL, 0);
    while (ranking_next_round(scores, FIELD, hurry ? URGENCY_HURRIED : URGENCY_CAREFUL, wanted)) {
        for (size_t i = 0; i < FIELD; i++) {
            if (!wanted[i]) continue;
            REQUIRE(scores[i].count < MOST, "the race does not end");
            samples[i][scores[i].count] = medians[i] * exp(noise * gt_random_normal(seed, draws++));
            scores[i] = estimate_of(samples[i], scores[i].count + 1);
        }
    }
    return ranking_winner(scores, FIELD);
}

TEST(clear_losers_leave_early) {
    estimate scores[FIELD];
    assert_int_equal(simulate((double[]){4e-3, 1, 1e-3, 1.4e-3}, 0.01, 1, false, scores), 2);
    assert_int_equal(scores[0].count, 3);
    assert_int_equal(scores[1].count, 1);
    assert_int_equal(scores[3].count, 6);
    assert_true(scores[2].count >= 10);
}

TEST(a_long_run_leaves_a_crowd_once_it_has_been_slow_twice) {
    const estimate leader = {3, 0.1, 0.09, 0.11}, slow = {1, 0.2, 0.2, 0.2},
                   near = {1, 0.13, 0.13, 0.13}, unsampled = {0, NAN, NAN, NAN};
    assert_true(ranking_is_slow_twice(0.2, &slow, &leader));
    assert_false(ranking_is_slow_twice(0.1, &slow, &leader)); /* Its sample may be a stall. */
    assert_false(ranking_is_slow_twice(5, &near, &leader));
    assert_false(ranking_is_slow_twice(0.2, &unsampled, &leader));
    assert_false(ranking_is_slow_twice(0.2, &slow, &unsampled));
    assert_false(ranking_is_slow_twice(0.02, &(estimate){1, 0.02, 0.02, 0.02},
                                       &(estimate){3, 0.01, 0.01, 0.01}));
}

TEST(close_rivals_are_sampled_until_told_apart) {
    int right = 0;
    estimate scores[FIELD];
    for (uint64_t seed = 0; seed < 200; seed++)
        right += simulate((double[]){1.06, 1.07, 1, 1.1}, 0.05, seed, false, scores) == 2;
    assert_in_range(right, 198, 200);
}

TEST(a_tie_goes_to_the_earlier_candidate_every_time) {
    estimate scores[FIELD];
    for (uint64_t seed = 0; seed < 200; seed++)
        assert_int_equal(simulate((double[]){2, 1.005, 1, 1.002}, 0.005, seed, false, scores), 1);
}

TEST(a_hurried_race_takes_few_samples) {
    estimate scores[FIELD];
    simulate((double[]){1, 1, 1, 1}, 0.2, 1, true, scores);
    for (size_t i = 0; i < FIELD; i++) assert_int_equal(scores[i].count, 3);
    simulate((double[]){1e-3, 1e-3, 1e-3, 1e-3}, 0.05, 1, true, scores);
    assert_int_equal(scores[ranking_leader(scores, FIELD)].count, 10);
}

TEST(a_candidate_with_no_samples_cannot_win) {
    const estimate scores[] = {estimate_of(NULL, 0), {5, 2, 1, 3}};
    assert_int_equal(ranking_winner(scores, 2), 1);
    assert_int_equal(ranking_winner(scores, 1), 1);
}

RUN_TESTS(CASE(a_long_run_leaves_a_crowd_once_it_has_been_slow_twice),
          CASE(the_interval_uses_the_binomial_ranks), CASE(the_interval_covers_a_skewed_median),
          CASE(clear_losers_leave_early), CASE(close_rivals_are_sampled_until_told_apart),
          CASE(a_tie_goes_to_the_earlier_candidate_every_time),
          CASE(a_hurried_race_takes_few_samples), CASE(a_candidate_with_no_samples_cannot_win))
