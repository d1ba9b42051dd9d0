/* CG on the CPU. It wins on systems so small that an iteration costs less than a barrier across the
 * GPU. */
#include "variants/solve/krylov/cg.h"
#include "variants/solve/krylov/cpu_space.h"

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    return krylov_create(plan, operands, &cg_method, &cpu_space, error);
}

const gt_variant solve_cg_cpu = {
    BUILT_IN_VARIANT, .name = "cg-cpu",        .description = "conjugate gradients on the CPU",
    .kind = GT_CPU,   .flags = GT_BLOCKS_HOST, .params = CPU_SPACE_PARAMS,
    KRYLOV_STEPS,
};
