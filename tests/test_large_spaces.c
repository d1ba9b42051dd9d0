/* Many parameters and operands, and constraints that allow few of very many combinations. */
#include "harness/race/search.h"
#include "harness/util/alloc.h"
#include "tests/support/shell.h"

static const char *const digits[] = {"0", "1", "2", "3", "4", "5", "6", "7", "8", "9", NULL};
static const char *const names[] = {"a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l"};
static long calls;

static gt_variant variant_of(int count, bool (*allows)(const gt_candidate *)) {
    static gt_param params[COUNT(names) + 1];
    for (int i = 0; i <= count; i++)
        params[i] = i < count ? (gt_param){names[i], "", digits} : (gt_param){0};
    calls = 0;
    return (gt_variant){.name = "v", .params = params, .allows = allows};
}

/* Seeded rules, each on two parameters, in no particular order. */
static struct { int first, second, modulus; } rules[6];

static bool obeys_rules(const gt_candidate *c) {
    for (size_t i = 0; i < COUNT(rules); i++)
        if ((gt_candidate_int(c, names[rules[i].first]) +
             3 * gt_candidate_int(c, names[rules[i].second]) + (int)i) %
            rules[i].modulus)
            return false;
    return true;
}

/* Six more parameters, which make the space large enough to be pruned. */
static bool obeys_rules_with_zeros(const gt_candidate *c) {
    for (int i = 6; i < 12; i++)
        if (gt_candidate_int(c, names[i])) return false;
    return obeys_rules(c);
}

TEST(pruning_finds_just_what_trying_every_combination_does) {
    long total = 0;
    for (uint64_t seed = 0; seed < 20; seed++) {
        for (uint64_t i = 0; i < COUNT(rules); i++) {
            const uint64_t bits = gt_random_bits(seed, i) % 1080;
            rules[i].first = (int)(bits % 6), rules[i].second = (int)(bits / 6 % 6),
            rules[i].modulus = 1 + (int)(bits / 36 % 5);
        }
        const gt_variant variant = variant_of(12, obeys_rules_with_zeros);
        static bool found[1000000];
        memset(found, 0, sizeof found);
        gt_candidate c;
        for (bool more = gt_candidate_first(&variant, &c); more;
             more = gt_candidate_next(&c), total++) {
            int number = 0;
            for (int i = 0; i < 6; i++) number = 10 * number + c.choice[i];
            assert_false(found[number]);
            found[number] = true;
        }
        assert_non_null(c.variant);
        for (int number = 0; number < 1000000; number++) {
            for (int i = 5, rest = number; i >= 0; i--, rest /= 10) c.choice[i] = rest % 10;
            REQUIRE(found[number] == obeys_rules(&c), "seed %d, %06d", (int)seed, number);
        }
    }
    assert_true(total > 10000);
}

/* The last pair is tested first, against the declared order. Each has two solutions. */
static bool pairs_multiply_to_35(const gt_candidate *c) {
    calls++;
    for (int i = 10; i >= 0; i -= 2)
        if (gt_candidate_int(c, names[i]) * gt_candidate_int(c, names[i + 1]) != 35) return false;
    return true;
}

static bool last_is_impossible(const gt_candidate *c) {
    calls++;
    return gt_candidate_int(c, "l") > 9;
}

TEST(a_trillion_combinations_take_few_calls) {
    gt_variant variant = variant_of(12, pairs_multiply_to_35);
    gt_candidate c;
    int count = 0;
    for (bool more = gt_candidate_first(&variant, &c); more; more = gt_candidate_next(&c)) count++;
    assert_int_equal(count, 64);
    assert_in_range(calls, 64, 100000);
    variant = variant_of(12, last_is_impossible);
    assert_true(!gt_candidate_first(&variant, &c) && c.variant && calls < 100);
}

static search search_of(const gt_variant *variant, size_t quota) {
    search s = {.quota = quota};
    PUSH(s.spaces, s.space_count)->origin.variant = variant;
    return s;
}

TEST(a_search_spreads_over_a_sparse_space) {
    const gt_variant variant = variant_of(12, pairs_multiply_to_35);
    search s = search_of(&variant, 64);
    gt_candidate next[MOST_PROPOSED];
    const size_t count = search_propose(&s, next);
    int with_last_value = 0;
    for (size_t i = 0; i < count; i++) with_last_value += gt_candidate_is(&next[i], "a", "7");
    assert_true(with_last_value > 0 && with_last_value < (int)count);
    while (search_propose(&s, next)) continue;
    assert_int_equal(s.count, 64);
    search_clear(&s);
}

/* It allows one in a million. */
static bool pairs_add_to_9(const gt_candidate *c) {
    calls++;
    for (int i = 0; i < 12; i += 2)
        if (gt_candidate_int(c, names[i]) + gt_candidate_int(c, names[i + 1]) != 9) return false;
    return true;
}

/* Gives the least sum of the odd parameters that it finds, plus one. */
static double least_sum_found(const gt_variant *variant, size_t quota) {
    search s = search_of(variant, quota);
    gt_candidate next[MOST_PROPOSED];
    double best = INFINITY;
    for (size_t count = 0; (count = search_propose(&s, next));) {
        for (size_t i = 0; i < count; i++) {
            double sum = 1;
            for (int param = 1; param < 12; param += 2) sum += next[i].choice[param];
            assert_true(variant->allows(&next[i]));
            search_note(&s, &next[i], sum);
            best = fmin(best, sum);
        }
    }
    assert_int_equal(s.count, quota);
    search_clear(&s);
    return best;
}

TEST(a_search_improves_where_no_single_change_is_allowed) {
    gt_variant variant = variant_of(12, pairs_multiply_to_35);
    assert_true(least_sum_found(&variant, 32) == 31);
    variant = variant_of(12, pairs_add_to_9);
    assert_true(least_sum_found(&variant, 150) <= 2);
    assert_in_range(calls, 150, 1000000);
}

static bool reads_choices(const gt_candidate *c) { return c->choice[0] == 9 && c->choice[5] == 1; }
static bool reads_both_ways(const gt_candidate *c) {
    return gt_candidate_int(c, "a") == c->choice[4];
}

TEST(a_constraint_may_read_the_choices_itself) {
    for (int mixes = 0; mixes < 2; mixes++) {
        const gt_variant variant = variant_of(6, mixes ? reads_both_ways : reads_choices);
        gt_candidate c;
        int count = 0;
        for (bool more = gt_candidate_first(&variant, &c); more; more = gt_candidate_next(&c))
            count++;
        assert_int_equal(count, mixes ? 100000 : 10000);
    }
}

TEST(a_constraint_that_cannot_be_pruned_is_refused) {
    const gt_variant variant = variant_of(12, reads_choices);
    const param_space space = {.origin.variant = &variant};
    gt_candidate c;
    assert_false(space_first(&space, &c));
    REFUSED(space_walk_status(&space, &c, &why), GT_INVALID, "test each rule as soon as");
}

TEST(an_operation_from_data_has_64_operands_and_64_parameters) {
    HOST(0,
         "cc -shared -fPIC -I$TEST_BUILD/include $TEST_ROOT/tests/plugins/from_data.c -o p.so && "
         "gputune sweep sum63 --plugin p.so --db m.db && gputune table --db m.db -o t.json && "
         "gputune table --db m.db -o t.h && cc -fsyntax-only t.h && "
         "gputune report --db m.db -o m.html && gputune run sum63 n=7 --table t.json --plugin p.so "
         "-o s.npy");
    SELECTS("4|1", "m.db",
            "SELECT count(*), sum(winner) FROM results WHERE status = 'ok' AND params LIKE "
            "'%%name_63=_'");
    char passed[GT_CANDIDATE_NAME_SIZE];
    snprintf(passed, sizeof passed, "%s passed",
             query("m.db", "SELECT params FROM results WHERE winner"));
    HAS(printed, passed);
    HOST(0, "gputune sweep sum63 --plugin p.so --db m.db");
    HAS(printed, "(from the database)");
}

RUN_TESTS(CASE(pruning_finds_just_what_trying_every_combination_does),
          CASE(a_trillion_combinations_take_few_calls), CASE(a_search_spreads_over_a_sparse_space),
          CASE(a_search_improves_where_no_single_change_is_allowed),
          CASE(a_constraint_may_read_the_choices_itself),
          CASE(a_constraint_that_cannot_be_pruned_is_refused),
          CASE(an_operation_from_data_has_64_operands_and_64_parameters))
