/* Taylor steps on the CPU, which wins where a product costs less than a launch. */
#include "variants/common/backend/cpu.h"
#include "variants/expmv/taylor.h"

const gt_variant expmv_taylor_cpu = {
    BUILT_IN_VARIANT,
    .name = "taylor-cpu",
    .description = "truncated Taylor steps on the CPU",
    .kind = GT_CPU,
    .flags = GT_BLOCKS_HOST,
    .params = PARAMS(CPU_SPACE_PARAM),
    TAYLOR_STEPS(cpu_backend),
};
