/* The report, as a file and in headless Chromium. tests/browser/use.py does the clicking. */
#include "tests/support/shell.h"

#include <gputune/gputune.h>
#include <sqlite3.h>

#define AWKWARD "</noscript></script><!--<img src=x onerror=\"broken=1\">$1{{body}}\\&amp;"

/* Two devices, the second at half the speed. */
static void report_once(void) {
    static bool done;
    if (done) return;
    HOST(0, RIG "n=1,4,16 reuse=1,9 --variants honest,slow,picky,bad-nan,bad-fails --db r.db && "
                "gputune sweep gemm "
                "n=1..12 batch=1,2 --variants openblas:parallel=matrix --db r.db && cp "
                "$TEST_ROOT/tests/browser/planted.sql .");
    query("r.db", "%s", read_file("planted.sql"));
    HOST(0, "cp r.db other.db && cp r.db one.db");
    query("other.db", "UPDATE devices SET name = 'Other', is_gpu = 0; UPDATE runs SET uuid = id; "
                      "UPDATE outcomes SET score_s = 2 * score_s");
    HOST(0, "gputune merge -o r.db other.db && gputune report --db r.db -o out/r.html");
    HAS(complained, "Report: out/r.html");
    done = true;
}

static void need_chart_js(void) {
#ifndef SHARE
    print_message("needs Chart.js:\n");
    skip();
#endif
}

static void in_a_browser(const char *test, const char *page) {
    if (strcmp(test, "no_charts") != 0) need_chart_js();
    HOST(0, "command -v chromedriver && /usr/bin/python3 -c 'import selenium' && echo ready; true");
    if (!strstr(printed, "ready")) {
        print_message("needs Chromium and Selenium:\n");
        skip();
    }
    HOST(0, "/usr/bin/python3 -B $TEST_ROOT/tests/browser/use.py %s %s", test, page);
}

static void uses(const char *test) {
    report_once();
    in_a_browser(test, "out/r.html");
}

/* Sweeps rig, and then adds the results of a script in tests/browser. */
static void report_planted(const char *name) {
    HOST(0,
         "rm -f %s.db && cp $TEST_ROOT/tests/browser/%s.sql more.sql && " RIG
         "n=1,2 --variants honest --db %s.db",
         name, name, name);
    char database[32];
    snprintf(database, sizeof database, "%s.db", name);
    sqlite3 *db = NULL;
    assert_int_equal(sqlite3_open(database, &db), SQLITE_OK);
    REQUIRE(sqlite3_exec(db, read_file("more.sql"), NULL, NULL, NULL) == SQLITE_OK, "%s",
            sqlite3_errmsg(db));
    sqlite3_close(db);
    HOST(0, "gputune report --db %s.db -o %s.html", name, name);
}

static void uses_tuned(const char *test) {
    report_planted("tuned");
    in_a_browser(test, "tuned.html");
}

TEST(it_is_one_file_with_its_librarys_licence) {
    need_chart_js();
    report_once();
    HOST(0, "grep -q 'Chart.js v' out/r.html && sed '/^<script>$/,$d' out/r.html");
    HAS(printed, "Permission is hereby granted");
    HAS(printed, "default-src 'none'");
    LACKS(printed, "src=");
}

TEST(without_its_library_it_says_why_there_are_no_charts) { uses("no_charts"); }

TEST(the_overview_gives_winners_gains_and_failures) { uses("overview"); }

TEST(the_charts_follow_the_chosen_case) { uses("charts"); }

TEST(tables_sort_filter_and_page) { uses("tables"); }

TEST(it_works_by_keyboard) { uses("keyboard"); }

TEST(it_suits_the_dark_paper_and_a_phone) { uses("media"); }

TEST(its_tables_read_without_a_script) { uses("no_script"); }

TEST(the_tuning_table_downloads_as_the_program_writes_it) {
    uses("download");
    HOST(0, "for f in tuning.json tuning.csv tuning.h; do gputune table --db r.db -o $f && cmp $f "
            "downloads/$f || exit 1; done");
}

TEST(a_profile_is_shown_with_its_case) {
    HOST(0, "gputune sweep gemm n=16 batch=40 --db p.db");
    query("p.db", "UPDATE devices SET name = 'NVIDIA H100 80GB HBM3'");
    HOST(0, "gputune profile gemm n=16 batch=40 --import $TEST_ROOT/tests/traces/loop.sqlite --db "
            "p.db && gputune report --db p.db -o p.html");
    in_a_browser("profile", "p.html");
}

TEST(two_sweeps_of_a_case_stand_side_by_side) {
    HOST(0,
         RIG "--variants slow --db runs.db && gputune report --db runs.db -o - | grep -c "
             "'id=\"versus\"'; " RIG "--variants honest --db runs.db >/dev/null && gputune report "
             "--db runs.db -o - | sed -n '/id=\"versus\"/,/<.section/p'");
    HAS(printed, "\n0\n");
    HAS(printed, "run 2, 20");
    HAS(printed, "c1 m1\">slow</span>");
}

TEST(a_warning_that_variants_share_is_given_once) {
    HOST(0, RIG "n=1 --variants honest,slow --db warned.db");
    query("warned.db", "UPDATE outcomes SET reason = 'it was hot'");
    HOST(0, "gputune report --db warned.db -o warned.html && grep -oE 'it was hot|see \\*' "
            "warned.html");
    /* On the overview, above the case's table, and in its two rows. */
    assert_string_equal(printed, "it was hot\nit was hot\nsee *\nsee *\n");
}

TEST(a_winner_that_the_table_refuses_is_flagged) {
    const char *count = "gputune report --db safe.db -o - | grep -c 'not in the table'";
    HOST(0, RIG "n=1 --variants honest --db safe.db");
    HOST(1, "%s", count);
    query("safe.db", "UPDATE variants SET flags = %d", GT_HEURISTIC);
    HOST(0, "%s", count);
}

TEST(an_input_that_fails_every_variant_is_one_trouble) {
    HOST(1, "gputune sweep expm matrix=dense n=16 scale=1e4 --db big.db");
    HOST(0, "gputune report --db big.db -o - | grep 'class=\"bad\"'");
    HAS(printed, "all failed");
    HAS(printed, "overflows");
    assert_ptr_equal(strchr(printed, '\n'), strrchr(printed, '\n'));
}

TEST(a_cases_command_races_what_the_case_raced) {
    HOST(0,
         "gputune sweep gemm n=4 batch=2 --variants openblas:parallel=matrix --seed 7 --db a.db");
    HOST(
        0,
        "gputune report --db a.db -o - | sed -n 's/.*class=\"command\"><code>\\([^<]*\\).*/\\1/p'");
    assert_string_equal(
        printed,
        "gputune sweep gemm n=4 batch=2 --variants openblas:parallel=matrix --seed 7 --fresh\n");
    HOST(0, "gputune sweep gemm n=4 batch=2 --db all.db && gputune report --db all.db -o - | grep "
            "'<code>gputune sweep gemm n=4 batch=2 --fresh<'");
}

TEST(a_profile_does_not_rename_its_case) {
    HOST(0, "gputune sweep gemm n=16 batch=40 cache=cold --db named.db");
    query("named.db", "UPDATE devices SET name = 'NVIDIA H100 80GB HBM3'");
    HOST(0, "gputune profile gemm n=16 batch=40 --import $TEST_ROOT/tests/traces/loop.sqlite --db "
            "named.db >/dev/null && gputune report --db named.db -o - | sed -n '/<article "
            "id/,/<.article>/p'");
    HAS(printed, "<h3>gemm n=16 batch=40 cache=cold</h3>");
    HAS(printed, "Under Nsight Systems");
}

TEST(a_name_that_promises_another_format_is_refused) {
    report_once();
    HOST(2, "gputune report --db r.db -o r.pdf");
    HAS(complained, "the report is HTML");
    HOST(2, "gputune table --db r.db -o t.hpp");
    HAS(complained, "give --format with one of: text, csv, json, header");
    HOST(0, "test ! -e r.pdf -a ! -e t.hpp && gputune table --db r.db --format header -o t.hpp && "
            "gputune table --db r.db -o ./plain && gputune table --db r.db | cmp - plain");
}

TEST(names_stay_text) {
    report_once();
    write_file("awkward.txt", AWKWARD);
    query("one.db",
          "UPDATE devices SET name = name || '%s'; UPDATE variants SET name = name || '%s'; UPDATE "
          "candidates SET params = '%s'; "
          "UPDATE cases SET label = label || '%s', arguments = '%s', key = key || '%s'; UPDATE "
          "run_facts SET value = '%s';"
          "UPDATE case_values SET text = '%s' || char(10) WHERE name = 'inputs'; UPDATE outcomes "
          "SET reason = '%s'",
          AWKWARD, AWKWARD, AWKWARD, AWKWARD, AWKWARD, AWKWARD, AWKWARD, AWKWARD, AWKWARD);
    HOST(0, "gputune report --db one.db -o names.html && ! grep '<img' names.html");
    in_a_browser("names", "names.html");
}

TEST(it_explains_a_variants_parameters) { uses_tuned("insight"); }

TEST(the_insight_follows_the_keyboard_and_the_case) { uses_tuned("insight_choices"); }

TEST(the_insight_suits_the_dark_a_phone_and_no_script) { uses_tuned("insight_media"); }

TEST(parameters_and_reasons_stay_text) {
    report_planted("tuned");
    write_file("awkward.txt", AWKWARD);
    query("tuned.db",
          "UPDATE candidates SET params = replace(replace(params, 'fast', '%s'), 'TILE', "
          "'<img src>'); UPDATE outcomes SET reason = '%s' WHERE status = 'declined'; UPDATE "
          "variants "
          "SET name = name || '%s' WHERE name = 'second'",
          AWKWARD, AWKWARD, AWKWARD);
    HOST(0, "gputune report --db tuned.db -o names.html && ! grep '<img' names.html");
    in_a_browser("insight_names", "names.html");
}

TEST(ten_thousand_candidates_make_a_short_page) {
    report_planted("large_space");
    in_a_browser("large_space", "large_space.html");
}

TEST(real_results_open_on_a_full_case_beside_the_vendors) {
    HOST(0, "xz -dc $TEST_ROOT/results/h100.db.xz >h100.db && gputune report --db h100.db -o "
            "h100.html");
    in_a_browser("reference", "h100.html");
}

/* With the times below, slow is the best for one run, and honest overtakes it at the fifth. */
TEST(it_says_after_how_many_runs_a_prepare_pays) {
    static const char *const plant =
        "UPDATE outcomes SET (prepare_s, run_s) = (SELECT iif(variant = 'slow', 0, 4.5), "
        "iif(variant = 'slow', 2, %g) FROM results WHERE outcome_id = outcomes.id)";
    HOST(0, RIG "--variants honest,slow --db even.db");
    query("even.db", plant, 1.0);
    HOST(0, "gputune report --db even.db -o - | sed -n '/When "
            "preparing/,/<.table>/p' | sed 's/<td/|&/g; s/<[^>]*>//g'");
    HAS(printed, "|2.00 s||1\n|honest|");
    HAS(printed, "|honest|4.50 s|1.00 s|5|5");
    query("even.db", plant, 1.99);
    HOST(1, "gputune report --db even.db -o - | grep 'When preparing pays'");
}

TEST(an_empty_database_gives_a_page_that_says_so) {
    HOST(0, RIG "--shard 1/2 --db none.db && gputune report --db none.db -o none.html && grep -q "
                "'holds no results' none.html");
    in_a_browser("empty", "none.html");
}

RUN_TESTS(CASE(it_is_one_file_with_its_librarys_licence),
          CASE(the_overview_gives_winners_gains_and_failures),
          CASE(without_its_library_it_says_why_there_are_no_charts),
          CASE(the_charts_follow_the_chosen_case), CASE(tables_sort_filter_and_page),
          CASE(it_works_by_keyboard), CASE(it_suits_the_dark_paper_and_a_phone),
          CASE(its_tables_read_without_a_script),
          CASE(the_tuning_table_downloads_as_the_program_writes_it),
          CASE(a_profile_is_shown_with_its_case), CASE(two_sweeps_of_a_case_stand_side_by_side),
          CASE(a_warning_that_variants_share_is_given_once),
          CASE(a_winner_that_the_table_refuses_is_flagged),
          CASE(an_input_that_fails_every_variant_is_one_trouble),
          CASE(a_cases_command_races_what_the_case_raced), CASE(a_profile_does_not_rename_its_case),
          CASE(a_name_that_promises_another_format_is_refused), CASE(names_stay_text),
          CASE(it_explains_a_variants_parameters),
          CASE(the_insight_follows_the_keyboard_and_the_case),
          CASE(the_insight_suits_the_dark_a_phone_and_no_script),
          CASE(parameters_and_reasons_stay_text), CASE(ten_thousand_candidates_make_a_short_page),
          CASE(real_results_open_on_a_full_case_beside_the_vendors),
          CASE(it_says_after_how_many_runs_a_prepare_pays),
          CASE(an_empty_database_gives_a_page_that_says_so))
