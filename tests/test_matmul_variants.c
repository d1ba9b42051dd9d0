/* Every variant of matmul, on the layouts that are easy to get wrong. */
#include "tests/support/fixture.h"
#include "variants/matmul/matmul.h"

#include <cuda_runtime_api.h>

static const char *const DTYPES[] = {"bf16", "f16", "fp8", "tf32", "f32", "f64"};

static int failures;

/* It goes on after a failure, so that one run shows them all. */
static void note_failure(const fixture *b, const char *candidate, gt_status status,
                         const gt_verdict *verdict) {
    (void)b, (void)verdict;
    if (status != GT_OK) print_message("%s, %s: %s\n", case_text, candidate, why.message);
    failures += status != GT_OK;
}

static void must_have_no_failures(void) {
    const int found = failures;
    failures = 0;
    assert_int_equal(found, 0);
}

static const char *const FEW_ROWS[] = {
    "m=1 n=1 k=1",
    "m=1 n=520 k=4096 transb=t",
    "m=13 n=800 k=9000 transb=t",
    "m=8 n=37 k=1000 bias=random activation=relu",
    "m=9 n=600 k=777 transb=t bias=random activation=gelu",
    "m=16 n=64 k=2064 transb=t lda=2080 ldb=2096 ldc=80 bias=random",
    "m=5 n=33 k=70 batch=3 transa=t lda=7 ldb=35 ldc=34 activation=gelu",
    "m=16 n=48 k=128 batch=5 transb=t bias=random"};

static const char *const MANY_ROWS[] = {"m=264 n=1001 k=96 transb=t",
                                        "m=67 n=523 k=100 bias=random activation=gelu",
                                        "m=3 n=1002 k=64 transb=t bias=random activation=relu",
                                        "m=130 n=260 k=333 transa=t transb=t ldc=263 bias=random",
                                        "m=40 n=75 k=48 batch=3 transb=t ldc=80 bias=random",
                                        "m=33 n=9 k=17 batch=2 transa=t lda=36",
                                        "m=64 n=128 k=8192 transb=t bias=random activation=gelu"};

ON_BOTH(the_libraries_take_every_type_and_layout) {
    for (size_t d = 0; d < COUNT(DTYPES); d++)
        for (size_t i = 0; i < COUNT(FEW_ROWS) + COUNT(MANY_ROWS); i++) {
            fixture *b =
                open_fixture("matmul %s dtype=%s data=%s",
                             i < COUNT(FEW_ROWS) ? FEW_ROWS[i] : MANY_ROWS[i - COUNT(FEW_ROWS)],
                             DTYPES[d], HOME);
            const int answers = try_each(b, on_gpu ? "cublas" : "openblas", note_failure) +
                                try_each(b, "cublaslt", note_failure);
            REQUIRE(answers > 0 || strcmp(DTYPES[d], "fp8") == 0, "%s has no answer", case_text);
        }
    must_have_no_failures();
}

TEST(streaming_takes_every_type_and_layout) {
    need_gpu();
    int answers = 0;
    for (size_t d = 0; d < COUNT(DTYPES); d++)
        for (size_t i = 0; i < COUNT(FEW_ROWS); i++)
            answers += try_each(open_fixture("matmul %s dtype=%s", FEW_ROWS[i], DTYPES[d]),
                                "streaming", note_failure);
    must_have_no_failures();
    assert_true(answers > 0);
    assert_int_equal(try_each(open_fixture("matmul m=17"), "streaming", must_pass), 0);
    assert_int_equal(try_each(open_fixture("matmul n=8 k=100000"), "streaming", must_pass), 0);
}

TEST(ragged_takes_every_type_and_layout) {
    need_gpu();
    int splits = 0, pads = 0;
    for (size_t d = 0; d < COUNT(DTYPES); d++)
        for (size_t i = 0; i < COUNT(MANY_ROWS); i++) {
            fixture *b = open_fixture("matmul %s dtype=%s", MANY_ROWS[i], DTYPES[d]);
            splits += try_each(b, "ragged:edge=split:panel=16", note_failure);
            pads += try_each(b, "ragged:edge=pad:panel=16", note_failure);
        }
    /* Every remainder of a row's length, and then several panels. */
    for (int n = 201; n < 208; n++)
        assert_int_equal(try_each(open_fixture("matmul m=21 n=%d k=32 dtype=f16 bias=random", n),
                                  "ragged:panel=16", note_failure),
                         2);
    try_each(open_fixture("matmul m=403 n=50257 k=384 transb=t dtype=f16 bias=random"), "ragged",
             note_failure);
    must_have_no_failures();
    assert_true(splits > 0 && pads > splits);
    assert_int_equal(try_each(open_fixture("matmul m=64"), "ragged", must_pass), 0);
}

/* Between them, the sizes take every tiling, and k fills a slice or the ring, or falls just short.
 */
TEST(unaligned_takes_every_layout_and_tiling) {
    static const char *const sizes[] = {"m=1 n=1 k=1",
                                        "m=33 n=9 k=17 batch=2 lda=36 ldb=19",
                                        "m=31 n=65 k=1281 bias=random activation=gelu",
                                        "m=32 n=63 k=256 lda=264 ldb=264",
                                        "m=30 n=8001 k=383 bias=random",
                                        "m=130 n=2001 k=641 ldc=2003 activation=relu",
                                        "m=201 n=3003 k=130 bias=random",
                                        "m=1001 n=2001 k=321 bias=random",
                                        "m=129 n=131 k=63 batch=150 bias=random activation=relu"};
    need_gpu();
    for (size_t i = 0; i < COUNT(sizes); i++)
        for (size_t layout = 0; layout < 4; layout++)
            assert_int_equal(
                try_each(open_fixture("matmul %s transa=%c transb=%c dtype=%s", sizes[i],
                                      "nt"[layout % 2], "nt"[layout / 2], DTYPES[(i + layout) % 2]),
                         "unaligned", note_failure),
                1);
    must_have_no_failures();
    static const char *const declined[] = {"m=64", "n=9 dtype=f32", "n=9 k=2049"};
    for (size_t i = 0; i < COUNT(declined); i++)
        assert_int_equal(try_each(open_fixture("matmul %s", declined[i]), "unaligned", must_pass),
                         0);
}

TEST(the_search_finds_many_algorithms_and_all_are_right) {
    static const char *const cases[] = {"m=128 n=512 k=4096 transb=t dtype=f16",
                                        "m=200 n=264 k=1000 dtype=f32 bias=random activation=relu"};
    need_gpu();
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_true(try_each(open_fixture("matmul %s", cases[i]), "cublaslt-search", note_failure) >
                    8);
    must_have_no_failures();
}

/* Runs the candidate on copies of the operands, of which one starts an element past an aligned
 * address. Its gaps and its surroundings must stay as they were. */
static gt_status run_shifted(fixture *b, const gt_candidate *candidate, int shifted) {
    gt_operand operands[MATMUL_OPERANDS];
    char *blocks[MATMUL_OPERANDS];
    for (int i = 0; i < MATMUL_OPERANDS; i++) {
        operands[i] = b->arena.operands[i];
        const size_t bytes = gt_operand_bytes(&operands[i]);
        CUDA(cudaMalloc((void **)&blocks[i], bytes + 16));
        CUDA(cudaMemset(blocks[i], 0xFF, bytes + 16));
        operands[i].data[GT_VALUES] =
            blocks[i] + (i == shifted ? gt_dtype_size(operands[i].dtype) : 0);
        if (i != MATMUL_C)
            CUDA(cudaMemcpy(operands[i].data[GT_VALUES], b->inputs.answer[i].data[GT_VALUES], bytes,
                            cudaMemcpyHostToDevice));
    }
    gt_plan *plan = NULL;
    gt_status status = gt_plan_create(b->spec, candidate, operands, NULL, &plan, &why);
    if (status == GT_OK) status = gt_plan_prepare(plan, operands, &why);
    if (status == GT_OK) status = gt_plan_run(plan, operands, &why);
    const gt_operand *c = &b->inputs.answer[MATMUL_C];
    CUDA(cudaMemcpy(c->data[GT_VALUES], operands[MATMUL_C].data[GT_VALUES], gt_operand_bytes(c),
                    cudaMemcpyDeviceToHost));
    OK(gt_plan_destroy(plan, NULL));
    for (int i = 0; i < MATMUL_OPERANDS; i++) CUDA(cudaFree(blocks[i]));
    GT_TRY(status);
    for (int64_t i = 0; i < c->shape[0] * c->shape[1]; i++)
        REQUIRE(i % c->shape[1] < gt_case_int(b->spec, "n") ||
                    isnan(gt_element_at(c->data[GT_VALUES], c->dtype, i)),
                "%s: %s wrote between the rows", case_text, candidate->variant->name);
    return inputs_check(&b->inputs, 0, &(gt_verdict){0}, &why);
}

TEST(a_misaligned_pointer_gives_the_same_answer) {
    static const char *const cases[][2] = {
        {"cublaslt", "m=64 n=128 ldc=136"},          {"cublas", "m=64 n=128 ldc=136"},
        {"streaming", "m=4 n=128 ldc=136"},          {"unaligned", "m=64 n=201 ldc=203"},
        {"ragged:edge=split", "m=64 n=201 ldc=203"}, {"ragged:edge=pad", "m=64 n=201 ldc=203"}};
    need_gpu();
    for (size_t i = 0; i < COUNT(cases); i++)
        for (int single = 0; single < 2; single++) {
            fixture *b = open_fixture("matmul %s k=256 transb=t bias=random dtype=%s", cases[i][1],
                                      single ? "tf32" : "f16");
            gt_candidate candidate;
            OK(gt_registry_find_candidate(builtins(), gt_case_op(b->spec), cases[i][0], &candidate,
                                          &why));
            if (run_shifted(b, &candidate, -1) == GT_DECLINED) continue; /* on an older card */
            for (int shifted = -1; shifted < MATMUL_OPERANDS; shifted++)
                note_failure(b, cases[i][0], run_shifted(b, &candidate, shifted), NULL);
        }
    must_have_no_failures();
}

RUN_TESTS(BOTH(the_libraries_take_every_type_and_layout),
          CASE(streaming_takes_every_type_and_layout), CASE(ragged_takes_every_type_and_layout),
          CASE(unaligned_takes_every_layout_and_tiling),
          CASE(the_search_finds_many_algorithms_and_all_are_right),
          CASE(a_misaligned_pointer_gives_the_same_answer))
