/* Sparse Cholesky. The ordering is found on the host, which is most of `prepare`. */
#include "variants/solve/direct/cusolver_sparse.h"
#include "variants/solve/engine/queued.h"

const gt_variant solve_cholesky_cusolver = {
    BUILT_IN_VARIANT,
    .name = "cholesky-cusolver",
    .description = "sparse Cholesky on cuSOLVER, for a positive definite matrix",
    .kind = GT_VENDOR,
    .params = PARAMS(ORDERING_PARAM),
    QUEUED_SOLVER(METHOD_REFINEMENT, .kind = &sparse_cholesky_kind),
};
