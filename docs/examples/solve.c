/* Solves a 3 x 3 system through the plan interface, with the variant named on the command line.
 * The arrays are on the host, so a GPU variant's plan makes the copies. */
#include <gputune/gputune.h>

static gt_status solve(const gt_registry *registry, const char *variant, gt_case **spec,
                       gt_plan **plan, gt_error *error) {
    int32_t row_starts[] = {0, 2, 5, 7}, columns[] = {0, 1, 0, 1, 2, 1, 2}, info[2];
    double values[] = {4, -1, -1, 5, -1, -1, 6}, b[] = {2, 6, 16}, x[3];
    const gt_operand operands[] = {
        gt_csr(GT_F64, GT_HOST, 3, 3, 7, values, row_starts, columns),
        gt_dense(GT_F64, GT_HOST, 1, (int64_t[]){3}, b),
        gt_dense(GT_F64, GT_HOST, 1, (int64_t[]){3}, x),
        gt_dense(GT_I32, GT_HOST, 1, (int64_t[]){2}, info),
    };

    const gt_op *op = NULL;
    gt_candidate candidate;
    GT_TRY(gt_registry_find_op(registry, "solve", &op, error));
    GT_TRY(gt_registry_find_candidate(registry, op, variant, &candidate, error));
    GT_TRY(gt_case_create(op, spec, error));
    GT_TRY(gt_case_set(*spec, "tol", "1e-12", error));
    GT_TRY(gt_case_settle(*spec, error));

    GT_TRY(gt_plan_create(*spec, &candidate, operands, NULL, plan, error));
    GT_TRY(gt_plan_prepare(*plan, operands, error)); /* once for each matrix */
    GT_TRY(gt_plan_run(*plan, operands, error));     /* once for each right-hand side */
    if (info[0] != 0) return GT_FAIL(error, GT_FAILED, "it did not converge");
    printf("x = %g %g %g after %d iterations\n", x[0], x[1], x[2], info[1]);
    return GT_OK;
}

int main(int argc, char **argv) {
    gt_registry *registry = NULL;
    gt_case *spec = NULL;
    gt_plan *plan = NULL;
    gt_error error;
    gt_status status = gt_registry_create(&registry, &error);
    if (status == GT_OK)
        status = solve(registry, argc > 1 ? argv[1] : "cg-device", &spec, &plan, &error);
    const gt_status destroyed = gt_plan_destroy(plan, status == GT_OK ? &error : NULL);
    gt_case_free(spec);
    gt_registry_free(registry);
    if (status == GT_OK && destroyed == GT_OK) return 0;
    fprintf(stderr, "%s\n", error.message);
    return 1;
}
