/* Sparse QR, cuSOLVER's only sparse factorisation on the device for a matrix that is not symmetric.
 * It fills in far more than LU. */
#include "variants/solve/direct/cusolver_sparse.h"
#include "variants/solve/engine/queued.h"

const gt_variant solve_qr_cusolver = {
    BUILT_IN_VARIANT,
    .name = "qr-cusolver",
    .description = "sparse QR on cuSOLVER",
    .kind = GT_VENDOR,
    .params = PARAMS(ORDERING_PARAM),
    QUEUED_SOLVER(METHOD_REFINEMENT, .kind = &sparse_qr_kind),
};
