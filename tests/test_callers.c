/* The library, as programs really call it: with shared, pinned and oddly placed memory, inside a
 * graph capture, after errors of their own, and short of memory. */
#include "kernels/measure/pause.h"
#include "tests/support/fixture.h"
#include "tests/support/shell.h"
#include "tests/support/table.h"

#include <omp.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const cases[] = {"gemm n=16 batch=9 dtype=c128",
                                    "gemm n=32 batch=9",
                                    "inverse n=20 batch=9 dtype=c128",
                                    "inverse n=16 batch=9 structure=hpd",
                                    "chain n=32 batch=9 dtype=c64",
                                    "solve n=8",
                                    "solve matrix=rod n=64 dtype=f32",
                                    "expm n=64 tol=1e-6",
                                    "expm matrix=dense n=32 dtype=f32",
                                    "expmv n=256",
                                    "matmul m=8 n=64 k=128 transb=t bias=random",
                                    "matmul m=40 n=99 k=64 dtype=f16",
                                    "spmv matrix=powerlaw n=256",
                                    "spmv n=16 vectors=4 dtype=f32",
                                    "quadform d=16 vectors=64 matrices=128",
                                    "quadform d=8 vectors=64 matrices=128 dtype=f32 output=full",
                                    "fit rows=200 columns=2"};

static gt_tuned *plan;
static gt_operand operands[GT_MAX_OPERANDS];

static void make_plan(const fixture *b, const gt_table *table) {
    OK(gt_tuned_destroy(plan, &why));
    plan = NULL;
    OK(gt_tuned_create(b->registry, table, b->spec, operands, b->card->stream, &plan, &why));
    OK(gt_tuned_prepare(plan, operands, &why));
}

static fixture *open_case(const char *text, const char *home) {
    fixture *b = open_fixture("%s data=%s", text, home);
    memcpy(operands, b->arena.operands, sizeof operands);
    OK(arena_reset(&b->arena, true, &why));
    return b;
}

static void must_be_right(fixture *b) {
    OK(gpu_drain(b->card, &why));
    OK(fixture_check(b, &(gt_verdict){0}, &why));
}

ON_BOTH(an_output_that_overlaps_any_operand_is_refused) {
    for (size_t c = 0; c < COUNT(cases); c++) {
        fixture *b = open_case(cases[c], HOME);
        make_plan(b, NULL);
        for (int out = 0; out < b->inputs.count; out++) {
            if (!role_is_written(b->inputs.op->ports[out].role) ||
                !gt_operand_bytes(&operands[out]))
                continue;
            for (const arena_array *other = b->arena.arrays;
                 other < b->arena.arrays + b->arena.array_count; other++) {
                if (other->operand == out) continue;
                char *start = operands[other->operand].data[other->part];
                for (int at_end = 0; at_end < 2; at_end++) {
                    operands[out].data[GT_VALUES] = start + at_end * ((other->bytes - 1) / 16 * 16);
                    REFUSED(gt_tuned_run(plan, operands, &why), GT_INVALID, "overlaps");
                }
            }
            operands[out] = b->arena.operands[out];
        }
        OK(gt_tuned_run(plan, operands, &why));
        must_be_right(b);
    }
}

TEST(inputs_may_share_memory_and_outputs_may_touch_them) {
    double values[8] = {1, 2, 3, 4};
    fixture *b = open_case("gemm n=2 batch=1 dtype=f64", "host");
    for (int i = 0; i < 3; i++) operands[i].data[GT_VALUES] = values + (i == 2 ? 4 : 0);
    make_plan(b, NULL);
    OK(gt_tuned_run(plan, operands, &why));
    assert_memory_equal(values + 4, ((double[]){7, 10, 15, 22}), 4 * sizeof *values);
}

ON_BOTH(a_matrix_that_was_not_prepared_is_refused) {
    make_plan(open_case("solve n=8", HOME), NULL);
    operands->data[GT_VALUES] = (char *)operands->data[GT_VALUES] + 16;
    REFUSED(gt_tuned_run(plan, operands, &why), GT_INVALID, "a is not the one that was prepared");
}

ON_BOTH(an_operand_that_is_not_aligned_for_its_elements_is_refused) {
    fixture *b = open_case("gemm n=16 batch=9 dtype=c128", HOME);
    make_plan(b, NULL);
    operands[1].data[GT_VALUES] = (char *)operands[1].data[GT_VALUES] + (on_gpu ? 8 : 4);
    REFUSED(gt_tuned_run(plan, operands, &why), GT_INVALID,
            on_gpu ? "b must be aligned to 16 bytes" : "b must be aligned to 8 bytes");
    OK(gt_tuned_run(plan, b->arena.operands, &why));
    must_be_right(b);
}

/* Some iterative solvers give up on the rod in f32, wherever its arrays are. */
static void must_pass_or_not_converge(const fixture *b, const char *candidate, gt_status status,
                                      const gt_verdict *verdict) {
    if (status != GT_FAILED || !gt_case_is(b->spec, "matrix", "rod") ||
        !(strstr(why.message, "not converged") || strstr(why.message, "breakdown")))
        must_pass(b, candidate, status, verdict);
}

/* As in a slice of a larger array. Each array moves to a new block, one element past its start. */
ON_BOTH(every_variant_takes_operands_that_are_only_just_aligned) {
    for (size_t c = 0; c < COUNT(cases); c++) {
        fixture *b = open_case(cases[c], HOME);
        const arena own = b->arena;
        void *blocks[COUNT(own.arrays)], **block = blocks;
        for (arena_array *array = b->arena.arrays; array < b->arena.arrays + b->arena.array_count;
             array++) {
            gt_operand *operand = &b->arena.operands[array->operand];
            const size_t size = array->part == GT_VALUES ? gt_dtype_size(operand->dtype) : 4,
                         shift = !on_gpu && size > 8 ? 8 : size;
            const ptrdiff_t guard = (char *)operand->data[array->part] - array->block;
            const size_t room = array->bytes + 2 * (size_t)guard + shift;
            if (on_gpu) CUDA(cudaMalloc(block, room));
            if (!on_gpu) *block = malloc(room);
            array->block = (char *)*block++ + shift;
            operand->data[array->part] = array->block + guard;
        }
        OK(arena_load(&b->arena, 0, &why));
        assert_true(try_each(b, "*", must_pass_or_not_converge) >= 1);
        while (block > blocks)
            if (on_gpu)
                CUDA(cudaFree(*--block));
            else
                free(*--block);
        b->arena = own;
    }
}

TEST(an_error_of_the_callers_is_told_apart_and_left_for_them) {
    need_gpu();
    fixture *b = open_case("inverse n=16 batch=9", "device");
    gt_tuned *other = NULL;
    make_plan(b, NULL);
    const char *name = gt_tuned_name(plan);
    assert_int_equal(cudaSetDevice(-1), cudaErrorInvalidDevice);
    REFUSED(gt_tuned_run(plan, operands, &why), GT_INVALID, "the caller's earlier CUDA work");
    REFUSED(gt_tuned_prepare(plan, operands, &why), GT_INVALID, "invalid device ordinal");
    REFUSED(gt_tuned_create(builtins(), NULL, b->spec, operands, NULL, &other, &why), GT_INVALID,
            "the caller's earlier CUDA work");
    assert_int_equal(cudaGetLastError(), cudaErrorInvalidDevice);
    OK(gt_tuned_run(plan, operands, &why));
    assert_string_equal(gt_tuned_name(plan), name);
    must_be_right(b);
}

/* The stream is held, so a copy that had only been queued would read what is written afterwards. */
TEST(a_pinned_input_may_be_refilled_once_the_call_returns) {
    need_gpu();
    fixture *b = open_case("gemm n=16 batch=9", "device");
    const size_t bytes = gt_operand_bytes(&operands[1]);
    operands[1].home = GT_HOST;
    CUDA(cudaMallocHost(&operands[1].data[GT_VALUES], bytes));
    make_plan(b, NULL);
    LACKS(gt_tuned_name(plan), "openblas");
    for (int turn = 0; turn < 2; turn++) {
        memcpy(operands[1].data[GT_VALUES], b->inputs.rounds[0][1].data[GT_VALUES], bytes);
        CUDA(pause_launch(0.05, b->card->stream));
        OK(gt_tuned_run(plan, operands, &why));
        memset(operands[1].data[GT_VALUES], 0, bytes);
        must_be_right(b);
    }
    CUDA(cudaFreeHost(operands[1].data[GT_VALUES]));
}

/* Captures a run, replays it if it was taken, and requires that the capture survived either way. */
static gt_status capture(fixture *b, gt_plan *named) {
    cudaGraph_t graph = NULL;
    cudaGraphExec_t instance = NULL;
    OK(arena_reset(&b->arena, true, &why));
    CUDA(cudaStreamBeginCapture(b->card->stream, cudaStreamCaptureModeGlobal));
    const gt_status status =
        named ? gt_plan_run(named, operands, &why) : gt_tuned_run(plan, operands, &why);
    CUDA(cudaStreamEndCapture(b->card->stream, &graph));
    if (status == GT_OK) {
        CUDA(cudaGraphInstantiate(&instance, graph, 0));
        CUDA(cudaGraphLaunch(instance, b->card->stream));
        must_be_right(b);
        CUDA(cudaGraphExecDestroy(instance));
    }
    CUDA(cudaGraphDestroy(graph));
    return status;
}

static void capture_each_candidate(fixture *b, const gt_variant *variant) {
    gt_candidate candidate;
    for (bool more = gt_candidate_first(variant, &candidate); more;
         more = gt_candidate_next(&candidate)) {
        gt_plan *named = NULL;
        if (gt_plan_create(b->spec, &candidate, operands, b->card->stream, &named, &why) == GT_OK &&
            gt_plan_prepare(named, operands, &why) == GT_OK) {
            const gt_status status = capture(b, named);
            REQUIRE(status == (variant->flags & GT_CAPTURABLE ? GT_OK : GT_INVALID), "%s: %s",
                    variant->name, why.message);
        }
        OK(gt_plan_destroy(named, &why));
    }
}

TEST(every_variant_is_captured_or_leaves_the_capture_whole) {
    need_gpu();
    for (size_t c = 0; c < COUNT(cases); c++) {
        fixture *b = open_case(cases[c], "device");
        const gt_variant *variant = NULL;
        for (int i = 0; (variant = gt_registry_variant(builtins(), b->inputs.op, i)); i++)
            capture_each_candidate(b, variant);
    }
}

TEST(a_pick_that_cannot_be_captured_is_passed_over_in_a_capture) {
    need_gpu();
    fixture *b = open_case("inverse n=16 batch=9", "device");
    make_plan(b, table_of(builtins(), ENTRY("inverse", "", "", "", CHOICE("lapack", "method=lu", 1),
                                            CHOICE("pivoted", "tile=16:threads=16", 2))));
    OK(capture(b, NULL));
    HAS(gt_tuned_name(plan), "pivoted");
    OK(gt_tuned_run(plan, operands, &why));
    HAS(gt_tuned_name(plan), "lapack");

    b = open_case("gemm n=16 batch=300", "device");
    make_plan(b,
              table_of(builtins(), ENTRY("gemm", "", "", "", CHOICE("cublas-graph", "", 1), "")));
    OK(capture(b, NULL));
    HAS(gt_tuned_name(plan), "cublas-graph");
}

/* In a child, which may map only `spare` more bytes. It ends with 100 plus the status. */
static int solve_with_little_memory(const fixture *b, size_t spare) {
    gt_candidate superlu;
    OK(gt_registry_find_candidate(builtins(), b->inputs.op, "superlu:ordering=colamd", &superlu,
                                  &why));
    const size_t mapped = strtoul(read_file("/proc/self/statm"), NULL, 10) * (size_t)getpagesize();
    const pid_t child = fork();
    if (child == 0) {
        gt_plan *named = NULL;
        setrlimit(RLIMIT_AS, &(struct rlimit){mapped + spare, mapped + spare});
        gt_status status = gt_plan_create(b->spec, &superlu, operands, NULL, &named, NULL);
        if (status == GT_OK) status = gt_plan_prepare(named, operands, NULL);
        if (status == GT_OK) status = gt_plan_run(named, operands, NULL);
        _exit(100 + (int)status);
    }
    int ending = 0;
    assert_int_equal(waitpid(child, &ending, 0), child);
    return WIFEXITED(ending) ? WEXITSTATUS(ending) - 100 : -1;
}

TEST(superlu_returns_a_status_when_memory_runs_out) {
#ifdef __SANITIZE_ADDRESS__
    print_message("needs a build without the sanitizer, which maps memory of its own:\n");
    skip();
#endif
    omp_set_num_threads(1); /* a child has no other threads */
    const fixture *b = open_case("solve n=120 max_error=1", "host");
    int refusals = 0, status = GT_NO_MEMORY;
    for (size_t spare = 1 << 18; status == GT_NO_MEMORY && spare < 1UL << 32; spare += spare / 4)
        refusals += (status = solve_with_little_memory(b, spare)) == GT_NO_MEMORY;
    assert_int_equal(status, GT_OK);
    assert_true(refusals > 5);
}

static gt_status decline(gt_plan *declining, const gt_operand *given, gt_error *error) {
    (void)given;
    return GT_FAIL(error, GT_DECLINED, "%s", gt_plan_candidate(declining)->variant->description);
}

TEST(a_refusal_of_the_inputs_says_more_than_one_of_their_sizes) {
    const fixture *b = open_case("gemm n=2 batch=1", "host");
    gt_registry *registry = NULL;
    gt_tuned *tuned = NULL;
    OK(gt_registry_create_empty(&registry, &why));
    OK(gt_registry_add_op(registry, b->inputs.op, &why));
    const gt_variant variants[] = {
        {sizeof(gt_variant), "early", "the sizes", "1", GT_CPU, .create = decline, .run = decline},
        {sizeof(gt_variant), "late", "the values", "1", GT_CPU, .run = decline}};
    for (size_t i = 0; i < COUNT(variants); i++)
        OK(gt_registry_add_variant(registry, "gemm", &variants[i], &why));
    OK(gt_tuned_create(registry, NULL, b->spec, operands, NULL, &tuned, &why));
    REFUSED(gt_tuned_run(tuned, operands, &why), GT_DECLINED, "late: the values");
    OK(gt_tuned_destroy(tuned, &why));
    gt_registry_free(registry);
}

RUN_TESTS(CASE(a_refusal_of_the_inputs_says_more_than_one_of_their_sizes),
          BOTH(an_output_that_overlaps_any_operand_is_refused),
          CASE(inputs_may_share_memory_and_outputs_may_touch_them),
          BOTH(a_matrix_that_was_not_prepared_is_refused),
          BOTH(an_operand_that_is_not_aligned_for_its_elements_is_refused),
          CASE(an_error_of_the_callers_is_told_apart_and_left_for_them),
          CASE(a_pinned_input_may_be_refilled_once_the_call_returns),
          CASE(a_pick_that_cannot_be_captured_is_passed_over_in_a_capture),
          CASE(every_variant_is_captured_or_leaves_the_capture_whole),
          BOTH(every_variant_takes_operands_that_are_only_just_aligned),
          CASE(superlu_returns_a_status_when_memory_runs_out))
