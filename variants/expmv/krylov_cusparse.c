/* Krylov projection as library calls. The small exponential is taken on the host. */
#include "variants/common/backend/vendor.h"
#include "variants/expmv/projection.h"

const gt_variant expmv_krylov_cusparse = {
    BUILT_IN_VARIANT,
    .name = "krylov-cusparse",
    .description = "Krylov projection on cuSPARSE and cuBLAS",
    .kind = GT_VENDOR,
    .flags = GT_HEURISTIC | GT_BLOCKS_HOST,
    .params = PARAMS(BASIS_PARAM, VENDOR_SPACE_PARAM),
    PROJECTION_STEPS(vendor_backend),
};
