/* spmv's generators, check, files and features. test_spmv_patterns.c has the awkward matrices. */
#include "tests/support/fixture.h"
#include "tests/support/matrix.h"
#include "tests/support/npy.h"
#include "tests/support/shell.h"
#include "variants/spmv/spmv.h"

#include <cuda_runtime_api.h>

#define COORDINATES "%%MatrixMarket matrix coordinate "

static const char *const GENERATED[] = {"n=1",
                                        "matrix=poisson3d n=2",
                                        "matrix=convection2d n=37 dtype=f32",
                                        "matrix=jumps3d n=20 vectors=2",
                                        "matrix=banded n=999 per_row=45",
                                        "matrix=banded n=5 per_row=900 columns=11",
                                        "matrix=random n=3000 per_row=0.3 columns=100000",
                                        "matrix=random n=9 per_row=30000 columns=70000 dtype=f32",
                                        "matrix=powerlaw n=60000",
                                        "matrix=powerlaw n=5000 vectors=6 dtype=f32"};

ON_BOTH(every_candidate_is_right_on_the_generators) {
    for (size_t i = 0; i < COUNT(GENERATED); i++)
        assert_true(try_each(open_fixture("spmv %s data=%s", GENERATED[i], HOME), "*", must_pass) >=
                    (on_gpu ? 10 : 2));
}

TEST(a_generator_makes_the_sound_matrix_that_it_described) {
    for (size_t i = 0; i < COUNT(GENERATED); i++) {
        const fixture *b = open_fixture("spmv %s data=host", GENERATED[i]);
        gt_tuned *plan = NULL; /* which refuses indices that are out of order or range */
        OK(gt_tuned_create(builtins(), NULL, b->spec, b->arena.operands, NULL, &plan, &why));
        OK(gt_tuned_destroy(plan, &why));

        const gt_metrics *described = &b->inputs.problem.features;
        gt_metrics seen = {0};
        OK(b->inputs.op->observe(b->spec, b->arena.operands, &seen, &why));
        assert_int_equal(seen.count, described->count);
        for (int j = 0; j < seen.count; j++)
            REQUIRE(seen.items[j].value == gt_metrics_get(described, seen.items[j].name),
                    "%s: %s is %g", case_text, seen.items[j].name, seen.items[j].value);
    }
}

static double feature(const char *axes, const char *name) {
    return gt_metrics_get(&open_fixture("spmv %s data=host", axes)->inputs.problem.features, name);
}

TEST(the_features_tell_a_graph_from_a_mesh) {
    assert_true(feature("matrix=powerlaw n=20000", "skew") > 50);
    NEAR(feature("matrix=powerlaw n=20000", "nonzeros_per_row"), 16, 2);
    NEAR(feature("matrix=banded n=20000", "skew"), 1.25, 0.07);
    NEAR(feature("matrix=banded n=20000", "scatter"), 1, 0);
    NEAR(feature("matrix=random n=50000 per_row=5", "scatter"), 4, 0);
}

static void must_notice_a_small_change(const fixture *b, const char *candidate, gt_status status,
                                       const gt_verdict *verdict) {
    must_pass(b, candidate, status, verdict);
    const gt_operand *y = &b->inputs.answer[SPMV_Y];
    const bool single = y->dtype == GT_F32;
    const struct {
        int row;
        double factor, added;
        const char *words;
    } changes[] = {{1, single ? 1 + 1e-5 : 1 + 1e-14, 0, "row 2 of vector 1"},
                   {2, 1, 1e-30, "row 3 of vector 1"},
                   {0, NAN, 0, "row 1 of vector 1"}};
    for (size_t i = 0; i < COUNT(changes); i++) {
        const double right = real_in(y, changes[i].row);
        gt_real_put(y->data[GT_VALUES], single, changes[i].row,
                    right * changes[i].factor + changes[i].added);
        REFUSED(inputs_check(&b->inputs, 0, &(gt_verdict){0}, &why), GT_WRONG, changes[i].words);
        gt_real_put(y->data[GT_VALUES], single, changes[i].row, right);
    }
}

TEST(a_small_row_and_an_empty_one_are_checked_beside_a_large_one) {
    write_file("a.mtx", COORDINATES "real general\n3 2 3\n1 1 1e20\n1 2 3e20\n2 2 1e-20\n");
    for (int single = 0; single < 2; single++)
        assert_int_equal(
            try_each(open_fixture("spmv matrix=a.mtx data=host dtype=%s", single ? "f32" : "f64"),
                     "openmp:threads=1", must_notice_a_small_change),
            1);
}

static void *first_bits;

static void must_have_the_first_bits(const fixture *b, const char *candidate, gt_status status,
                                     const gt_verdict *verdict) {
    must_pass(b, candidate, status, verdict);
    const gt_operand *y = &b->inputs.answer[SPMV_Y];
    if (!first_bits)
        first_bits = memcpy(malloc(gt_operand_bytes(y)), y->data[GT_VALUES], gt_operand_bytes(y));
    assert_memory_equal(first_bits, y->data[GT_VALUES], gt_operand_bytes(y));
}

TEST(split_rows_are_added_in_one_order) {
    need_gpu();
    fixture *b = open_fixture("spmv matrix=random n=40 per_row=20000 columns=50000 dtype=f32");
    for (int i = 0; i < 10; i++)
        assert_int_equal(try_each(b, "balanced:threads=128:popular=0", must_have_the_first_bits),
                         1);
    free(first_bits);
}

static void replay_from_a_graph(fixture *b, const char *name) {
    cudaStream_t stream = b->card->stream;
    gt_candidate candidate;
    gt_plan *plan = NULL;
    OK(gt_registry_find_candidate(builtins(), b->inputs.op, name, &candidate, &why));
    OK(gt_plan_create(b->spec, &candidate, b->arena.operands, stream, &plan, &why));
    OK(gt_plan_prepare(plan, b->arena.operands, &why));
    OK(arena_reset(&b->arena, true, &why));
    cudaGraph_t graph = NULL;
    cudaGraphExec_t replay = NULL;
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(gt_plan_run(plan, b->arena.operands, &why));
    CUDA(cudaStreamEndCapture(stream, &graph));
    CUDA(cudaGraphInstantiate(&replay, graph, 0));
    for (int turn = 0; turn < 2; turn++) CUDA(cudaGraphLaunch(replay, stream));
    OK(gpu_drain(b->card, &why));
    OK(fixture_check(b, &(gt_verdict){0}, &why));
    CUDA(cudaGraphExecDestroy(replay));
    CUDA(cudaGraphDestroy(graph));
    OK(gt_plan_destroy(plan, &why));
}

TEST(every_variant_on_the_gpu_can_be_captured) {
    static const char *const on_a_grid[] = {"rows",         "sliced",        "cusparse-csr",
                                            "cusparse-coo", "cusparse-sell", "cusparse-bsr"};
    need_gpu();
    fixture *b = open_fixture("spmv n=41");
    for (size_t i = 0; i < COUNT(on_a_grid); i++) replay_from_a_graph(b, on_a_grid[i]);
    b = open_fixture("spmv matrix=powerlaw n=9000");
    replay_from_a_graph(b, "balanced:popular=0");
    replay_from_a_graph(b, "balanced:popular=28");
    replay_from_a_graph(open_fixture("spmv n=41 vectors=3"), "cusparse-spmm");
}

ON_BOTH(run_multiplies_a_wide_file_by_one_vector_or_several) {
    write_file("a.mtx", COORDINATES "integer general\n2 3 3\n2 3 5\n1 1 2\n1 3 -1\n");
    WRITE_DOUBLES("dense.npy", "2, 3", 2, 0, -1, 0, 0, 5);
    WRITE_DOUBLES("x.npy", "3,", 1, 2, 3);
    write_array_file("two.mtx", 3, 2, BY_ROWS(1, 10, 2, 20, 3, 40));
    EITHER(0, "gputune run spmv matrix=a.mtx x=x.npy -o y.mtx");
    HAS(read_file("y.mtx"), "2 1\n-1\n15\n");
    EITHER(0, "gputune run spmv matrix=dense.npy x=two.mtx dtype=f32 -o y.mtx");
    HAS(read_file("y.mtx"), "2 2\n-1\n15\n-20\n200\n");
}

TEST(run_takes_a_graphs_pattern_and_a_matrix_of_zeros) {
    WRITE_DOUBLES("x.npy", "3,", 1, 2, 4);
    write_file("graph.mtx", COORDINATES "pattern symmetric\n3 3 2\n2 1\n3 1\n");
    HOST(0, "gputune run spmv matrix=graph.mtx x=x.npy -o y.mtx");
    HAS(read_file("y.mtx"), "3 1\n6\n1\n1\n");
    write_file("none.mtx", COORDINATES "real general\n2 3 0\n");
    HOST(0, "gputune run spmv matrix=none.mtx x=x.npy -o y.mtx");
    HAS(read_file("y.mtx"), "2 1\n0\n0\n");
}

/* Counting its rows' entries would outlast the limit. */
TEST(a_case_too_large_for_memory_is_refused_before_its_entries_are_counted) {
    HOST(0, "! timeout 20 gputune run spmv matrix=random n=5e8 per_row=4 vectors=1024 -o y.npy");
    HAS(complained, "TiB");
}

TEST(bad_input_is_refused_with_its_cause) {
    static const char *const refused[][2] = {
        {"matrix=wide.mtx x=two.npy", "needs a vector of 3"},
        {"matrix=two.npy", "it must be a matrix"},
        {"matrix=complex.mtx", "it is complex"},
        {"n=1 x=complex.mtx", "it is complex"},
        {"matrix=huge.mtx dtype=f32", "too large for f32"},
        {"matrix=huge.mtx x=huge.mtx", "row 1 of A x, counting from 1, are too large for f64"},
        {"matrix=poisson3d n=1000", "indices have 32 bits"},
        {"matrix=powerlaw n=5e8", "indices have 32 bits"},
        {"vectors=1025", "1024"}};
    write_file("wide.mtx", COORDINATES "real general\n2 3 1\n1 1 1\n");
    write_file("complex.mtx", COORDINATES "complex general\n1 1 1\n1 1 1 2\n");
    write_file("huge.mtx", COORDINATES "real general\n1 1 1\n1 1 1e200\n");
    WRITE_DOUBLES("two.npy", "2,", 1, 2);
    for (size_t i = 0; i < COUNT(refused); i++) {
        HOST(2, "gputune run spmv %s -o y.mtx", refused[i][0]);
        HAS(complained, refused[i][1]);
    }
}

RUN_TESTS(BOTH(every_candidate_is_right_on_the_generators),
          CASE(a_generator_makes_the_sound_matrix_that_it_described),
          CASE(the_features_tell_a_graph_from_a_mesh),
          CASE(a_small_row_and_an_empty_one_are_checked_beside_a_large_one),
          CASE(split_rows_are_added_in_one_order), CASE(every_variant_on_the_gpu_can_be_captured),
          BOTH(run_multiplies_a_wide_file_by_one_vector_or_several),
          CASE(run_takes_a_graphs_pattern_and_a_matrix_of_zeros),
          CASE(a_case_too_large_for_memory_is_refused_before_its_entries_are_counted),
          CASE(bad_input_is_refused_with_its_cause))
