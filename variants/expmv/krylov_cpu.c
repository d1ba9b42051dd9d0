/* Krylov projection on the CPU, for a small matrix with a large norm. */
#include "variants/common/backend/cpu.h"
#include "variants/expmv/projection.h"

const gt_variant expmv_krylov_cpu = {
    BUILT_IN_VARIANT,
    .name = "krylov-cpu",
    .description = "Krylov projection on the CPU",
    .kind = GT_CPU,
    .flags = GT_HEURISTIC | GT_BLOCKS_HOST,
    .params = PARAMS(BASIS_PARAM, CPU_SPACE_PARAM),
    PROJECTION_STEPS(cpu_backend),
};
