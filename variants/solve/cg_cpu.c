/* CG on the CPU. It wins on systems so small that an iteration costs less than a barrier across the
 * GPU. */
#include "variants/common/backend/cpu.h"
#include "variants/solve/engine/hosted.h"

const gt_variant solve_cg_cpu = {
    BUILT_IN_VARIANT,
    .name = "cg-cpu",
    .description = "conjugate gradients on the CPU",
    .kind = GT_CPU,
    .params = PARAMS(PLAIN_PRECOND_PARAM, CPU_SPACE_PARAM),
    HOSTED_SOLVER(METHOD_CG, .backend = &cpu_backend, .choose = plain_preconditioner),
};
