/* `gputune compare`. Its times are planted, so that no test depends on a clock. */
#include "harness/outputs/compare/verdict.h"
#include "tests/support/shell.h"

#include <jansson.h>

static reading timed(double median, double width, double host_share, double urgency) {
    return (reading){.score = {10, median, median / (1 + width / 2), median * (1 + width / 2)},
                     .limit_s = NAN,
                     .host_share = host_share,
                     .host_pace_s = urgency};
}

static reading stopped(outcome status, double limit_s) {
    return (reading){.status = status, .score = estimate_of(NULL, 0), .limit_s = limit_s};
}

#define JUDGES(expected, ...)                                                                      \
    assert_string_equal(verdict_name(judge(__VA_ARGS__)), verdict_name(expected))
static verdict judge(reading old, reading new) { return verdict_of(&old, &new, 1.05); }

TEST(a_change_counts_once_its_whole_interval_is_past_the_threshold) {
    const reading old = timed(1, 0.01, 0, 1);
    JUDGES(SLOWER, old, timed(1.1, 0.01, 0, 1));
    JUDGES(FASTER, old, timed(0.9, 0.01, 0, 1));
    JUDGES(SAME, old, timed(1.04, 0.01, 0, 1));
    JUDGES(UNCLEAR, old, timed(1.1, 0.2, 0, 1));
}

TEST(a_slower_host_excuses_only_what_the_host_paces) {
    JUDGES(UNCLEAR, timed(1, 0.04, 1, 1), timed(1.3, 0.04, 1, 1.3));
    JUDGES(SLOWER, timed(1, 0.04, 1, 1), timed(1.3, 0.04, 1, 1));
    JUDGES(SLOWER, timed(1, 0.04, 1, 1.3), timed(1.3, 0.04, 1, 1));
    JUDGES(SLOWER, timed(1, 0.04, 0, 1), timed(1.3, 0.04, 0, 1.3));
    JUDGES(SLOWER, timed(1, 0.001, 1, 1), timed(1.1, 0.001, 1, 1.3));
}

TEST(one_sample_or_many_cores_leave_more_doubt) {
    reading once = timed(1.1, 0, 1, 1), spread = timed(1.2, 0.06, 1, 1);
    once.score.count = 1;
    JUDGES(UNCLEAR, timed(1, 0, 1, 1), once);
    JUDGES(SLOWER, timed(1, 0.06, 1, 1), spread);
    spread.on_cpu = true;
    JUDGES(UNCLEAR, timed(1, 0.06, 1, 1), spread);
}

TEST(a_candidate_with_no_time_is_judged_by_why) {
    const reading ok = timed(1, 0.01, 0, 1);
    JUDGES(BROKE, ok, stopped(OUTCOME_WRONG, NAN));
    JUDGES(BROKE, ok, stopped(OUTCOME_DECLINED, NAN));
    JUDGES(BROKE, ok, stopped(OUTCOME_TIMEOUT, 30));
    JUDGES(MENDED, stopped(OUTCOME_CRASHED, NAN), ok);
    JUDGES(SLOWER, ok, stopped(OUTCOME_SKIPPED, 2));
    JUDGES(FASTER, stopped(OUTCOME_SKIPPED, 2), ok);
    JUDGES(UNTIMED, ok, stopped(OUTCOME_TIMEOUT, 0.5));
    JUDGES(MISSING, ok, stopped(OUTCOME_SKIPPED, NAN));
    JUDGES(UNTIMED, stopped(OUTCOME_OK, NAN), stopped(OUTCOME_OK, NAN));
    JUDGES(BROKE, ok, (reading){.status = OUTCOME_SKIPPED, .cause = CAUSE_NO_GPU});
    JUDGES(UNTIMED, stopped(OUTCOME_WRONG, NAN), stopped(OUTCOME_WRONG, NAN));
}

#define SCALE(factor)                                                                              \
    "UPDATE outcomes SET score_s = " #factor " * score_s, ci_low_s = " #factor                     \
    " * ci_low_s, ci_high_s = " #factor " * ci_high_s "
#define OF(variant)                                                                                \
    "candidate_id = (SELECT candidates.id FROM candidates JOIN variants ON variants.id = "         \
    "variant_id WHERE name = '" variant "')"

/* In both, guesses takes 1 ms and wins, and honest takes 2 ms. */
static void make_old_and_new(void) {
    HOST(0, "test -e old.db || " RIG "n=1,2 --variants honest,guesses,picky --db old.db");
    query("old.db",
          "UPDATE outcomes SET won = " OF(
              "guesses") ", samples = 10, host_pace_s = 1; UPDATE outcomes SET "
                         "score_s = 0.002 - 0.001 * won WHERE status = 'ok'; UPDATE outcomes SET "
                         "ci_low_s = 0.998 * score_s, ci_high_s = 1.002 * score_s");
    HOST(0, "cp old.db new.db");
}

TEST(a_planted_slowdown_exits_1_and_a_higher_threshold_lets_it_by) {
    make_old_and_new();
    HOST(0, "gputune compare old.db new.db");
    HAS(printed, "0 broke, 0 slower, 0 faster, 0 mended, 0 unclear, 4 same, 0 missing, 2 untimed");
    HAS(printed, "The environments are the same");
    query("new.db", SCALE(1.1) "WHERE race_id = 2 AND " OF("honest"));
    HOST(1, "gputune compare old.db new.db");
    HAS(printed, "rig n=2  honest     2.00 ms  2.20 ms  1.100  1.087 to 1.113");
    HAS(complained, "1 regression: 0 no longer correct, 1 slower");
    HOST(0, "gputune compare old.db new.db --threshold 15%% && gputune compare old.db new.db "
            "--winners && gputune compare new.db old.db");
    HAS(printed, "\nFaster:\n");
}

static void break_a_winner(void) {
    make_old_and_new();
    query("new.db",
          "UPDATE outcomes SET won = " OF(
              "honest") " WHERE race_id = 1; UPDATE outcomes SET status = 'wrong', "
                        "reason = 'a | <b>', score_s = NULL WHERE race_id = 1 AND " OF(
                            "guesses") "; UPDATE run_facts SET "
                                       "value = '9.9' WHERE name = 'openblas'; INSERT INTO "
                                       "run_facts VALUES (1, 50, 'driver', '999', 1)");
}

TEST(it_shows_what_broke_who_wins_now_and_what_differs) {
    break_a_winner();
    HOST(1, "gputune compare old.db new.db | tr -s ' '; gputune compare old.db new.db -o c.md");
    HAS(printed,
        "No longer correct:\n case candidate was is reason\n rig n=1 guesses ok wrong a | <b>\n");
    HAS(printed, " rig n=1 guesses 1.00 ms honest 2.00 ms\n");
    HAS(printed, " 9.9\n driver not set 999\n");
    HAS(read_file("c.md"), "| rig n=1 | guesses | ok | wrong | a \\| \\<b\\> |\n");
    HOST(1, "gputune compare old.db new.db --winners");
    HAS(printed, "guesses, now honest  1.00 ms  2.00 ms  2.000");
}

TEST(its_json_has_every_row) {
    break_a_winner();
    HOST(1, "gputune compare old.db new.db --format json");
    json_t *root = json_loads(printed, 0, NULL), *rows = NULL;
    const char *winner = NULL, *fact = NULL, *first = NULL;
    int regressions = 0;
    assert_int_equal(json_unpack(root, "{si so s[{ss}] s[{s{ss}}] s[{ss}]}", "regressions",
                                 &regressions, "rows", &rows, "rows", "verdict", &first,
                                 "winners_changed", "new", "candidate", &winner, "environment",
                                 "name", &fact),
                     0);
    assert_int_equal(regressions, 1);
    assert_int_equal(json_array_size(rows), 6);
    assert_string_equal(first, "broke");
    assert_string_equal(winner, "honest");
    assert_string_equal(fact, "openblas");
    json_decref(root);
}

TEST(two_runs_or_two_devices_of_one_database_compare) {
    make_old_and_new();
    query("new.db", SCALE(2) "; UPDATE runs SET uuid = 'other', environment = 'other'; UPDATE "
                             "races SET ended_at = ended_at + 9");
    HOST(0, "gputune merge -o runs.db old.db new.db && gputune compare --runs runs.db");
    HAS(printed, "\n  2  20");
    HOST(1, "gputune compare runs.db:1 runs.db:2");
    HAS(printed, "New times are 2.000 of the old");
    query("new.db", "UPDATE devices SET name = 'Slow GPU', is_gpu = 1; UPDATE revisions SET "
                    "environment = 'other'");
    query("old.db", "UPDATE devices SET name = 'Fast GPU', is_gpu = 1");
    HOST(0, "gputune merge -o devices.db old.db new.db && gputune compare devices.db:slow "
            "devices.db:fast");
    HAS(printed, "4 faster");
    HOST(2, "gputune compare devices.db old.db");
    HAS(complained, "write FILE:MODEL with one of: Fast GPU, Slow GPU");
}

TEST(what_was_not_measured_again_is_listed_and_fails_a_strict_gate) {
    make_old_and_new();
    query("new.db", "DELETE FROM outcomes WHERE race_id = 2");
    HOST(0, "gputune compare old.db new.db");
    HAS(printed, "Not measured again:\n  case     candidate  reason\n  rig n=2  guesses ");
    HAS(complained, "2 timed in old.db, and not in new.db");
    HOST(1, "gputune compare old.db new.db --strict");
    HOST(0, "gputune compare new.db old.db --strict");
}

TEST(a_gate_with_nothing_to_compare_does_not_open) {
    make_old_and_new();
    HOST(0, RIG "n=3 --variants guesses --db apart.db");
    static const char *const lines[][2] = {
        {"old.db apart.db", "have timed no candidate on a case in common"},
        {"old.db new.db --gpu-only", "have timed no candidate"},
        {"old.db new.db --format text -o apart.db", "apart.db is a database"},
        {"old.db", "needs old results and new ones"},
        {"old.db absent.db", "absent.db: No such file"},
        {"old.db:7 new.db", "old.db: there is no run 7"},
        {"old.db:H999 new.db", "no device has that name"},
        {"old.db new.db --threshold=-1", "must be a percentage"},
        {"old.db new.db --format csv", "text, markdown, json"},
        {"old.db:1 new.db --format text -o old.db", "would replace a file"}};
    for (size_t i = 0; i < COUNT(lines); i++) {
        HOST(2, "gputune compare %s", lines[i][0]);
        HAS(complained, lines[i][1]);
        assert_string_equal(printed, "");
    }
}

RUN_TESTS(CASE(a_change_counts_once_its_whole_interval_is_past_the_threshold),
          CASE(a_slower_host_excuses_only_what_the_host_paces),
          CASE(one_sample_or_many_cores_leave_more_doubt),
          CASE(a_candidate_with_no_time_is_judged_by_why),
          CASE(a_planted_slowdown_exits_1_and_a_higher_threshold_lets_it_by),
          CASE(it_shows_what_broke_who_wins_now_and_what_differs), CASE(its_json_has_every_row),
          CASE(two_runs_or_two_devices_of_one_database_compare),
          CASE(what_was_not_measured_again_is_listed_and_fails_a_strict_gate),
          CASE(a_gate_with_nothing_to_compare_does_not_open))
