/* BiCGSTAB on the CPU. It wins on small systems that are not symmetric, where library launches cost
 * more than the arithmetic. */
#include "variants/common/backend/cpu.h"
#include "variants/solve/engine/hosted.h"

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    return hosted_create(plan, operands, METHOD_BICGSTAB, &cpu_backend, plain_preconditioner(plan),
                         error);
}

const gt_variant solve_bicgstab_cpu = {
    BUILT_IN_VARIANT,
    .name = "bicgstab-cpu",
    .description = "BiCGSTAB on the CPU",
    .kind = GT_CPU,
    .params = PARAMS(PLAIN_PRECOND_PARAM, CPU_SPACE_PARAM),
    HOSTED_STEPS,
};
