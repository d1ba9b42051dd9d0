/* What a table picks, and the commands that show it. */
#include "tests/support/shell.h"
#include "tests/support/table.h"

#define STRIDED CHOICE("cublas-strided", "form=plain", 3)
#define GEMM(key, axes) ENTRY("gemm", key, axes, "", STRIDED, "")
#define SOLVE(key, axes, features)                                                                 \
    ENTRY("solve", key, axes, features, CHOICE("superlu", "ordering=colamd", 1), "")

static gt_pick picks[8];

/* The key of the first pick's entry, or "none". */
static const char *nearest(const gt_table *table, const char *text, const gt_metrics *features) {
    gt_case *spec = NULL;
    OK(gt_case_parse(builtins(), text, &spec, &why));
    memset(picks, 0, sizeof picks);
    const int count = gt_table_lookup(table, spec, features, picks, COUNT(picks));
    gt_case_free(spec);
    return count ? picks->entry : "none";
}
#define FINDS(key, table, text) assert_string_equal(nearest((table), (text), NULL), (key))

TEST(choices_must_match_and_sizes_are_nearest) {
    const gt_table *table = table_of(
        builtins(),
        JOINED(
            GEMM("small", "'n': 16, 'batch': 10"), GEMM("many", "'n': 16, 'batch': 10000"),
            GEMM("wide", "'n': 24, 'batch': 10"), GEMM("complex", "'n': 99, 'dtype': 'c64'"),
            GEMM("hot", "'cache': 'hot'"),
            ENTRY("inverse", "hpd", "'structure': 'hpd'", "", CHOICE("cublas-matinv", "", 1), "")));
    FINDS("small", table, "gemm n=16 batch=300");
    assert_null(picks->beyond);
    FINDS("many", table, "gemm n=12 batch=400");
    assert_string_equal(picks->beyond, "n");
    FINDS("wide", table, "gemm n=17 batch=10"); /* which no longer fits a tile of 16 */
    FINDS("complex", table, "gemm n=16 batch=10 dtype=c64");
    FINDS("hot", table, "gemm n=16 batch=10 cache=hot");
    FINDS("none", table, "gemm dtype=f64");
    FINDS("none", table, "inverse");
    FINDS("hpd", table, "inverse structure=hpd");
}

TEST(the_side_of_a_matrix_counts_for_more_than_the_batch) {
    const gt_table *table = table_of(builtins(), JOINED(GEMM("24", "'n': 24, 'batch': 4096"),
                                                        GEMM("40", "'n': 40, 'batch': 2048")));
    FINDS("24", table, "gemm n=23 batch=1962");
    FINDS("40", table, "gemm n=25 batch=1962");
}

TEST(another_cache_or_data_serves_only_where_no_valid_entry_has_the_same) {
    const gt_table *table =
        table_of(builtins(), JOINED(GEMM("8", "'n': 8"), GEMM("64", "'n': 64"),
                                    GEMM("hot", "'n': 99, 'dtype': 'f64', 'cache': 'hot'"),
                                    GEMM("host", "'n': 8, 'dtype': 'f64', 'data': 'host'"),
                                    SOLVE("loose", "'tol': 1e-4, 'cache': 'hot'", ""),
                                    SOLVE("strict", "'tol': 1e-10", "")));
    FINDS("8", table, "gemm n=8 cache=hot");
    FINDS("64", table, "gemm n=50 data=host cache=hot");
    FINDS("none", table, "gemm dtype=c64 cache=hot");
    FINDS("hot", table, "gemm n=8 dtype=f64"); /* where the data lies counts for more */
    FINDS("host", table, "gemm n=99 dtype=f64 data=host cache=hot");
    FINDS("loose", table, "solve tol=1e-4 cache=hot");
    FINDS("strict", table, "solve tol=1e-8 cache=hot");
    FINDS("none", table, "solve tol=1e-12 data=host");
}

TEST(run_and_explain_take_an_entry_with_another_cache_and_data) {
    write_table("t.json", ENTRY("gemm", "g", "", "", CHOICE("openblas", "parallel=matrix", 1), ""));
    HOST(0, "gputune run gemm n=4 batch=2 cache=hot --table t.json -o c.npy");
    HAS(printed, "openblas:parallel=matrix passed");
    HOST(0, "gputune table --explain gemm n=4 batch=2 cache=hot --table t.json | tr -s ' '");
    HAS(printed, "must match: dtype=f32\n relaxed: data=host cache=hot, which no such entry has\n");
    HAS(printed, "pick: openblas:parallel=matrix");
}

TEST(accuracy_must_be_the_same_or_stricter) {
    const gt_table *table = table_of(
        builtins(), JOINED(SOLVE("loose", "'tol': 1e-4", ""), SOLVE("strict", "'tol': 1e-10", ""),
                           SOLVE("exact", "'tol': 1e-10, 'max_error': 1e-9", "")));
    FINDS("loose", table, "solve tol=1e-4");
    FINDS("loose", table, "solve tol=1e-2");
    FINDS("strict", table, "solve tol=9e-5");
    FINDS("none", table, "solve tol=1e-11");
    FINDS("exact", table, "solve tol=1e-4 rhs=ones max_error=1e-3");
}

TEST(right_hand_sides_count_as_reuse) {
    const gt_table *table =
        table_of(builtins(), JOINED(SOLVE("once", "'reuse': 1", "'right_sides': 1"),
                                    SOLVE("often", "'reuse': 30", "'right_sides': 1"),
                                    SOLVE("always", "'reuse': 1000", "'right_sides': 1")));
    gt_metrics features = {0};
    gt_metrics_set(&features, "right_sides", 2);
    assert_string_equal(nearest(table, "solve", &features), "once");
    gt_metrics_set(&features, "right_sides", 40);
    assert_string_equal(nearest(table, "solve", &features), "often");
    assert_string_equal(nearest(table, "solve reuse=20", &features), "always");
}

TEST(features_and_reuse_find_the_nearest_entry) {
    const gt_table *table = table_of(
        builtins(), JOINED(SOLVE("even", "'n': 9", "'rows': 100, 'symmetric': 1"),
                           SOLVE("uneven", "", "'rows': 1e6, 'symmetric': 0"),
                           SOLVE("reused", "'reuse': 100", "'rows': 100, 'symmetric': 1")));
    gt_metrics features = {0};
    gt_metrics_set(&features, "rows", 1e7);
    assert_string_equal(nearest(table, "solve", &features), "uneven");
    assert_string_equal(picks->beyond, "rows");
    gt_metrics_set(&features, "symmetric", 1);
    assert_string_equal(nearest(table, "solve", &features), "even");
    assert_string_equal(nearest(table, "solve reuse=30", &features), "reused");
}

TEST(a_feature_counts_even_if_the_first_entry_lacks_it) {
    const gt_table *table =
        table_of(builtins(), JOINED(SOLVE("rod", "", "'rows': 100"),
                                    SOLVE("stiff", "", "'rows': 200, 'dominant': 0"),
                                    SOLVE("grid", "", "'rows': 400, 'dominant': 1")));
    gt_metrics features = {0};
    gt_metrics_set(&features, "rows", 100);
    assert_string_equal(nearest(table, "solve", &features), "rod");
    gt_metrics_set(&features, "dominant", 1);
    assert_string_equal(nearest(table, "solve", &features), "grid");
}

TEST(an_absent_or_heuristic_variant_gives_way_to_the_next_best) {
    const gt_table *table =
        table_of(builtins(), JOINED(ENTRY("expm", "e", "", "", CHOICE("gone", "", 1),
                                          JOINED(CHOICE("taylor-fused", "every=1", 2),
                                                 CHOICE("powers-cublas", "arithmetic=f16", 2),
                                                 CHOICE("pade-cusolver", "arithmetic=f64", 3))),
                                    ENTRY("absent", "a", "", "", STRIDED, "")));
    FINDS("e", table, "expm");
    assert_string_equal(picks[0].candidate.variant->name, "pade-cusolver");
    assert_null(picks[1].candidate.variant);
}

TEST(a_neighbours_winner_comes_before_a_distant_runner_up) {
    const gt_table *table = table_of(
        builtins(),
        JOINED(
            ENTRY("gemm", "16", "'n': 16", "", CHOICE("tiled", "tile=16:threads=64", 1), STRIDED),
            ENTRY("gemm", "32", "'n': 32", "", CHOICE("tiled", "tile=32:threads=64", 2), STRIDED)));
    FINDS("16", table, "gemm n=15");
    assert_string_equal(picks[1].entry, "32");
    FINDS("16", table, "gemm n=16");
    assert_string_equal(picks[1].candidate.variant->name, "cublas-strided");
}

TEST(a_table_from_elsewhere_loads_and_says_what_differs) {
    const gt_table *table = table_of(builtins(), GEMM("g", ""));
    HAS(why.message, "by-hand.json: the device is ");
    HAS(why.message, "gputune is " GT_VERSION ", and the table's is 0.0.1; openblas is ");
    assert_string_equal(gt_table_device(table), "Abacus");
    FINDS("g", table, "gemm");
}

TEST(a_misspelt_axis_gets_a_suggestion_and_a_later_one_is_passed_over) {
    gt_table *table = NULL;
    REFUSED(gt_table_load(builtins(), write_table("t.json", GEMM("g", "'bacth': 5")), &table, &why),
            GT_INVALID, "t.json: entry 1: gemm: unknown axis 'bacth' (did you mean 'batch'?)");
    FINDS("none", table_of(builtins(), GEMM("g", "'transposed': 'yes'")), "gemm");
}

TEST(a_misspelt_variant_gets_a_suggestion) {
    write_table("t.json", ENTRY("gemm", "g", "'data': 'host'", "", CHOICE("openblass", "", 1),
                                CHOICE("openblas", "parallel=matrix", 2)));
    HOST(0, "gputune run gemm --table t.json -o c.npy");
    HAS(complained, "unknown variant 'openblass' (did you mean 'openblas'?)");
    HAS(printed, "openblas:parallel=matrix passed");
}

TEST(explain_says_what_is_picked_and_why) {
    write_table("t.json", ENTRY("solve", "rod", "'matrix': 'rod', 'data': 'host'", "'rows': 100",
                                CHOICE("tridiagonal-lapack", "form=lu", 1e-5),
                                JOINED(CHOICE("band-lapack", "form=lu", 2e-5),
                                       CHOICE("superlu", "ordering=colamd", 1e-4))));
    HOST(0, "gputune table --explain solve n=20 --table t.json | tr -s ' '");
    HAS(printed,
        "must match: dtype=f64 tol<=1e-8 pattern=new data=host cache=cold\n features: rows=400");
    HAS(printed, "extrapolating: rows is outside");
    HAS(printed, "passed over: tridiagonal-lapack:form=lu: the matrix is not tridiagonal");
    HAS(printed, "pick: band-lapack:form=lu: 20.0 us at 'rod'\n then: superlu");
    HOST(0, "gputune table --explain solve tol=1e-12 --table t.json | tr -s ' '");
    HAS(printed,
        "no entry matches\n pick: multifrontal-cpu:form=lu:ordering=amd: the safe default");
}

TEST(a_table_leaves_out_a_winner_that_is_not_safe) {
    HOST(0, "gputune sweep --plugin $RIGGED rig --variants guesses,leaks,honest --db unsafe.db");
    SELECTS("guesses", "unsafe.db", "SELECT variant FROM results WHERE winner");
    static const char *const formats[] = {"text", "csv", "json", "header"};
    for (size_t i = 0; i < COUNT(formats); i++) {
        HOST(0, "gputune table --db unsafe.db --format %s", formats[i]);
        HAS(printed, "honest");
        LACKS(printed, "guesses");
        LACKS(printed, "leaks");
        HAS(complained, "Left out: the winner of 1 case");
    }
    HOST(0, "gputune table --db unsafe.db --plugin $RIGGED --explain rig");
    HAS(printed, "on this very case");
}

TEST(an_audit_races_sizes_that_the_table_lacks) {
    /* A plugin with one quick variant and one slow. */
    write_file(
        "two.c",
        "#include <gputune/gputune.h>\n#include <unistd.h>\n"
        "static gt_status describe(gt_problem *p, gt_error *e) { p->operands[0] = gt_dense(GT_I32, "
        "GT_HOST, 0, NULL, NULL); return GT_OK; }\n"
        "static gt_status fill(const gt_problem *p, const gt_operand *o, uint64_t s, int r, "
        "gt_error *e) { return GT_OK; }\n"
        "static gt_status check(const gt_problem *p, const void *r, const gt_operand *o, "
        "gt_verdict *v, gt_error *e) { v->error = *(int *)o->data[0] != 1; v->tolerance = 0; "
        "return GT_OK; }\n"
        "static gt_status run(gt_plan *p, const gt_operand *o, gt_error *e) { "
        "usleep(gt_candidate_int(gt_plan_candidate(p), \"us\")); *(int *)o->data[0] = 1; return "
        "GT_OK; }\n"
        "static const gt_op op = {sizeof op, \"two\", \"\", NULL, (gt_axis[]){{\"n\", \"\", "
        "GT_AXIS_INT, \"1\", 1, 99}, {0}}, (gt_port[]){{\"y\", GT_OUTPUT}, {0}}, .describe = "
        "describe, .fill = fill, .check = check};\n"
        "static const gt_variant nap = {sizeof nap, \"nap\", \"\", NULL, GT_CPU, 0, "
        "(gt_param[]){{\"us\", \"\", (const char *[]){\"100\", \"20000\", NULL}}, {0}}, .run = "
        "run};\n"
        "static gt_status add(gt_registry *r, gt_error *e) { GT_TRY(gt_registry_add_op(r, &op, "
        "e)); return gt_registry_add_variant(r, \"two\", &nap, e); }\nGT_PLUGIN(add);\n");
    HOST(
        0,
        "cc -shared -fPIC -I$TEST_BUILD/include two.c -o two.so && gputune sweep two n=3,7 "
        "--plugin two.so && gputune table -o good.json && gputune audit good.json --plugin two.so");
    HAS(printed, "two n=4: 1.000  nap:us=100\ntwo n=5: 1.000  nap:us=100\ntwo n=6: 1.000");
    HAS(printed, "all: 3 sizes, geometric mean 1.000");
    HOST(1, "sed s/us=100/us=20000/ good.json >bad.json && gputune audit bad.json --plugin two.so");
    HAS(printed, "nap:us=20000  (best: nap:us=100)");
    HAS(complained, "longer than the best");
    HOST(0, "gputune audit good.json two --plugin two.so --variants nap:us=100 --db few.db");
    SELECTS("3", "few.db", "SELECT count(*) FROM results");
    HOST(1, "gputune audit bad.json two --plugin two.so --variants nap:us=100 --db few.db");
    HAS(printed, "was not raced");
    HOST(2, "gputune audit good.json two --plugin two.so --variants tiled");
    HOST(2, "gputune audit good.json twoo --plugin two.so");
    HAS(complained, "did you mean 'two'");
    HOST(2, "gputune audit good.json gemm --plugin two.so");
    HAS(complained, "no size lies between");
    HOST(2, "gputune audit good.json");
    HAS(complained, "no size lies between");
}

TEST(an_audit_of_a_gpus_table_without_one_is_not_bad_news) {
    HOST(2, "gputune audit $TEST_ROOT/results/h200.json --cases 1 --db none.db");
    HAS(complained, "every candidate was skipped");
}

RUN_TESTS(CASE(right_hand_sides_count_as_reuse), CASE(choices_must_match_and_sizes_are_nearest),
          CASE(the_side_of_a_matrix_counts_for_more_than_the_batch),
          CASE(another_cache_or_data_serves_only_where_no_valid_entry_has_the_same),
          CASE(run_and_explain_take_an_entry_with_another_cache_and_data),
          CASE(accuracy_must_be_the_same_or_stricter),
          CASE(features_and_reuse_find_the_nearest_entry),
          CASE(a_feature_counts_even_if_the_first_entry_lacks_it),
          CASE(an_absent_or_heuristic_variant_gives_way_to_the_next_best),
          CASE(a_neighbours_winner_comes_before_a_distant_runner_up),
          CASE(a_table_from_elsewhere_loads_and_says_what_differs),
          CASE(a_misspelt_axis_gets_a_suggestion_and_a_later_one_is_passed_over),
          CASE(a_misspelt_variant_gets_a_suggestion), CASE(explain_says_what_is_picked_and_why),
          CASE(a_table_leaves_out_a_winner_that_is_not_safe),
          CASE(an_audit_races_sizes_that_the_table_lacks),
          CASE(an_audit_of_a_gpus_table_without_one_is_not_bad_news))
