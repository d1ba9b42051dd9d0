/* Our sparse direct solver, all on the CPU. It factors on every core, and substitutes on one. */
#include "variants/common/backend/cpu.h"
#include "variants/solve/engine/hosted.h"
#include "variants/solve/multifrontal/solver.h"

const gt_variant solve_multifrontal_cpu = {
    BUILT_IN_VARIANT,
    .name = "multifrontal-cpu",
    .description = "our sparse LU or Cholesky, on the CPU",
    .kind = GT_CPU,
    .params = PARAMS(FORM_PARAM, MULTIFRONTAL_ORDERING_PARAM),
    HOSTED_SOLVER(METHOD_REFINEMENT, .backend = &cpu_backend, .kind = multifrontal_forms),
};
