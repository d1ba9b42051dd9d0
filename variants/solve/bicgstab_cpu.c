/* BiCGSTAB on the CPU. It wins on small systems that are not symmetric, where library launches cost
 * more than the arithmetic. */
#include "variants/common/backend/cpu.h"
#include "variants/solve/engine/hosted.h"

const gt_variant solve_bicgstab_cpu = {
    BUILT_IN_VARIANT,
    .name = "bicgstab-cpu",
    .description = "BiCGSTAB on the CPU",
    .kind = GT_CPU,
    .params = PARAMS(PLAIN_PRECOND_PARAM, CPU_SPACE_PARAM),
    HOSTED_SOLVER(METHOD_BICGSTAB, .backend = &cpu_backend, .choose = plain_preconditioner),
};
