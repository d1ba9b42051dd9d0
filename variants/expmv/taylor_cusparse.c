/* Taylor steps as library calls, with a wait for each term's norm. */
#include "variants/common/backend/vendor.h"
#include "variants/expmv/taylor.h"

const gt_variant expmv_taylor_cusparse = {
    BUILT_IN_VARIANT,
    .name = "taylor-cusparse",
    .description = "truncated Taylor steps on cuSPARSE and cuBLAS",
    .kind = GT_VENDOR,
    .flags = GT_BLOCKS_HOST,
    .params = PARAMS(VENDOR_SPACE_PARAM),
    TAYLOR_STEPS(vendor_backend),
};
