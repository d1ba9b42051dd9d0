/* Shards, and joining their databases. */
#include "tests/support/shell.h"

#define QUICK " --variants guesses --db "

TEST(shards_part_the_cases_evenly_and_keep_a_repeated_one_together) {
    write_file("c.ini",
               "[a]\nop = gemm\nn = 1..4\nbatch = 1, 2\n[b]\nop = gemm\nn = 1\nbatch = 2\n");
    HOST(0, "gputune sweep c.ini --dry-run | grep : | sort >whole; for i in 0 1; do gputune sweep "
            "c.ini "
            "--dry-run --shard $i/2 | grep : >part$i; done; sort part0 part1 | cmp - whole && cut "
            "-d: -f1 part1");
    assert_string_equal(printed, "gemm n=1 batch=2\ngemm n=2 batch=1\ngemm n=3 batch=2\ngemm n=4 "
                                 "batch=1\ngemm n=1 batch=2\n");
}

TEST(a_bad_shard_is_refused) {
    static const char *const shards[] = {"2/2", "1", "-1/2", "0/0", "a/b", "0/2/3", "/"};
    for (size_t i = 0; i < COUNT(shards); i++) {
        HOST(2, "gputune sweep gemm --shard=%s", shards[i]);
        HAS(complained, "I from 0 to N - 1");
    }
    HOST(2, "gputune sweep gemm --shard 0/2 --refine 1");
    HAS(complained, "merge the shards");
}

TEST(merged_shards_are_a_whole_sweep_and_merging_again_changes_nothing) {
    HOST(0, "for i in 0 1 2 3; do " RIG "n=1..3 --shard $i/4" QUICK
            "s$i.db || exit 1; done; sha256sum s?.db >sums; "
            "gputune merge -o all.db s?.db && cp all.db before.db && sha256sum -c sums");
    HAS(printed, ": 3 cases\n");
    SELECTS("3|3", "all.db", "SELECT sum(winner), count(DISTINCT run_id) FROM results");
    HOST(0, "gputune merge -o all.db s?.db before.db all.db && cmp all.db before.db");
    HOST(0, RIG "n=1..3" QUICK "all.db");
    HAS(complained, "3 already in the database");
}

/* So that a table or column that is added, and not merged, shows. */
TEST(a_merge_copies_every_row_and_column) {
    HOST(0, RIG
         "n=1,2 --variants honest,picky,bad-nan --db rich.db && gputune profile gemm n=16 batch=40 "
         "--import $TEST_ROOT/tests/traces/loop.sqlite --db rich.db");
    query("rich.db", "INSERT INTO run_ceilings VALUES (1, 'copy', 2); UPDATE samples SET sm_mhz = "
                     "1, throttle_reasons = 2;"
                     "UPDATE outcomes SET cause = 'leak', limit_s = 3, tied = 1; UPDATE races SET "
                     "exhaustive = 1, other_processes = 2");
    HOST(0, "gputune merge -o copy.db rich.db");
    char *tables = strdup(query("rich.db", "SELECT name FROM sqlite_master WHERE type = 'table'")),
         *rest = tables;
    for (const char *table = NULL; (table = strsep(&rest, " "));)
        REQUIRE(
            strcmp(
                "0|1",
                query("rich.db",
                      "ATTACH 'copy.db' AS c; SELECT count(*), (SELECT count(*) > 0 FROM %s) FROM "
                      "(SELECT * FROM main.%s EXCEPT SELECT * FROM c.%s)",
                      table, table, table)) == 0,
            "%s differs", table);
    free(tables);
}

TEST(the_later_race_counts_in_whatever_order_they_are_merged) {
    HOST(0, RIG "--variants honest,slow --db early.db && " RIG
                "--variants slow,guesses --db late.db && gputune merge "
                "-o forth.db early.db late.db && gputune merge -o back.db late.db early.db");
#define WINNER                                                                                     \
    "SELECT variant, winner, substr(command, -7) FROM results JOIN runs ON runs.id = run_id "      \
    "ORDER BY variant"
    SELECTS("guesses|1|late.db honest|0|arly.db slow|0|late.db", "forth.db", WINNER);
    SELECTS("guesses|1|late.db honest|0|arly.db slow|0|late.db", "back.db", WINNER);
}

TEST(the_later_software_makes_the_earlier_stale_and_says_so) {
    HOST(0, RIG "n=1" QUICK "was.db && NVIDIA_TF32_OVERRIDE=0 " RIG "n=2" QUICK
                "is.db && gputune merge -o mixed.db is.db was.db");
    HAS(printed, "2 cases; 1 stale");
    SELECTS("rig n=2", "mixed.db", "SELECT case_key FROM results WHERE winner");
}

TEST(devices_stay_apart) {
    HOST(0, RIG QUICK "here.db && " RIG QUICK "there.db");
    query("there.db", "UPDATE devices SET name = 'Another GPU', is_gpu = 1");
    HOST(0, "gputune merge -o both.db here.db there.db");
    SELECTS("2|2", "both.db", "SELECT sum(winner), count(DISTINCT device) FROM results");
}

TEST(a_run_that_was_merged_part_way_is_completed_later) {
    HOST(0, RIG "n=1,2" QUICK "done.db && cp done.db half.db");
    query("half.db",
          "DELETE FROM samples WHERE outcome_id = 2; DELETE FROM metrics WHERE outcome_id = 2; "
          "DELETE FROM outcomes WHERE id = 2; DELETE FROM races WHERE id = 2");
    HOST(0, "gputune merge -o grown.db half.db done.db");
    HAS(complained, "done.db: 1 new race\n");
    SELECTS("2|1", "grown.db", "SELECT sum(winner), count(DISTINCT run_id) FROM results");
}

TEST(a_sweep_that_ran_out_of_budget_hides_no_result) {
    HOST(0, RIG QUICK "rich2.db && " RIG "--budget 1ms" QUICK
                      "poor.db && gputune merge -o kept.db poor.db rich2.db");
    SELECTS("skipped", "poor.db", "SELECT status FROM results");
    SELECTS("ok|1", "kept.db", "SELECT status, winner FROM results");
}

TEST(one_bad_input_stops_a_merge_before_it_writes) {
    write_file("notes.db", "These are notes, and not a database of any kind at all.\n");
    HOST(0, RIG QUICK "good.db && cp good.db holed.db && dd if=/dev/zero of=holed.db bs=4096 "
                      "seek=9 count=9 conv=notrunc");
    static const char *const files[][2] = {{"absent.db", "absent.db: No such file"},
                                           {"notes.db", "notes.db is not a gputune database"},
                                           {"holed.db", "holed.db is damaged"}};
    for (size_t i = 0; i < COUNT(files); i++) {
        HOST(2, "gputune merge -o never.db good.db %s", files[i][0]);
        HAS(complained, files[i][1]);
    }
    HOST(2, "test ! -e never.db && gputune merge -o notes.db good.db");
    HAS(read_file("notes.db"), "These are notes");
}

RUN_TESTS(CASE(shards_part_the_cases_evenly_and_keep_a_repeated_one_together),
          CASE(a_bad_shard_is_refused),
          CASE(merged_shards_are_a_whole_sweep_and_merging_again_changes_nothing),
          CASE(a_merge_copies_every_row_and_column),
          CASE(the_later_race_counts_in_whatever_order_they_are_merged),
          CASE(the_later_software_makes_the_earlier_stale_and_says_so), CASE(devices_stay_apart),
          CASE(a_run_that_was_merged_part_way_is_completed_later),
          CASE(a_sweep_that_ran_out_of_budget_hides_no_result),
          CASE(one_bad_input_stops_a_merge_before_it_writes))
