/* What has been released keeps working: the interface, and the files that it wrote. */
#include "tests/support/shell.h"

#define RELEASED "$TEST_ROOT/tests/released/"

TEST(every_released_function_member_flag_and_axis_is_still_there) {
    HOST(0, "sh " RELEASED "interface.sh $TEST_BUILD >now && grep -vxFf now " RELEASED
            "interface.txt; test -s now && test -s " RELEASED "interface.txt");
    assert_string_equal(printed, "");
}

ON_BOTH(the_released_example_plugin_compiles_and_works_unchanged) {
    EITHER(0,
           "cc -Wall -Werror -shared -fPIC -I$TEST_BUILD/include -x c " RELEASED
           "axpy.c.txt -o axpy.so && gputune sweep axpy n=1000 --plugin axpy.so --db %s.db",
           HOME);
    SELECTS(on_gpu ? "6" : "1", on_gpu ? "device.db" : "host.db",
            "SELECT count(*) FROM results WHERE status = 'ok'");
}

TEST(a_database_of_format_1_opens_whole) {
    HOST(0, "xz -dc " RELEASED "format-1.db.xz >old.db && cp " RELEASED "*rows* . && gputune "
            "report --db old.db -o old.html && gputune merge -o merged.db old.db");
    static const char *const databases[] = {"old.db", "merged.db"};
    for (size_t i = 0; i < COUNT(databases); i++) {
        const char *rows = query(databases[i], "%s", read_file("rows.sql"));
        assert_string_equal(rows, read_file("format-1.rows"));
        SELECTS("2", databases[i], "SELECT count(*) FROM profiles");
    }
}

TEST(a_database_of_format_3_opens_whole) {
    HOST(0, "xz -dc " RELEASED "format-3.db.xz >three.db && cp " RELEASED "*rows* . && gputune "
            "report --db three.db -o three.html && gputune merge -o copy.db three.db");
    const char *rows = query("copy.db", "%s", read_file("rows.sql"));
    assert_string_equal(rows, read_file("format-3.rows"));
}

TEST(a_database_of_format_1_is_changed_only_by_a_write_and_keeps_its_winners) {
    HOST(0, "xz -dc " RELEASED "format-1.db.xz >one.db && cp one.db before && cp " RELEASED
            "*rows* . && "
            "gputune table --db one.db -o one.h && gputune merge -o two.db one.db && cmp one.db "
            "before && "
            "gputune merge -o one.db before");
    SELECTS("3", "one.db", "PRAGMA user_version");
    const char *rows = query("one.db", "%s", read_file("rows.sql"));
    assert_string_equal(rows, read_file("format-1.rows"));

    /* As if its last sweep had been of other cases, with other threads. */
    query("before",
          "INSERT INTO runs SELECT 99, 'u', device_id, purpose, started_at, command, seed, 'new' "
          "FROM runs WHERE id = 1; INSERT INTO run_facts SELECT 99, position, name, iif(name = "
          "'threads', '77', value), matters FROM run_facts WHERE run_id = 1; UPDATE revisions SET "
          "environment = 'new'");
    HOST(0, "gputune table --db before");
    LACKS(printed, "(stale)");
    HAS(printed, "gemm n=16 batch=8");
}

TEST(a_table_of_format_1_gives_its_picks) {
    HOST(0,
         "gputune table --explain gemm n=16 batch=30 data=host --table " RELEASED "format-1.json");
    HAS(printed, "openblas:parallel=batch: 12.2 us at 'gemm n=16 batch=40'");
    HOST(0,
         "gputune table --explain gemm n=16 batch=30 cache=hot --table " RELEASED "format-1.json");
    HAS(printed, "openblas:parallel=batch: 12.2 us at 'gemm n=16 batch=40'");
}

TEST(the_shipped_tables_are_those_of_the_shipped_databases) {
    HOST(0, "ln -s $TEST_BUILD/gputune $TEST_ROOT/results . && sh "
            "$TEST_ROOT/harness/make/reference.sh . reference.html && sh results/tables.sh gputune "
            ". && "
            "for card in h100 h200; do grep -v '\"gputune\":' $card.json >made && "
            "grep -v '\"gputune\":' results/$card.json | cmp - made || exit; done");
    HAS(read_file("reference.html"), "Side by side");
    SELECTS("10|10", "reference.db",
            "SELECT min(ops), max(ops) FROM (SELECT count(DISTINCT op) AS ops FROM results WHERE "
            "winner GROUP BY device)");
}

RUN_TESTS(CASE(every_released_function_member_flag_and_axis_is_still_there),
          BOTH(the_released_example_plugin_compiles_and_works_unchanged),
          CASE(a_database_of_format_1_opens_whole), CASE(a_database_of_format_3_opens_whole),
          CASE(a_database_of_format_1_is_changed_only_by_a_write_and_keeps_its_winners),
          CASE(a_table_of_format_1_gives_its_picks),
          CASE(the_shipped_tables_are_those_of_the_shipped_databases))
