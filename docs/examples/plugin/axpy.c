/* A gputune plugin. It adds the operation axpy, z = 2 x + y, with a loop and a tunable kernel.
 * It compiles as C and as C++. */
#include <gputune/gputune.h>
#include <math.h>

enum { X, Y, Z };

static float *values(const gt_operand *operands, int which) {
    return (float *)operands[which].data[GT_VALUES];
}

static gt_status describe(gt_problem *problem, gt_error *error) {
    const int64_t n = gt_case_int(problem->spec, "n");
    for (int i = X; i <= Z; i++) problem->operands[i] = gt_dense(GT_F32, GT_HOST, 1, &n, NULL);
    problem->flops = 2 * (double)n;
    problem->bytes = 3 * (double)n * sizeof(float);
    return GT_OK;
}

/* Round 1 must have another answer than round 0, to catch a variant that remembers. */
static gt_status fill(const gt_problem *problem, const gt_operand *operands, uint64_t seed,
                      int round, gt_error *error) {
    for (int i = X; i <= Y; i++)
        gt_random_fill(&operands[i], gt_random_uniform, gt_random_bits(seed, 2 * round + i));
    return GT_OK;
}

static gt_status check(const gt_problem *problem, const void *reference, const gt_operand *operands,
                       gt_verdict *verdict, gt_error *error) {
    const float *x = values(operands, X), *y = values(operands, Y), *z = values(operands, Z);
    verdict->error = 0, verdict->tolerance = 1e-6;
    for (int64_t i = 0; i < operands[Z].shape[0]; i++) {
        const double miss = fabs(z[i] - (2.0 * x[i] + y[i]));
        if (miss > verdict->error || isnan(miss)) verdict->error = miss; /* fmax would drop a NaN */
    }
    return GT_OK;
}

/* A program's arrays give the size, so a table's lookup finds the entry that is nearest to them. */
static gt_status observe(gt_case *spec, const gt_operand *operands, gt_metrics *features,
                         gt_error *error) {
    return gt_case_set_number(spec, "n", (double)operands[Z].shape[0], error);
}

static gt_status loop(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const float *x = values(operands, X), *y = values(operands, Y);
    for (int64_t i = 0; i < operands[Z].shape[0]; i++) values(operands, Z)[i] = 2 * x[i] + y[i];
    return GT_OK;
}

/* NVRTC compiles this for each candidate, with the parameter `block` as the macro BLOCK. */
static const char source[] =
    "extern \"C\" __global__ void __launch_bounds__(BLOCK)\n"
    "combine(long long n, const float *x, const float *y, float *z) {\n"
    "    const long long i = blockIdx.x * (long long)BLOCK + threadIdx.x;\n"
    "    if (i < n) z[i] = 2 * x[i] + y[i];\n"
    "}\n";

static gt_status compile(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    return gt_plan_compile(plan, source, "combine", (gt_kernel *)gt_plan_state(plan), error);
}

static gt_status launch(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    int64_t n = operands[Z].shape[0];
    float *x = values(operands, X), *y = values(operands, Y), *z = values(operands, Z);
    const unsigned block = gt_candidate_int(gt_plan_candidate(plan), "block");
    const gt_launch shape = {.grid = {(unsigned)((n + block - 1) / block)}, .block = {block}};
    void *arguments[] = {&n, &x, &y, &z};
    return gt_plan_launch(plan, *(gt_kernel *)gt_plan_state(plan), shape, arguments, error);
}

// clang-format off
static const gt_axis axes[] = {
    {.name = "n", .description = "elements", .type = GT_AXIS_INT, .preset = "1e6",
     .min = 1, .max = 2e9}, {0}};
static const gt_port ports[] = {{"x", GT_VARYING, "n floats"}, {"y", GT_VARYING, "n floats"},
                                {"z", GT_OUTPUT, "n floats"}, {0}};
static const gt_op op = {
    .size = sizeof(gt_op), .name = "axpy", .description = "z = 2 x + y", .axes = axes,
    .ports = ports, .describe = describe, .fill = fill, .check = check, .observe = observe};

static const char *const blocks[] = {"256", "64", "128", "512", "1024", NULL};
static const gt_param params[] = {{"block", "threads", blocks}, {0}};
static const gt_variant variants[] = {
    {.size = sizeof(gt_variant), .name = "kernel", .description = "a thread for each element",
     .kind = GT_CUSTOM, .flags = GT_CAPTURABLE, .params = params, .state_size = sizeof(gt_kernel),
     .create = compile, .run = launch},
    {.size = sizeof(gt_variant), .name = "loop", .description = "a loop on one core",
     .kind = GT_CPU, .run = loop}};
// clang-format on

static gt_status add(gt_registry *registry, gt_error *error) {
    GT_TRY(gt_registry_add_op(registry, &op, error));
    for (size_t i = 0; i < sizeof variants / sizeof *variants; i++)
        GT_TRY(gt_registry_add_variant(registry, op.name, &variants[i], error));
    return GT_OK;
}

GT_PLUGIN(add);
