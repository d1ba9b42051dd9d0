/* BiCGSTAB on the CPU. It wins on small systems that are not symmetric, where library launches cost
 * more than the arithmetic. */
#include "variants/solve/krylov/bicgstab.h"
#include "variants/solve/krylov/cpu_space.h"

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    return krylov_create(plan, operands, &bicgstab_method, &cpu_space, error);
}

const gt_variant solve_bicgstab_cpu = {
    BUILT_IN_VARIANT, .name = "bicgstab-cpu",  .description = "BiCGSTAB on the CPU",
    .kind = GT_CPU,   .flags = GT_BLOCKS_HOST, .params = CPU_SPACE_PARAMS,
    KRYLOV_STEPS,
};
