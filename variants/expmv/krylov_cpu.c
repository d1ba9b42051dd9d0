/* Krylov projection on the CPU, for a small matrix with a large norm. */
#include "variants/common/backend/cpu.h"
#include "variants/expmv/projection.h"

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    return projection_create(plan, operands, &cpu_backend, error);
}

const gt_variant expmv_krylov_cpu = {
    BUILT_IN_VARIANT,
    .name = "krylov-cpu",
    .description = "Krylov projection on the CPU",
    .kind = GT_CPU,
    .flags = GT_HEURISTIC | GT_BLOCKS_HOST,
    .params = PARAMS(BASIS_PARAM, CPU_SPACE_PARAM),
    PROJECTION_STEPS,
};
