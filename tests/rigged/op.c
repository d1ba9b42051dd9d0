#include "tests/rigged/rigged.h"

#include <math.h>
#include <string.h>

static gt_status describe(gt_problem *problem, gt_error *error) {
    (void)error;
    const int64_t n = gt_case_int(problem->spec, "n");
    for (int i = RIG_K; i <= RIG_TOTAL; i++)
        problem->operands[i] = gt_dense(GT_F64, GT_HOST, 1, &n, NULL);
    return GT_OK;
}

double rig_last_filled;

static gt_status fill(const gt_problem *problem, const gt_operand *operands, uint64_t seed,
                      int round, gt_error *error) {
    if (gt_case_is(problem->spec, "inputs", "crash")) die_of(SIGSEGV);
    if (gt_case_is(problem->spec, "inputs", "logged") &&
        fprintf(stderr, "filled round %d of %s\n", round,
                seed == 1 ? "the sweep" : "unseen inputs") < 0)
        return GT_FAIL(error, GT_FAILED, "cannot log");
    if (gt_case_is(problem->spec, "inputs", "constant")) seed = 1; /* as a file would be */
    if (round == 0) gt_random_fill(&operands[RIG_K], gt_random_uniform, gt_random_bits(seed, 2));
    gt_random_fill(&operands[RIG_A], gt_random_uniform, gt_random_bits(seed, (uint64_t)round));
    rig_last_filled = rig_values(operands, RIG_A)[0];
    memset(rig_values(operands, RIG_TOTAL), 0, gt_operand_bytes(&operands[RIG_TOTAL]));
    return GT_OK;
}

static gt_status check(const gt_problem *problem, const void *reference, const gt_operand *operands,
                       gt_verdict *verdict, gt_error *error) {
    (void)problem, (void)reference, (void)error;
    const double *k = rig_values(operands, RIG_K), *a = rig_values(operands, RIG_A);
    verdict->error = 0;
    verdict->tolerance = 1e-12;
    for (int64_t i = 0; i < operands[RIG_A].shape[0]; i++)
        verdict->error += fabs(rig_values(operands, RIG_Y)[i] - k[i] * a[i]) +
                          fabs(rig_values(operands, RIG_TOTAL)[i] - a[i]);
    return GT_OK;
}

static gt_status write_y(const gt_problem *problem, const gt_operand *operands,
                         const char *extension, FILE *file, gt_error *error) {
    (void)problem;
    (void)extension;
    return gt_matrix_market_write(&operands[RIG_Y], file, error);
}

const gt_op rig_op = {
    .size = sizeof(gt_op),
    .name = "rig",
    .description = "for tests",
    .revision = "1",
    .axes = (const gt_axis[]){{.name = "n",
                               .description = "length",
                               .type = GT_AXIS_INT,
                               .preset = "64",
                               .min = 1,
                               .max = 9e18},
                              {.name = "spin_us",
                               .description = "how long gpu-spin takes",
                               .type = GT_AXIS_REAL,
                               .preset = "1000",
                               .min = 0,
                               .max = 1e6},
                              {.name = "inputs",
                               .description = "what making them does",
                               .type = GT_AXIS_CHOICE,
                               .preset = "sound",
                               .choices = (const char *const[]){"sound", "logged", "crash",
                                                                "constant", NULL}},
                              {0}},
    .ports = (const gt_port[]){{"k", GT_FIXED, ""},
                               {"a", GT_VARYING, ""},
                               {"y", GT_OUTPUT, ""},
                               {"total", GT_IN_PLACE, ""},
                               {0}},
    .describe = describe,
    .fill = fill,
    .check = check,
    .extensions = (const char *const[]){".mtx", NULL},
    .write = write_y,
};
