/* Operations that are defined at run time, from a table, through the context pointers. Each adds up
 * its inputs in any element type. "sum63" has as many operands and parameters as there may be. */
#include <gputune/gputune.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct definition {
    const char *name;
    int inputs, params;
    char words[GT_MAX_OPERANDS][32];
    gt_port ports[GT_MAX_OPERANDS + 1];
    gt_param parameters[GT_MAX_PARAMS + 1];
} definition;

static definition definitions[] = {{.name = "sum1", .inputs = 1},
                                   {.name = "sum63", .inputs = 63, .params = 64}};

static const definition *definition_of(const gt_case *spec) { return gt_case_op(spec)->context; }

static gt_status describe(gt_problem *problem, gt_error *error) {
    (void)error;
    const int64_t n = gt_case_int(problem->spec, "n");
    for (int i = 0; i <= definition_of(problem->spec)->inputs; i++)
        problem->operands[i] = gt_dense(gt_case_dtype(problem->spec), GT_HOST, 1, &n, NULL);
    return GT_OK;
}

static gt_status validate(const gt_operand *operands, gt_error *error) {
    const definition *d = operands->context;
    return operands[d->inputs].dtype == operands->dtype
               ? GT_OK
               : GT_FAIL(error, GT_INVALID, "%s has one dtype", d->name);
}

static gt_status fill(const gt_problem *problem, const gt_operand *operands, uint64_t seed,
                      int round, gt_error *error) {
    (void)error;
    for (int i = 0; i < definition_of(problem->spec)->inputs; i++)
        gt_random_fill(&operands[i], gt_random_uniform, gt_random_bits(seed, 64 * round + i));
    return GT_OK;
}

static double sum_at(const gt_operand *operands, int inputs, int64_t at) {
    double sum = 0;
    for (int i = 0; i < inputs; i++)
        sum += gt_element_at(operands[i].data[GT_VALUES], operands->dtype, at);
    return sum;
}

static gt_status check(const gt_problem *problem, const void *reference, const gt_operand *operands,
                       gt_verdict *verdict, gt_error *error) {
    (void)reference, (void)error;
    const int inputs = definition_of(problem->spec)->inputs;
    *verdict = (gt_verdict){.tolerance = inputs * gt_dtype_roundoff(operands->dtype)};
    for (int64_t at = 0; at < operands->shape[0]; at++) {
        const double miss = fabs(sum_at(operands + inputs, 1, at) - sum_at(operands, inputs, at));
        if (!(miss <= verdict->error) && !isnan(verdict->error)) verdict->error = miss;
    }
    return GT_OK;
}

static gt_status write_sum(const gt_problem *problem, const gt_operand *operands,
                           const char *extension, FILE *file, gt_error *error) {
    (void)extension;
    return gt_npy_write(&operands[definition_of(problem->spec)->inputs], file, error);
}

static gt_status loop(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    (void)error;
    const definition *d = gt_plan_candidate(plan)->variant->context;
    for (int64_t at = 0; at < operands->shape[0]; at++)
        gt_element_put(operands[d->inputs].data[GT_VALUES], operands->dtype, at,
                       sum_at(operands, d->inputs, at));
    return GT_OK;
}

/* Leaves the last element unwritten. */
static gt_status short_loop(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    gt_operand fewer[2] = {operands[0], operands[1]};
    fewer->shape[0]--;
    return loop(plan, fewer, error);
}

/* Copies through CUDA's own type of that name, by way of a double. */
static gt_status compile(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    char name[32];
    snprintf(name, sizeof name, "copy<%s>", gt_dtype_name(operands->dtype));
    return gt_plan_compile(
        plan,
        "#include <cuda_bf16.h>\n#include <cuda_fp16.h>\n#include <cuda_fp8.h>\n"
        "using f16 = __half; using bf16 = __nv_bfloat16; using e4m3 = __nv_fp8_e4m3;\n"
        "using e5m2 = __nv_fp8_e5m2; using i8 = signed char; using u64 = unsigned long long;\n"
        "template <class T> __global__ void copy(const T *x, T *y) {\n"
        "    y[blockIdx.x] = T(double(x[blockIdx.x]));\n}\n",
        name, gt_plan_state(plan), error);
}

static gt_status launch(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    void *x = operands[0].data[GT_VALUES], *y = operands[1].data[GT_VALUES];
    return gt_plan_launch(plan, *(gt_kernel *)gt_plan_state(plan),
                          (gt_launch){.grid = {(unsigned)operands->shape[0]}}, (void *[]){&x, &y},
                          error);
}

/* Of 4^64 combinations, the four whose parameters are all equal. */
static bool all_equal(const gt_candidate *candidate) {
    const definition *d = candidate->variant->context;
    for (int i = 1; i < d->params; i++)
        if (gt_candidate_int(candidate, d->words[i]) !=
            gt_candidate_int(candidate, d->words[i - 1]))
            return false;
    return true;
}

static gt_status add_one(gt_registry *registry, definition *d, gt_error *error) {
    static const char *const sizes[] = {"1", "2", "4", "8", NULL},
                             *const extensions[] = {".npy", NULL},
                             *const dtypes[] = {"f32", "f16", "bf16", "e4m3", "e5m2",
                                                "i8",  "i16", "i32",  "i64",  "u8",
                                                "u16", "u32", "u64",  "half", NULL};
    static const gt_axis axes[] = {{"n", "", GT_AXIS_INT, "100", .min = 1, .max = 1e6},
                                   {"dtype", "", GT_AXIS_CHOICE, "f32", .choices = dtypes},
                                   {0}};
    for (int i = 0; i < GT_MAX_OPERANDS; i++) {
        snprintf(d->words[i], sizeof d->words[i], "a_rather_long_name_%d", i);
        if (i <= d->inputs)
            d->ports[i] = (gt_port){d->words[i], i < d->inputs ? GT_VARYING : GT_OUTPUT, ""};
        if (i < d->params) d->parameters[i] = (gt_param){d->words[i], "", sizes};
    }
    GT_TRY(gt_registry_add_op(registry,
                              &(gt_op){sizeof(gt_op), d->name, "", .axes = axes, .ports = d->ports,
                                       .validate = validate, .describe = describe, .fill = fill,
                                       .check = check, .extensions = extensions, .write = write_sum,
                                       .context = d},
                              error));
    const gt_variant variants[] = {
        {sizeof(gt_variant), "loop", "", .kind = GT_CPU, .params = d->parameters,
         .allows = all_equal, .run = loop, .context = d},
        {sizeof(gt_variant), "short", "", .kind = GT_CPU, .run = short_loop, .context = d},
        {sizeof(gt_variant), "kernel", "", .kind = GT_CUSTOM, .state_size = sizeof(gt_kernel),
         .create = compile, .run = launch}};
    for (int i = 0; i < (d->inputs == 1 ? 3 : 1); i++)
        GT_TRY(gt_registry_add_variant(registry, d->name, &variants[i], error));
    return GT_OK;
}

static gt_status add(gt_registry *registry, gt_error *error) {
    GT_TRY(add_one(registry, &definitions[0], error));
    return add_one(registry, &definitions[1], error);
}

GT_PLUGIN(add);
