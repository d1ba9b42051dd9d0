/* Plans that a table chooses. */
#include "tests/support/fixture.h"
#include "tests/support/shell.h"
#include "tests/support/table.h"

#include <cuda_runtime_api.h>

#define BOTH_HOMES(op, winner, fallbacks)                                                          \
    ENTRY(op, "on the host", "'data': 'host'", "", winner, fallbacks)                              \
    "," ENTRY(op, "on the device", "", "", winner, fallbacks)

static gt_tuned *plan;

static gt_status create(const fixture *b, const gt_table *table, const char *text) {
    gt_case *spec = NULL;
    OK(gt_tuned_destroy(plan, &why));
    plan = NULL;
    OK(gt_case_parse(builtins(), text, &spec, &why));
    const gt_status status =
        gt_tuned_create(builtins(), table, spec, b->arena.operands, b->card->stream, &plan, &why);
    gt_case_free(spec);
    return status;
}

static void runs_right(fixture *b) {
    OK(arena_reset(&b->arena, true, &why));
    OK(gt_tuned_run(plan, b->arena.operands, &why));
    OK(fixture_check(b, &(gt_verdict){0}, &why));
}

ON_BOTH(every_operation_runs_with_no_table_given) {
    static const char *const cases[][2] = {
        {"gemm n=7 batch=9 dtype=c128", "gemm"},
        {"inverse n=20 batch=50", "inverse"},
        {"chain n=33 batch=5 dtype=c64", "chain"},
        {"solve n=30 dtype=f32", "solve"},
        {"solve matrix=convection2d n=20", "solve"},
        {"solve matrix=rod n=5000", "solve"},
        {"expm n=60 tol=1e-6", "expm tol=1e-6"},
        {"expm matrix=dense n=50", "expm"},
        {"expmv n=3000", "expmv"},
        {"matmul m=3 n=70 k=96 transb=t bias=random", "matmul transb=t"},
        {"matmul m=50 n=99 k=33 batch=2 dtype=fp8 activation=gelu", "matmul activation=gelu"},
        {"matmul m=20 n=64 k=64 dtype=f64 bias=random", "matmul"},
        {"spmv matrix=powerlaw n=3000 columns=700", "spmv"},
        {"spmv n=50 vectors=3 dtype=f32", "spmv reuse=1000"},
        {"quadform d=5 vectors=30 matrices=70 output=full", "quadform"},
        {"quadform vectors=300", "quadform"},
        {"fit rows=400 columns=2", "fit"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        fixture *b = open_fixture("%s data=%s", cases[i][0], HOME);
        OK(create(b, NULL, cases[i][1]));
        OK(gt_tuned_prepare(plan, b->arena.operands, &why));
        runs_right(b);
    }
}

/* A lookup by the program's operands must find what a lookup by the swept case does. */
TEST(operands_show_the_features_that_a_sweep_records) {
    static const char *const cases[] = {
        "solve matrix=convection2d n=9",   "solve matrix=rod n=50",
        "solve matrix=jumps2d n=4",        "solve matrix=jumps2d n=8",
        "solve matrix=jumps3d n=9",        "solve matrix=jumps2d n=25",
        "solve matrix=poisson3d n=5",      "expm n=30",
        "expm matrix=dense n=9",           "expmv n=40",
        "fit rows=200 window=50 windows=7"};
    for (size_t i = 0; i < COUNT(cases); i++) {
        const fixture *b = open_fixture("%s data=host", cases[i]);
        const gt_metrics *recorded = &b->inputs.problem.features;
        gt_metrics seen = {0};
        OK(b->inputs.op->observe(b->spec, b->arena.operands, &seen, &why));
        assert_int_equal(seen.count, recorded->count);
        for (int j = 0; j < seen.count; j++)
            NEAR(seen.items[j].value, gt_metrics_get(recorded, seen.items[j].name), 0);
    }
}

ON_BOTH(the_operands_choose_the_entry) {
    fixture *b = open_fixture("solve matrix=convection2d n=9 data=%s", HOME);
#define SHAPED(key, data, symmetric)                                                               \
    ENTRY("solve", key, "'data': '" data "'", "'symmetric': " symmetric,                           \
          CHOICE("band-lapack", "form=lu", 1), "")
    OK(create(
        b,
        table_of(builtins(), JOINED(SHAPED("no", "host", "1"), SHAPED("host", "host", "0"),
                                    SHAPED("no", "device", "1"), SHAPED("device", "device", "0"))),
        "solve"));
    assert_string_equal(gt_tuned_pick(plan)->entry, HOME);
    REFUSED(gt_tuned_run(plan, b->arena.operands, &why), GT_INVALID, "not prepared");
}

ON_BOTH(a_variant_that_declines_is_passed_over) {
    fixture *b = open_fixture("solve n=9 data=%s", HOME);
    OK(create(b,
              table_of(builtins(), BOTH_HOMES("solve", CHOICE("tridiagonal-lapack", "form=lu", 1),
                                              CHOICE("band-lapack", "form=cholesky", 2))),
              "solve"));
    OK(gt_tuned_prepare(plan, b->arena.operands, &why));
    assert_string_equal(gt_tuned_name(plan), "band-lapack:form=cholesky");
    runs_right(b);
}

ON_BOTH(an_iteration_that_does_not_converge_falls_back) {
    fixture *b = open_fixture("solve n=30 data=%s", HOME);
    const gt_table *table = table_of(
        builtins(),
        on_gpu ? BOTH_HOMES("solve",
                            CHOICE("cg-device", "precond=none:format=csr:lanes=1:scope=grid", 1),
                            CHOICE("lu-cusolver", "", 2))
               : BOTH_HOMES("solve", CHOICE("cg-cpu", "precond=none:threads=one", 1),
                            CHOICE("superlu", "ordering=colamd", 2)));
    OK(create(b, table, "solve max_iterations=5"));
    for (int round = 0; round < 2; round++) {
        OK(gt_tuned_prepare(plan, b->arena.operands, &why));
        HAS(gt_tuned_name(plan), "cg-");
        runs_right(b);
        HAS(gt_tuned_name(plan), on_gpu ? "lu-cusolver" : "superlu");
    }
}

ON_BOTH(a_system_with_no_solution_fails_and_the_plan_lives_on) {
    write_file("a.mtx", "%%MatrixMarket matrix array real general\n2 2\n1\n1\n1\n1\n");
    write_file("b.mtx", "%%MatrixMarket matrix array real general\n2 1\n1\n0\n");
    fixture *b = open_fixture("solve matrix=a.mtx rhs=b.mtx data=%s", HOME);
    OK(create(b, NULL, "solve"));
    OK(gt_tuned_prepare(plan, b->arena.operands, &why));
    for (int round = 0; round < 2; round++)
        REFUSED(gt_tuned_run(plan, b->arena.operands, &why), GT_FAILED,
                "no variant of solve is left to try");
}

TEST(operands_that_are_not_sound_are_refused) {
    fixture *b = open_fixture("solve n=3 data=host");
    REFUSED(create(b, NULL, "expmv"), GT_INVALID, "expmv takes");
    ((int32_t *)b->arena.operands->data[GT_COLUMNS])[4] = 99;
    REFUSED(create(b, NULL, "solve"), GT_INVALID, "row 1 of a: columns must");
}

TEST(the_shipped_table_is_used_on_its_gpu) {
    need_gpu();
    fixture *b = open_fixture("inverse n=11 batch=4000");
    const char *card = b->card->properties.name;
    if (!strstr(card, "H100") && !strstr(card, "H200")) skip();
    OK(create(b, NULL, "inverse"));
    assert_non_null(gt_tuned_pick(plan)->entry);
    HAS(gt_tuned_name(plan), "pivoted:tile=12");
    runs_right(b);
}

/* A capture fails on any allocation or wait, and on work that leaves the stream. */
TEST(a_run_allocates_nothing_and_can_be_captured) {
    need_gpu();
    fixture *b = open_fixture("gemm n=16 batch=100");
    OK(create(
        b, table_of(builtins(), BOTH_HOMES("gemm", CHOICE("tiled", "tile=16:threads=64", 1), "")),
        "gemm"));
    cudaGraph_t graph = NULL;
    cudaGraphExec_t instance = NULL;
    OK(arena_reset(&b->arena, true, &why));
    assert_int_equal(cudaStreamBeginCapture(b->card->stream, cudaStreamCaptureModeGlobal),
                     cudaSuccess);
    OK(gt_tuned_run(plan, b->arena.operands, &why));
    assert_int_equal(cudaStreamEndCapture(b->card->stream, &graph), cudaSuccess);
    assert_int_equal(cudaGraphInstantiate(&instance, graph, 0), cudaSuccess);
    assert_int_equal(cudaGraphLaunch(instance, b->card->stream), cudaSuccess);
    OK(fixture_check(b, &(gt_verdict){0}, &why));

    b = open_fixture("solve n=9");
    OK(create(b, NULL, "solve"));
    OK(gt_tuned_prepare(plan, b->arena.operands, &why));
    assert_int_equal(cudaStreamBeginCapture(b->card->stream, cudaStreamCaptureModeGlobal),
                     cudaSuccess);
    REFUSED(gt_tuned_run(plan, b->arena.operands, &why), GT_INVALID, "cannot be captured");
    assert_int_equal(cudaStreamEndCapture(b->card->stream, &graph), cudaSuccess);
}

RUN_TESTS(BOTH(every_operation_runs_with_no_table_given),
          CASE(operands_show_the_features_that_a_sweep_records),
          BOTH(the_operands_choose_the_entry), BOTH(a_variant_that_declines_is_passed_over),
          BOTH(an_iteration_that_does_not_converge_falls_back),
          BOTH(a_system_with_no_solution_fails_and_the_plan_lives_on),
          CASE(operands_that_are_not_sound_are_refused), CASE(the_shipped_table_is_used_on_its_gpu),
          CASE(a_run_allocates_nothing_and_can_be_captured))
