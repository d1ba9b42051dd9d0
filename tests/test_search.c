/* Spaces too large to try whole, and budgets. */
#include "harness/race/search.h"
#include "harness/util/alloc.h"
#include "tests/support/shell.h"

static const char *const ten[] = {"0", "1", "2", "3", "4", "5", "6", "7", "8", "9", NULL};
static const gt_param params[] = {
    {"a", "", ten}, {"b", "", ten}, {"c", "", ten}, {"d", "", ten}, {0}};

/* A valley that runs across a and b, with roughness on top. Its place depends on the seed. */
static double landscape(const gt_candidate *c, uint64_t seed) {
    double away[4];
    uint64_t index = 0;
    for (int i = 0; i < 4; i++) {
        away[i] = c->choice[i] - (double)(gt_random_bits(seed, (uint64_t)i) % 10);
        index = 10 * index + (uint64_t)c->choice[i];
    }
    if (c->choice[2] + c->choice[3] == 3) return INFINITY; /* these fail */
    return (1 + 0.2 * fabs(away[0] + away[1]) + 0.04 * fabs(away[0] - away[1]) +
            0.1 * fabs(away[2]) + 0.02 * away[3] * away[3]) *
           (1 + 0.03 * gt_random_uniform(seed + 1000, index));
}

static search start(const gt_variant *variant, const char *pattern, size_t quota, uint64_t seed) {
    search s = {.quota = quota, .seed = seed};
    assert_true(space_of(variant, pattern, PUSH(s.spaces, s.space_count)));
    return s;
}

static double finish(search *s, uint64_t seed) {
    gt_candidate next[MOST_PROPOSED];
    double best = INFINITY;
    size_t proposed = 0;
    for (size_t count = 0; (count = search_propose(s, next)); proposed += count) {
        for (size_t i = 0; i < count; i++) {
            assert_true(search_covers(s, &next[i]));
            search_note(s, &next[i], landscape(&next[i], seed));
            best = fmin(best, landscape(&next[i], seed));
        }
    }
    assert_int_equal(proposed, s->quota); /* so none came twice */
    assert_int_equal(s->count, s->quota);
    search_clear(s);
    return best;
}

TEST(a_search_of_10000_finds_the_best_or_nearly) {
    enum { TRIALS = 100 };
    const gt_variant variant = {.name = "v", .params = params};
    double sum = 0;
    for (uint64_t seed = 0; seed < TRIALS; seed++) {
        double best = INFINITY;
        gt_candidate c;
        for (bool more = gt_candidate_first(&variant, &c); more; more = gt_candidate_next(&c))
            best = fmin(best, landscape(&c, seed));
        search s = start(&variant, "v", 256, seed);
        sum += log(finish(&s, seed) / best);
    }
    print_message("its finds take %.4f of the best time\n", exp(sum / TRIALS));
    assert_true(exp(sum / TRIALS) < 1.01);
}

static bool is_rare(const gt_candidate *c) {
    return c->choice[0] == c->choice[1] && c->choice[1] == c->choice[2];
}

TEST(a_search_keeps_to_its_pins_and_its_constraint) {
    const gt_variant variant = {.name = "v", .params = params, .allows = is_rare};
    search s = start(&variant, "v:d=4", 9, 1);
    assert_true(isfinite(finish(&s, 1)));
}

TEST(a_sweep_searches_a_large_space_and_resumes_the_search) {
    HOST(0, RIG "--variants vast,honest --dry-run");
    HAS(printed, "rig: 257 candidates, with 1 larger space searched");
    HOST(0, RIG "--variants vast --search 40 --db vast.db");
    SELECTS("40", "vast.db", "SELECT count(*) FROM results");
    HOST(0, RIG "--variants vast --search 120 --db vast.db");
    HAS(complained, "measuring 80 more of a search, against");
    SELECTS("120|a=7:b=2:c=5:d=8", "vast.db",
            "SELECT (SELECT count(*) FROM results), params FROM results WHERE winner");
    HOST(0, RIG "--variants vast --search 120 --db vast.db");
    HAS(printed, "(from the database)");
}

TEST(a_budget_is_spread_over_the_cases_and_ends_a_search) {
    HOST(0, RIG "n=1..3 --variants vast --search 10000 --budget 9s --db spread.db");
    SELECTS("1|1 1|1 1|1", "spread.db",
            "SELECT sum(winner), count(*) BETWEEN 2 AND 300 FROM results GROUP BY case_id");
}

TEST(a_step_that_outlasts_the_budget_is_stopped) {
    HOST(0, RIG "--variants hangs --budget 2s --db stopped.db");
    SELECTS("skipped|no budget left", "stopped.db", "SELECT status, reason FROM results");
    HAS(complained, "1 unfinished when the budget ran out");
}

TEST(a_hopeless_candidate_is_skipped_with_its_bound) {
    HOST(0, RIG "--variants dawdles --db hopeless.db");
    SELECTS("s=0|ok|1 s=9|skipped|0", "hopeless.db",
            "SELECT params, status, winner FROM results ORDER BY 1");
    HAS(printed, "hopeless: it takes more than");
    HOST(0, RIG "--variants dawdles --db hopeless.db");
    HAS(printed, "(from the database)");
    HOST(0, RIG "--variants dawdles --seed 2 --db hopeless.db");
    SELECTS("2", "hopeless.db", "SELECT run_id FROM results WHERE cause = 'hopeless'");
}

TEST(an_exhaustive_sweep_gives_every_candidate_its_due) {
    HOST(0, RIG "--variants honest,slow,prepares --db all.db && " RIG
                "--variants honest,slow,prepares --exhaustive --db all.db");
    SELECTS("3", "all.db", "SELECT count(*) FROM results WHERE samples >= 10 AND run_id = 2");
    SELECTS("1", "all.db",
            "SELECT seconds >= 1.5 FROM run_times WHERE name = 'samples' AND run_id = 2");
}

TEST(refining_finds_the_crossover) {
    /* 80 ms over the reuse, against 4 ms. */
    HOST(0, RIG "reuse=1,1024 n=8,64 --variants honest,prepares --refine 2 --db fine.db");
    SELECTS("1|honest 6|honest 32|prepares 1024|prepares", "fine.db",
            "SELECT DISTINCT text, variant FROM results JOIN case_values USING (case_id) WHERE "
            "winner AND name = 'reuse' ORDER BY number");
    SELECTS("8 64", "fine.db",
            "SELECT DISTINCT text FROM case_values WHERE name = 'n' ORDER BY number");
}

RUN_TESTS(CASE(a_search_of_10000_finds_the_best_or_nearly),
          CASE(a_search_keeps_to_its_pins_and_its_constraint),
          CASE(a_sweep_searches_a_large_space_and_resumes_the_search),
          CASE(a_budget_is_spread_over_the_cases_and_ends_a_search),
          CASE(a_step_that_outlasts_the_budget_is_stopped),
          CASE(a_hopeless_candidate_is_skipped_with_its_bound),
          CASE(an_exhaustive_sweep_gives_every_candidate_its_due),
          CASE(refining_finds_the_crossover))
