/* Runs and checks every candidate of ours on the GPU, at the sizes that take the most shared
 * memory. A candidate may decline, as it must where the card is too small, but each variant must
 * run on some case. older_gpus.sh runs this with the library of another build. */
#include "tests/support/fixture.h"

static const char *const DTYPES[] = {"f32", "f64", "c64", "c128"};

enum { MOST_VARIANTS = 32 };
static int answers[MOST_VARIANTS]; /* of each variant of the operation under test */
static int failures;
static const gt_variant *on_trial;

/* It goes on after a failure, so that one run on the card shows them all. */
static void note_failure(const fixture *b, const char *candidate, gt_status status,
                         const gt_verdict *verdict) {
    (void)b, (void)verdict;
    if (status == GT_OK || (status == GT_WRONG && on_trial->flags & GT_HEURISTIC)) return;
    print_message("%s, %s: %s\n", case_text, candidate, why.message);
    failures++;
}

static void try_ours(fixture *b) {
    for (int i = 0; (on_trial = gt_registry_variant(builtins(), gt_case_op(b->spec), i)); i++) {
        assert_true(i < MOST_VARIANTS);
        if (on_trial->kind == GT_CUSTOM) answers[i] += try_each(b, on_trial->name, note_failure);
    }
}

/* Tensor cores for our types came with compute capability 8.0, and of the older cards only that one
 * has the shared memory for `pipelined`. */
static bool needs_more_than(const char *capability, const char *op, const char *variant) {
    if (strcmp(variant, "pipelined") == 0) return strcmp(capability, "80") != 0;
    const bool uses_tensor_cores =
        strcmp(variant, "tensor") == 0 || strcmp(variant, "blocked") == 0 ||
        strcmp(variant, "streaming") == 0 || strcmp(variant, "unaligned") == 0 ||
        (strcmp(variant, "fused") == 0 && strcmp(op, "expm") == 0);
    return uses_tensor_cores && strcmp(capability, "75") == 0;
}

static void each_must_have_run(const char *op_name) {
    const char *capability = getenv("OLDER_GPU");
    const gt_op *op = NULL;
    const gt_variant *variant = NULL;
    OK(gt_registry_find_op(builtins(), op_name, &op, &why));
    for (int i = 0; (variant = gt_registry_variant(builtins(), op, i)); i++) {
        if (variant->kind != GT_CUSTOM) continue;
        const bool is_too_new = capability && needs_more_than(capability, op_name, variant->name);
        print_message("%s %s: %d answers\n", op_name, variant->name, answers[i]);
        failures += (answers[i] == 0) != is_too_new;
    }
    const int found = failures;
    failures = 0;
    memset(answers, 0, sizeof answers);
    assert_int_equal(found, 0);
}

static void try_small_dense(const char *op, const char *axes) {
    static const int sizes[] = {3, 8, 11, 16, 23, 32, 47, 64, 80, 96, 128};
    for (size_t d = 0; d < COUNT(DTYPES); d++)
        for (size_t i = 0; i < COUNT(sizes); i++)
            try_ours(open_fixture("%s n=%d batch=9 dtype=%s%s", op, sizes[i], DTYPES[d], axes));
}

TEST(of_gemm) {
    need_gpu();
    try_small_dense("gemm", "");
    try_ours(open_fixture("gemm n=250 batch=3 dtype=c128"));
    each_must_have_run("gemm");
}

TEST(of_inverse) {
    need_gpu();
    try_small_dense("inverse", "");
    try_small_dense("inverse", " structure=hpd");
    try_ours(open_fixture("inverse n=250 batch=3 dtype=c128"));
    each_must_have_run("inverse");
}

TEST(of_chain) {
    need_gpu();
    try_small_dense("chain", "");
    try_ours(open_fixture("chain n=250 batch=3 dtype=c128"));
    each_must_have_run("chain");
}

TEST(of_quadform) {
    static const int sizes[] = {1, 4, 16, 23, 40, 64};
    need_gpu();
    for (size_t d = 0; d < COUNT(DTYPES); d++)
        for (size_t i = 0; i < COUNT(sizes); i++)
            for (int is_full = 0; is_full < 2; is_full++)
                try_ours(open_fixture("quadform d=%d vectors=300 matrices=270 dtype=%s output=%s",
                                      sizes[i], DTYPES[d], is_full ? "full" : "max"));
    each_must_have_run("quadform");
}

static void try_cases(const char *op, const char *const *cases) {
    need_gpu();
    for (; *cases; cases++) try_ours(open_fixture("%s %s", op, *cases));
    each_must_have_run(op);
}
#define TRY_CASES(op, ...) try_cases((op), (const char *const[]){__VA_ARGS__, NULL})

TEST(of_matmul) {
    TRY_CASES("matmul", "m=16 n=203 k=1000 dtype=f64", "m=16 n=203 k=1000 dtype=f16 bias=random",
              "m=3 n=203 k=1000 dtype=f32 activation=gelu", "m=9 n=64 k=512 dtype=tf32 transb=t",
              "m=9 n=64 k=512 dtype=bf16 transb=t", "m=8 n=64 k=512 dtype=fp8 transb=t");
}

TEST(of_solve) {
    TRY_CASES("solve", "matrix=poisson2d n=24", "matrix=poisson3d n=7 dtype=f32",
              "matrix=convection2d n=19 columns=9", "matrix=rod n=9");
}

TEST(of_spmv) {
    TRY_CASES("spmv", "matrix=powerlaw n=9000", "matrix=powerlaw n=9000 vectors=5",
              "matrix=poisson3d n=19 vectors=4 dtype=f32",
              "matrix=banded n=700 per_row=70 dtype=f32");
}

TEST(of_expm) {
    TRY_CASES("expm", "n=67 tol=1e-6", "matrix=dense n=20 batch=3", "n=700 tol=1e-9",
              "matrix=markov n=300 dtype=f32 tol=1e-4");
}

TEST(of_expmv) {
    TRY_CASES("expmv", "n=1100", "matrix=markov n=30000 per_row=20 dtype=f32 tol=1e-3");
}

TEST(of_fit) {
    TRY_CASES("fit", "rows=64 columns=2", "rows=1500 columns=2 cross=market",
              "rows=9000 columns=1 window=all",
              "rows=300 columns=2 loss=docs/examples/losses/garch.h");
}

RUN_TESTS(CASE(of_gemm), CASE(of_inverse), CASE(of_chain), CASE(of_quadform), CASE(of_solve),
          CASE(of_expm), CASE(of_expmv), CASE(of_fit), CASE(of_matmul), CASE(of_spmv))
