/* Tuning tables, from one small database. */
#include "tests/support/shell.h"

#include <jansson.h>

/* Its names would be a formula in CSV, a tag in HTML, and the end of a string in C. */
#define AWKWARD "=<i>\"x\\?.mtx"

static void sweep_once(void) {
    static bool done;
    if (done) return;
    write_file(AWKWARD, "%%MatrixMarket matrix array real general\n1 1\n2\n");
    write_file("c.ini",
               "[g]\nop = gemm\nn = 2, 16\nbatch = 4\nvariants = openblas:parallel=matrix, tiled\n"
               "[s]\nop = solve\nmatrix = " AWKWARD
               ", convection2d\nn = 6\nvariants = *-cpu:precond=none:threads=one\n");
    HOST(0, "gputune sweep c.ini");
    done = true;
}

TEST(text_names_each_winner) {
    sweep_once();
    HOST(0, "gputune table | tr -s ' '");
    HAS(printed, "gemm n=16 batch=4 openblas:parallel=matrix");
    HAS(printed, "solve matrix=convection2d n=6 bicgstab-cpu:precond=none:threads=one");
}

TEST(csv_has_a_column_for_each_axis_and_no_formulas) {
    sweep_once();
    HOST(0, "gputune table -o t.csv && cat t.csv");
    HAS(complained, "Tuning table: t.csv");
    HAS(printed, "format_version,device,op,case_key,variant,params,kind,score_s,ci_low_s,ci_high_s,"
                 "vs_naive,vs_vendor,n,batch,dtype,data,cache,reuse,matrix,");
    HAS(printed, ",gemm,gemm n=16 batch=4,openblas,parallel=matrix,cpu,");
    HAS(printed, ",16,4,f32,host,cold,1,");
    HAS(printed, ",\"'=<i>\"\"x\\?.mtx\",");
}

TEST(json_holds_axes_features_and_the_environment) {
    sweep_once();
    HOST(0, "gputune table --format json");
    json_t *table = json_loads(printed, 0, NULL);
    int version = 0, n = 0, symmetric = 1, rows = 0;
    const char *cpu = NULL, *params = NULL, *file = NULL;
    assert_int_equal(json_unpack(table, "{si s{ss} s[{} {s{si} s{ss}} {s{ss}} {s{si si}} !]}",
                                 "version", &version, "environment", "cpu", &cpu, "entries", "axes",
                                 "n", &n, "winner", "params", &params, "axes", "matrix", &file,
                                 "features", "symmetric", &symmetric, "rows", &rows),
                     0);
    assert_int_equal(version, 1);
    assert_int_equal(n, 16);
    assert_string_equal(params, "parallel=matrix");
    assert_string_equal(file, AWKWARD);
    assert_int_equal(symmetric, 0);
    assert_int_equal(rows, 36);
    json_decref(table);
}

TEST(the_header_compiles_alone_and_finds_the_nearest_size) {
    sweep_once();
    write_file("use.c", "#include \"t.h\"\n#include <stdio.h>\nint main(void) {\n"
                        "    puts(gputune_lookup(\"gemm\", \"n=9 dtype=f32\")->axes);\n"
                        "    puts(gputune_lookup(\"solve\", \"symmetric=0 rows=500\")->variant);\n"
                        "    if (gputune_lookup(\"solve\", \"tol=1e-9\") || "
                        "!gputune_lookup(\"solve\", \"tol=1e-7\")) return 1;\n"
                        "    return gputune_lookup(\"gemm\", \"n=9 dtype=f64\") != NULL;\n}\n");
    HOST(0, "gputune table --format header -o t.h && g++ -Wall -Wextra -Werror -fsyntax-only use.c "
            "&& cc -std=c99 -pedantic -Wall -Wextra -Werror use.c -lm -o use && ./use");
    assert_string_equal(printed,
                        "n=16 batch=4 dtype=f32 data=host cache=cold reuse=1\nbicgstab-cpu\n");
}

/* A plugin's choices, features and descriptions are free text, and a database may come from anyone.
 */
TEST(every_stored_name_stays_text) {
#define NAME "-1+\"*/\\n?\?/,\n#error\\"
    sweep_once();
    write_file("named.ini", "[=cmd|\"*/]\nop = gemm\nn = 3\nbatch = 1\nvariants = openblas\n");
    HOST(0, "gputune sweep named.ini --db named.db");
    query("named.db",
          "UPDATE devices SET name = '%s'; UPDATE run_facts SET value = '%s'; UPDATE variants SET "
          "name = '%s' || id; UPDATE candidates SET params = '%s' || id; UPDATE cases SET label = "
          "'%s', key = '%s'; UPDATE case_values SET name = '%s', text = '%s' WHERE name = 'dtype'",
          NAME, NAME, NAME, NAME, NAME, NAME, NAME, NAME);
    HOST(0, "for kind in csv json h; do gputune table --db named.db -o named.$kind || exit; done");

    const char *csv = read_file("named.csv"), *cell = "\"'-1+\"\"*/\\n?\?/,\n#error\\";
    int cells = 0;
    for (const char *at = csv; (at = strstr(at, "-1+")); at++, cells++)
        REQUIRE(strncmp(at - 2, cell, strlen(cell)) == 0, "a bare name in:\n%s", csv);
    assert_int_equal(cells, 6);
    LACKS(csv, "=cmd");

    json_t *table = json_load_file("named.json", 0, NULL);
    const char *texts[4] = {0};
    assert_int_equal(json_unpack(table, "{ss s[{ss s{ss} s{ss}}]}", "device", &texts[0], "entries",
                                 "key", &texts[1], "axes", NAME, &texts[2], "winner", "variant",
                                 &texts[3]),
                     0);
    for (size_t i = 0; i < COUNT(texts); i++) HAS(texts[i], NAME);
    json_decref(table);

    write_file("named.c",
               "#include \"named.h\"\n#include <stdio.h>\nint main(void) {\n"
               "    const gputune_entry *found = gputune_lookup(\"gemm\", \"n=3\");\n"
               "    return printf(\"<%s <%s\", found->variant, found->params) < 0;\n}\n");
    HOST(0, "cc -std=c99 -pedantic -Wall -Wextra -Werror named.c -lm -o named && ./named");
    assert_ptr_equal(strstr(printed, "<" NAME), printed);
    HAS(printed, " <" NAME);
}

TEST(run_starts_from_the_nearest_winner) {
    sweep_once();
    HOST(0, "gputune table -o t.json && gputune run gemm n=12 batch=5 --table t.json -o c.npy");
    HAS(complained, "nearest entry in t.json is 'gemm n=16 batch=4'");
    HAS(printed, "openblas:parallel=matrix passed");
    HOST(0, "gputune run gemm n=12 batch=5 dtype=f64 --table t.json -o c.npy");
    HAS(printed, "openblas:parallel=batch passed");
    HOST(0, "gputune run gemm n=2 batch=4 --variant winner -o c.npy");
    HAS(printed, "openblas:parallel=matrix passed");
}

TEST(a_damaged_or_later_table_is_refused_by_name) {
    sweep_once();
    static const char *const edits[][2] = {
        {"head -c 700", "not a whole JSON tuning table"},
        {"sed 's/\"version\": 1/\"version\": 2/'", "format version 2"},
        {"sed s/gputune-table/other/", "not a tuning table"},
        {"sed s/winner/loser/", "entry 1: it needs"},
    };
    for (size_t i = 0; i < COUNT(edits); i++) {
        HOST(2,
             "gputune table -o t.json && %s t.json >bad.json; gputune run gemm --table bad.json -o "
             "c.npy",
             edits[i][0]);
        HAS(complained, "gputune: bad.json");
        HAS(complained, edits[i][1]);
    }
}

TEST(a_failed_write_is_an_error) {
    sweep_once();
    HOST(2, "gputune table --format json -o /dev/full");
    HAS(complained, "No space left");
    HOST(2, "gputune table >/dev/full");
}

RUN_TESTS(CASE(text_names_each_winner), CASE(csv_has_a_column_for_each_axis_and_no_formulas),
          CASE(json_holds_axes_features_and_the_environment),
          CASE(the_header_compiles_alone_and_finds_the_nearest_size),
          CASE(every_stored_name_stays_text), CASE(run_starts_from_the_nearest_winner),
          CASE(a_damaged_or_later_table_is_refused_by_name), CASE(a_failed_write_is_an_error))
