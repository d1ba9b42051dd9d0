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

typedef double scorer(const gt_candidate *candidate, uint64_t seed);

/* Scores the next batch, and gives its size. */
static size_t step(search *s, scorer *score, uint64_t seed) {
    gt_candidate next[MOST_PROPOSED];
    const size_t had = s->count, count = search_propose(s, next);
    assert_int_equal(s->count, had + count); /* so none came twice */
    for (size_t i = 0; i < count; i++) {
        assert_true(search_covers(s, &next[i]));
        search_note(s, &next[i], score(&next[i], seed));
    }
    return count;
}

static double best_after(search *s, scorer *score, uint64_t seed) {
    double best = INFINITY;
    while (step(s, score, seed)) continue;
    assert_int_equal(s->count, s->quota);
    for (size_t i = 0; i < s->count; i++) best = fmin(best, s->scores_s[i]);
    search_clear(s);
    return best;
}

TEST(a_search_of_10000_finds_the_best_or_nearly) {
    enum { TRIALS = 20 };
    const gt_variant variant = {.name = "v", .params = params};
    double sum = 0;
    for (uint64_t seed = 0; seed < TRIALS; seed++) {
        double best = INFINITY;
        gt_candidate c;
        for (bool more = gt_candidate_first(&variant, &c); more; more = gt_candidate_next(&c))
            best = fmin(best, landscape(&c, seed));
        search s = start(&variant, "v", 100, seed);
        sum += log(best_after(&s, landscape, seed) / best);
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
    assert_true(isfinite(best_after(&s, landscape, 1)));
}

TEST(a_search_meets_any_quota_and_stops_when_none_is_left) {
    const gt_variant variant = {.name = "v", .params = params};
    for (size_t quota = 1; quota <= 40; quota++) {
        search s = start(&variant, "v", quota, quota);
        best_after(&s, landscape, 1);
    }
    search s = start(&variant, "v:a=1:b=2", 1000, 1);
    assert_true(space_of(&variant, "v:a=1:c=2:d=5", PUSH(s.spaces, s.space_count)));
    assert_true(space_of(&variant, "v:a=9:b=9:c=9:d=9", PUSH(s.spaces, s.space_count)));
    while (step(&s, landscape, 1)) continue;
    assert_int_equal(s.count, 100 + 9 + 1);
    search_clear(&s);
}

TEST(a_seed_fixes_the_order_and_batches_are_full) {
    const gt_variant variant = {.name = "v", .params = params};
    search runs[3];
    for (int i = 0; i < 3; i++) {
        runs[i] = start(&variant, "v", 132, i / 2);
        for (size_t count = 0; (count = step(&runs[i], landscape, 1));)
            assert_in_range(count, 8, MOST_PROPOSED);
    }
    const size_t size = 132 * sizeof(gt_candidate);
    assert_memory_equal(runs[0].seen.items, runs[1].seen.items, size);
    assert_memory_not_equal(runs[0].seen.items, runs[2].seen.items, size);
    for (int i = 0; i < 3; i++) search_clear(&runs[i]);
}

static double constant(const gt_candidate *c, uint64_t seed) {
    (void)c;
    return seed == 0 ? INFINITY : seed == 1 ? NAN : (double)seed - 2;
}

TEST(a_search_goes_on_when_all_fail_or_all_tie) {
    const gt_variant variant = {.name = "v", .params = params};
    for (uint64_t seed = 0; seed < 4; seed++) {
        search s = start(&variant, "v", 60, seed);
        assert_true(best_after(&s, constant, seed) == (seed < 2 ? INFINITY : (double)seed - 2));
    }
}

/* All fail but those near one point, which is the best. */
static double island(const gt_candidate *c, uint64_t seed) {
    int away = 0;
    for (int i = 0; i < 4; i++) away += abs(c->choice[i] - 2 - (int)((seed + (uint64_t)i) % 6));
    return away > 3 ? INFINITY : 1.0 + away;
}

TEST(an_old_winner_leads_the_search_to_its_neighbours) {
    const gt_variant variant = {.name = "v", .params = params};
    for (uint64_t seed = 0; seed < 6; seed++) {
        gt_candidate old = {.variant = &variant};
        for (int i = 0; i < 4; i++) old.choice[i] = 2 + (int)((seed + (uint64_t)i) % 6) + (i < 2);
        search s = start(&variant, "v", 100, seed);
        search_note(&s, &old, INFINITY); /* as it is until it has been measured */
        search_note(&s, &old, island(&old, seed));
        assert_true(best_after(&s, island, seed) == 1);
    }
}

TEST(a_search_follows_scores_that_are_revised) {
    const gt_variant variant = {.name = "v", .params = params};
    search s = start(&variant, "v", 140, 1);
    while (s.count < 60) step(&s, landscape, 1);
    for (size_t i = 0; i < s.count; i++)
        search_note(&s, &s.seen.items[i], landscape(&s.seen.items[i], 2));
    assert_int_equal(s.count, 60);
    assert_true(best_after(&s, landscape, 2) < 1.05);
}

TEST(a_long_search_resumes_and_finds_the_last_that_are_left) {
    const gt_variant variant = {.name = "v", .params = params};
    search s = start(&variant, "v", 10000, 1);
    gt_candidate c;
    int index = 0;
    for (bool more = gt_candidate_first(&variant, &c); more; more = gt_candidate_next(&c))
        if (index++ % 200) search_note(&s, &c, landscape(&c, 1));
    assert_true(isfinite(best_after(&s, landscape, 1)));
}

/* One pair of words is best, and the size that is declared last. */
static double by_words(const gt_candidate *c, uint64_t seed) {
    return 1 + fabs(log2(gt_candidate_int(c, "size") / 48.0)) + 0.1 * c->choice[3] +
           (c->choice[0] != (int)seed) + (c->choice[1] != 5 - (int)seed);
}

TEST(values_may_be_words_or_numbers_in_any_order) {
    static const char *const words[] = {"row", "column", "nan", "1e999", "", "-3", NULL},
                             *const sizes[] = {"256", "8", "1024", "32", "96", "16", "48", NULL},
                             *const only[] = {"1", NULL};
    const gt_param mixed[] = {{"in", "", words}, {"out", "", words}, {"size", "", sizes},
                              {"d", "", ten},    {"one", "", only},  {0}};
    const gt_variant variant = {.name = "v", .params = mixed};
    for (uint64_t seed = 0; seed < 6; seed++) {
        search s = start(&variant, "v", 100, seed);
        assert_true(best_after(&s, by_words, seed) == 1);
    }
}

#define REPLAY "$TEST_BUILD/tests/benchmarks/search "

TEST(recorded_spaces_are_replayed) {
    HOST(0, "mkdir spaces && (printf '\\357\\273\\277layout, n,ms\\r\\n' && seq 60 | awk '"
            "{ print \"row,\" $1 \",\" ($1 %% 7 ? 100 - $1 : \"\") \"\\r\";"
            "  print \"\\\"a,b\\\",\" $1 \",\" 200 - $1 \"\\r\" }') >spaces/a.csv && " REPLAY
            "spaces 2");
    HAS(printed, "120 candidates");
    HAS(printed, "evaluations=100 mean=1.0000 worst=1.0000\nevaluations=256 mean=1.0000");
}

TEST(a_bad_recording_is_refused) {
    static const char *const cases[][2] = {
        {"a,time\\n1,2\\n", "a.csv: the first line must name the parameters and `ms`"},
        {"a,ms\\n1,2\\n2\\n", "a.csv:3: expected 2 fields, found 1"},
        {"a,ms\\n1,fast\\n", "a.csv:2: ms must be a positive number or empty, not 'fast'"},
        {"a,ms\\n1,2\\n1,3\\n", "the same parameters as line"},
        {"a,ms\\n1,\\n", "a.csv: no row has a time"},
        {"", "a.csv: no row has a time"}};
    HOST(2, "mkdir bad && " REPLAY "bad");
    HAS(complained, "bad: it has no .csv file");
    HOST(2, REPLAY "''");
    HAS(complained, "SPACES=DIR");
    for (size_t i = 0; i < COUNT(cases); i++) {
        HOST(2, "printf '%s' >bad/a.csv && " REPLAY "bad", cases[i][0]);
        HAS(complained, cases[i][1]);
    }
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
          CASE(a_search_meets_any_quota_and_stops_when_none_is_left),
          CASE(a_seed_fixes_the_order_and_batches_are_full),
          CASE(a_search_goes_on_when_all_fail_or_all_tie),
          CASE(an_old_winner_leads_the_search_to_its_neighbours),
          CASE(a_search_follows_scores_that_are_revised),
          CASE(a_long_search_resumes_and_finds_the_last_that_are_left),
          CASE(values_may_be_words_or_numbers_in_any_order), CASE(recorded_spaces_are_replayed),
          CASE(a_bad_recording_is_refused),
          CASE(a_sweep_searches_a_large_space_and_resumes_the_search),
          CASE(a_budget_is_spread_over_the_cases_and_ends_a_search),
          CASE(a_step_that_outlasts_the_budget_is_stopped),
          CASE(a_hopeless_candidate_is_skipped_with_its_bound),
          CASE(an_exhaustive_sweep_gives_every_candidate_its_due),
          CASE(refining_finds_the_crossover))
