/* What a database holds after several sweeps, and the files that must be left alone. */
#include "tests/support/shell.h"

TEST(the_results_view_starts_with_its_promised_columns) {
    HOST(0, "printf '[small]\\nop = gemm\\nn = 2\\nbatch = 3\\n' >c.ini && gputune sweep c.ini");
    HAS(complained, "Database: results/gputune.db");
    SELECTS("op case_name case_key device variant kind params status reason score_s prepare_s "
            "run_s ci_low_s ci_high_s samples error winner",
            "results/gputune.db", "SELECT name FROM pragma_table_info('results') LIMIT 17");
    SELECTS("gemm|small|gemm n=2 batch=3|openblas|cpu|ok|1", "results/gputune.db",
            "SELECT op, case_name, case_key, variant, kind, status, ci_low_s <= score_s AND "
            "score_s <= ci_high_s FROM results WHERE winner");
    SELECTS("skipped|0", "results/gputune.db",
            "SELECT DISTINCT status, winner FROM results WHERE kind != 'cpu'");
}

TEST(a_rerun_measures_nothing_and_fresh_deletes_nothing) {
    HOST(0, RIG "--variants honest,picky,gpu-honest --db again.db && " RIG
                "--variants honest,picky,gpu-honest --db again.db");
    HAS(printed, "(from the database)");
    SELECTS("1|3", "again.db", "SELECT (SELECT count(*) FROM runs), count(*) FROM outcomes");
    HOST(0, RIG "--variants winner --fresh --db again.db");
    SELECTS("2|4", "again.db", "SELECT (SELECT count(*) FROM runs), count(*) FROM outcomes");
    SELECTS("3|1", "again.db", "SELECT count(*), sum(winner) FROM results");
}

TEST(a_new_variant_races_the_standing_winner) {
    HOST(0, RIG "--variants honest,chatty --db new.db && " RIG
                "--variants honest,chatty,slow --db new.db");
    HAS(complained, "rig: measuring 1 new, against 1 standing leader\n");
    SELECTS("chatty|0|1 honest|1|2 slow|0|2", "new.db",
            "SELECT variant, winner, run_id FROM results ORDER BY variant");
}

TEST(an_outcome_of_changed_code_or_software_does_not_compete) {
    HOST(0, RIG "n=1,2 --variants honest,slow --db stale.db && RIG_REVISED=honest " RIG
                "n=1 --variants honest,slow --db stale.db");
    SELECTS("rig n=1|1|1|2 rig n=2|0|0|1", "stale.db",
            "SELECT case_key, winner, is_current, run_id FROM results WHERE variant = 'honest' "
            "ORDER BY case_key");
    HOST(0, "gputune table --db stale.db");
    HAS(complained, "Left out: 1 case");
    HOST(0, "RIG_REVISED=honest NVIDIA_TF32_OVERRIDE=0 " RIG "n=3 --variants honest --db stale.db");
    SELECTS("rig n=3", "stale.db", "SELECT case_key FROM results WHERE is_current");
}

TEST(a_rerun_says_what_has_changed_and_keeps_the_history) {
    static const char *const changes[][2] = {
        {"RIG_REVISED=honest", "1 whose code has changed"},
        {"RIG_REVISED=rig", "1 whose inputs or check have changed"},
        {"RIG_REVISED=rig NVIDIA_TF32_OVERRIDE=0",
         "other software (NVIDIA_TF32_OVERRIDE was not set, and is 0)"},
        {"RIG_REVISED=rig", "other software (NVIDIA_TF32_OVERRIDE was 0, and is not set)"},
    };
    HOST(0, RIG "--variants honest --db why.db");
    for (size_t i = 0; i < COUNT(changes); i++) {
        HOST(0, "%s " RIG "--variants honest --db why.db", changes[i][0]);
        HAS(complained, changes[i][1]);
    }
    query("why.db", "UPDATE runs SET environment = 'old'; UPDATE run_facts SET value = '0.1' WHERE "
                    "name = 'openblas'");
    HOST(0, "RIG_REVISED=rig " RIG "--variants honest --db why.db");
    HAS(complained, "(openblas was 0.1, and is ");
    query("why.db", "UPDATE devices SET name = 'Another GPU'");
    HOST(0, "RIG_REVISED=rig " RIG "--variants honest --db why.db");
    HAS(complained, "The results for Another GPU are kept, and do not count on this device");
    SELECTS("7|2", "why.db", "SELECT count(*), (SELECT sum(winner) FROM results) FROM outcomes");
}

TEST(a_longer_timeout_or_another_seed_measures_again) {
    HOST(1, RIG "--variants slow --timeout 5ms --db retry.db");
    HOST(0, RIG "--variants slow --db retry.db && " RIG "--variants slow --seed 5 --db retry.db");
    SELECTS("timeout|1 ok|1 ok|5", "retry.db",
            "SELECT status, seed FROM outcomes JOIN races ON races.id = race_id ORDER BY races.id");
    HOST(1,
         RIG "n=1e14 --variants slow --db memory.db; " RIG "n=1e14 --variants slow --db memory.db");
    SELECTS("declined declined", "memory.db", "SELECT status FROM outcomes");
}

TEST(a_newcomer_must_beat_the_best_so_far_when_the_winner_is_stale) {
    HOST(0, RIG "--variants slow-at-first,honest --db best.db && RIG_REVISED=slow-at-first " RIG
                "--variants slow --db best.db");
    SELECTS("honest", "best.db", "SELECT variant FROM results WHERE winner");
}

TEST(a_variant_that_is_gone_stops_competing) {
    HOST(0, "gputune sweep --plugin $RIGGED gemm n=2 batch=2 --db gone.db && gputune sweep gemm "
            "n=2 batch=2 "
            "--db gone.db");
    SELECTS("tf32", "gone.db", "SELECT variant FROM results WHERE NOT is_current");
}

static void table_has(const char *database, const char *rows) {
    HOST(0, "gputune table --db %s --format csv | tail -n +2 | cut -d, -f4,5", database);
    assert_string_equal(printed, rows);
}

TEST(other_thread_settings_measure_again_and_take_nothing_from_the_table) {
    HOST(0, "OMP_NUM_THREADS=2 " RIG "n=1..3 --variants honest --db t.db && OMP_NUM_THREADS=1 " RIG
            "n=1 --variants honest --db t.db");
    HAS(complained, "1 last measured with other thread settings (threads was 2, and is 1)");
    HOST(0,
         "OMP_NUM_THREADS=3 " RIG "n=2 --variants honest --budget 1ms --db t.db && "
         "OPENBLAS_NUM_THREADS=3 OMP_PROC_BIND=false " RIG "n=3 --variants slow --db t.db && "
         "OMP_NUM_THREADS=5 " RIG "n=4 --variants honest --db u.db && gputune merge -o t.db u.db");
    table_has("t.db", "rig n=1,honest\nrig n=2,honest\nrig n=3,honest\nrig n=4,honest\n");
    LACKS(complained, "Left out");
}

TEST(a_sweep_without_a_plugin_takes_no_case_from_the_table) {
    HOST(0, "gputune sweep --plugin $RIGGED gemm n=2 batch=2 --variants tf32,openblas --db p.db");
    query("p.db", "UPDATE outcomes SET status = 'ok', score_s = 1e-9 WHERE id = (SELECT outcome_id "
                  "FROM results WHERE variant = 'tf32'); UPDATE outcomes SET won = score_s = 1e-9");
    HOST(0, "gputune sweep inverse n=2 batch=2 --db p.db");
    table_has("p.db", "gemm n=2 batch=2,tf32\ninverse n=2 batch=2,lapack\n");
    HOST(0, "gputune sweep gemm n=3 batch=2 --db p.db");
    table_has("p.db",
              "gemm n=2 batch=2,openblas\ngemm n=3 batch=2,openblas\ninverse n=2 batch=2,lapack\n");
    HAS(complained, "was absent from a sweep. The next best stands in");
}

TEST(a_table_accounts_for_every_case_that_lacks_its_winner) {
    HOST(1, RIG "n=1 --variants honest,slow --db a.db && " RIG
                "n=2 --variants guesses --db a.db && " RIG "n=3 --variants bad-nan --db a.db");
    query("a.db",
          "UPDATE outcomes SET status = 'crashed', score_s = NULL, won = 0 WHERE id = (SELECT "
          "outcome_id FROM results WHERE variant = 'honest')");
    table_has("a.db", "rig n=1,slow\n");
    HAS(complained, "Left out: 1 case whose correct candidates are all heuristic");
    HAS(complained, "Left out: 1 case with no candidate that was timed and correct");
}

TEST(cases_past_the_budget_are_skipped_and_taken_up_later) {
    HOST(0, RIG "n=1..3 --variants honest --budget 1ms --db budget.db");
    SELECTS("skipped|no budget left|3", "budget.db",
            "SELECT status, reason, count(*) FROM results GROUP BY status");
    HOST(0, RIG "n=1..3 --variants honest --db budget.db && " RIG
                "n=1..3 --variants honest --fresh --budget 1ms --db budget.db");
    SELECTS("3", "budget.db", "SELECT sum(winner) FROM results");
}

TEST(two_sweeps_share_a_database) {
    HOST(0, RIG "n=1..3 --variants honest --db two.db & " RIG
                "n=4..6 --variants honest --db two.db && wait $!");
    SELECTS("6", "two.db", "SELECT sum(winner) FROM results");
}

TEST(a_foreign_or_later_database_is_left_alone) {
    write_file("notes.db", "These are notes, and not a database of any kind at all.\n");
    query("other.db", "CREATE TABLE mine (x)");
    HOST(0, RIG "--variants honest --db later.db");
    query("later.db", "PRAGMA user_version = 99");
    static const char *const files[][2] = {{"notes.db", "not a gputune database"},
                                           {"other.db", "not a gputune database"},
                                           {"later.db", "format version 99"}};
    for (size_t i = 0; i < COUNT(files); i++) {
        HOST(2, "cp %s before; " RIG "--variants honest --db %s", files[i][0], files[i][0]);
        HAS(complained, files[i][1]);
        HOST(2, "gputune table --db %s", files[i][0]);
        HOST(0, "cmp before %s", files[i][0]);
    }
}

TEST(output_never_replaces_the_database) {
    HOST(2, RIG
         "--variants honest --db keep.db && gputune table --db keep.db --format text -o ./keep.db");
    HOST(2, "gputune report --db keep.db -o keep.db");
    SELECTS("1", "keep.db", "SELECT count(*) FROM results");
}

RUN_TESTS(CASE(the_results_view_starts_with_its_promised_columns),
          CASE(a_rerun_measures_nothing_and_fresh_deletes_nothing),
          CASE(a_new_variant_races_the_standing_winner),
          CASE(an_outcome_of_changed_code_or_software_does_not_compete),
          CASE(a_rerun_says_what_has_changed_and_keeps_the_history),
          CASE(a_longer_timeout_or_another_seed_measures_again),
          CASE(a_newcomer_must_beat_the_best_so_far_when_the_winner_is_stale),
          CASE(a_variant_that_is_gone_stops_competing),
          CASE(other_thread_settings_measure_again_and_take_nothing_from_the_table),
          CASE(a_sweep_without_a_plugin_takes_no_case_from_the_table),
          CASE(a_table_accounts_for_every_case_that_lacks_its_winner),
          CASE(cases_past_the_budget_are_skipped_and_taken_up_later),
          CASE(two_sweeps_share_a_database), CASE(a_foreign_or_later_database_is_left_alone),
          CASE(output_never_replaces_the_database))
