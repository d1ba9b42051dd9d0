/* GMRES on the CPU, for a small matrix on which BiCGSTAB breaks down or wanders. */
#include "variants/common/backend/cpu.h"
#include "variants/solve/engine/gmres.h"

const gt_variant solve_gmres_cpu = {
    BUILT_IN_VARIANT,
    .name = "gmres-cpu",
    .description = "restarted GMRES on the CPU",
    .kind = GT_CPU,
    .params = PARAMS(PLAIN_PRECOND_PARAM, RESTART_PARAM, CPU_SPACE_PARAM),
    GMRES_SOLVER(.backend = &cpu_backend, .choose = plain_preconditioner),
};
