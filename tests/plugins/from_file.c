/* A gemm variant with a revision set by hand, which compiles a.cu or b.cu from the working folder.
 * It computes on the CPU. -DON_GPU loads the kernel too, and -DONCE compiles once in a process. */
#include <gputune/gputune.h>
#include <stdlib.h>

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    (void)operands;
#ifdef ONCE
    static int plans;
    if (plans++) return GT_OK;
#endif
    char source[1024] = "";
    FILE *file = fopen(gt_candidate_text(gt_plan_candidate(plan), "file"), "r");
    const size_t bytes = file ? fread(source, 1, sizeof source - 1, file) : 0;
    if (file) fclose(file);
    if (bytes == 0) return GT_FAIL(error, GT_FAILED, "cannot read the kernel");
#ifdef ON_GPU
    return gt_plan_compile(plan, source, "k", &(gt_kernel){NULL}, error);
#else
    void *cubin = NULL;
    GT_TRY(gt_compile(gt_plan_candidate(plan), source, 90, &cubin, error));
    free(cubin);
    return GT_OK;
#endif
}

/* For one member in f32. */
static gt_status run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    (void)error;
    const int64_t n = gt_case_int(gt_plan_case(plan), "n");
    const float *a = operands[0].data[GT_VALUES], *b = operands[1].data[GT_VALUES];
    float *c = operands[2].data[GT_VALUES];
    for (int64_t i = 0; i < n * n; i++) {
        c[i] = 0;
        for (int64_t k = 0; k < n; k++) c[i] += a[i / n * n + k] * b[k * n + i % n];
    }
    return GT_OK;
}

static const gt_variant from_file = {
    .size = sizeof from_file,
    .name = "from-file",
    .description = "",
    .revision = "1",
    .kind = GT_CPU,
    .params = (const gt_param[]){{"file", "", (const char *const[]){"a.cu", "b.cu", NULL}}, {0}},
    .create = create,
    .run = run};

static gt_status add(gt_registry *registry, gt_error *error) {
    return gt_registry_add_variant(registry, "gemm", &from_file, error);
}

GT_PLUGIN(add);
