/* Seeded races between simulated candidates, under noise that real ones have. */
#include "harness/race/ranking.h"
#include "tests/support/test.h"

enum { FIELD = 6, MOST = 20000, RACES = 2000 };

/* Multiplies a candidate's time. `when` counts the race's samples. */
typedef double noise(uint64_t key, uint64_t when);

static double unit(uint64_t key, uint64_t when) {
    return (gt_random_uniform(key + 1, when) + 1) / 2;
}

static double jitter(uint64_t key, uint64_t when) {
    return exp(0.02 * gt_random_normal(key, when));
}

/* The whole card speeds up and slows down by 10%, over the length of a short race or a long one. */
static double drift(uint64_t key, uint64_t when) {
    const double period = 60 + 1000 * unit(key, ~UINT64_C(0)), phase = unit(key, ~UINT64_C(1));
    return jitter(key, when) * (1 + 0.1 * sin(2 * M_PI * ((double)when / period + phase)));
}

/* One sample in five is stalled, by a Pareto factor with no mean. */
static double heavy_tails(uint64_t key, uint64_t when) {
    return jitter(key, when) * fmax(1, 0.2 / unit(key, when));
}

static double two_modes(uint64_t key, uint64_t when) {
    return jitter(key, when) * (unit(key, when) < 0.3 ? 2 : 1);
}

typedef struct race {
    double samples[FIELD][MOST];
    uint64_t times[FIELD][MOST];
    estimate scores[FIELD];
} race;

/* The best is last, so that no tie goes its way. */
static const double TRUE_TIMES[FIELD] = {1.04e-3, 1.05e-3, 1.1e-3, 1.3e-3, 4e-3, 1e-3};

static void run_race(race *r, noise *disturb, uint64_t key) {
    bool wanted[FIELD];
    uint64_t when = 0;
    for (size_t i = 0; i < FIELD; i++) r->scores[i] = estimate_of(NULL, 0);
    while (ranking_next_round(r->scores, FIELD, URGENCY_CAREFUL, wanted)) {
        for (size_t turn = 0, first = gt_random_bits(key + 2, when); turn < FIELD; turn++) {
            const size_t i = (first % FIELD + turn) % FIELD, count = r->scores[i].count;
            if (!wanted[i]) continue;
            REQUIRE(count < MOST, "the race does not end");
            r->times[i][count] = when;
            r->samples[i][count] = TRUE_TIMES[i] * disturb(key, when++);
            r->scores[i] = estimate_of(r->samples[i], count + 1);
        }
    }
    /* Every candidate raced, the leader enough for an interval, and the slowest no more than it. */
    for (size_t i = 0; i < FIELD; i++) assert_true(r->scores[i].count > 0);
    assert_true(r->scores[ranking_leader(r->scores, FIELD)].count >= FEWEST_FOR_CONFIDENCE);
    assert_true(r->scores[4].count <= r->scores[ranking_leader(r->scores, FIELD)].count);
}

/* The median of the distribution that a candidate's samples came from, at the moments that they
 * did. */
static double true_median(const race *r, size_t i, noise *disturb, uint64_t key,
                          double still_median) {
    if (disturb != drift) return TRUE_TIMES[i] * still_median;
    double low = 0.5, high = 2;
    for (int step = 0; step < 14; step++) {
        double below = 0;
        const double middle = (low + high) / 2;
        for (const uint64_t *when = r->times[i]; when < r->times[i] + r->scores[i].count; when++)
            below +=
                erfc(-log(middle * jitter(key, *when) / drift(key, *when)) / 0.02 / M_SQRT2) / 2;
        *(2 * below > (double)r->scores[i].count ? &high : &low) = middle;
    }
    return TRUE_TIMES[i] * low;
}

static void races_are_sound(noise *disturb) {
    static race r;
    static double many[100001];
    for (size_t i = 0; i < COUNT(many); i++) many[i] = disturb(99, i);
    const double still_median = estimate_of(many, COUNT(many)).median;
    int dropped = 0, intervals = 0, covering = 0;
    for (uint64_t seed = 0; seed < RACES; seed++) {
        const uint64_t key = gt_random_bits(7, seed);
        run_race(&r, disturb, key);
        dropped += ranking_winner(r.scores, FIELD) != FIELD - 1;
        for (size_t i = 0; i < FIELD; i++) {
            if (r.scores[i].count < FEWEST_FOR_CONFIDENCE) continue;
            const double truth = true_median(&r, i, disturb, key, still_median);
            intervals++;
            covering += r.scores[i].low <= truth && truth <= r.scores[i].high;
        }
    }
    print_message("the best lost %d of %d races, and %.1f%% of intervals cover\n", dropped, RACES,
                  100.0 * covering / intervals);
    assert_true(100 * dropped < RACES);
    assert_true(intervals >= 2 * RACES && covering >= 0.95 * intervals);
}

/* A crowded race drops a candidate after as few as two samples. */
static int screenings_that_drop_the_best(noise *disturb) {
    int dropped = 0;
    for (uint64_t seed = 0; seed < RACES; seed++) {
        double best[FEWEST_FOR_CONFIDENCE], rival[FEWEST_FOR_CONFIDENCE];
        bool is_out = false;
        for (size_t count = 1; count <= FEWEST_FOR_CONFIDENCE && !is_out; count++) {
            best[count - 1] = disturb(gt_random_bits(8, seed), 2 * count);
            rival[count - 1] = 1.02 * disturb(gt_random_bits(8, seed), 2 * count + 1);
            const estimate scores[] = {estimate_of(best, count), estimate_of(rival, count)};
            is_out = ranking_is_screened_out(&scores[0], &scores[1]);
        }
        dropped += is_out;
    }
    return dropped;
}

TEST(screening_keeps_the_best_and_drops_a_clear_loser) {
    assert_int_equal(screenings_that_drop_the_best(jitter), 0);
    assert_int_equal(screenings_that_drop_the_best(drift), 0);
    print_message("stalls screen the best out of %d of %d races\n",
                  screenings_that_drop_the_best(heavy_tails), RACES);
    assert_true(100 * screenings_that_drop_the_best(heavy_tails) < 2 * RACES);
    const estimate best = {2, 1, 0.99, 1.01};
    assert_true(ranking_is_screened_out(&(estimate){2, 1.2, 1.19, 1.21}, &best));
    assert_false(ranking_is_screened_out(&(estimate){2, 1.6, 1.1, 2.1}, &best));
    assert_false(ranking_is_screened_out(&(estimate){1, 9, 9, 9}, &best));
}

TEST(races_are_sound_under_jitter) { races_are_sound(jitter); }

TEST(races_are_sound_under_drift) { races_are_sound(drift); }

TEST(races_are_sound_under_heavy_tails) { races_are_sound(heavy_tails); }

TEST(races_are_sound_under_two_modes) { races_are_sound(two_modes); }

RUN_TESTS(CASE(screening_keeps_the_best_and_drops_a_clear_loser),
          CASE(races_are_sound_under_jitter), CASE(races_are_sound_under_drift),
          CASE(races_are_sound_under_heavy_tails), CASE(races_are_sound_under_two_modes))
