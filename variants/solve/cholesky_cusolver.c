/* Sparse Cholesky. The ordering is found on the host, which is most of `prepare`. */
#include "variants/solve/direct/cusolver_sparse.h"
#include "variants/solve/engine/queued.h"

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    return queued_create(plan, operands, METHOD_REFINEMENT, &sparse_cholesky_kind, error);
}

const gt_variant solve_cholesky_cusolver = {
    BUILT_IN_VARIANT,
    .name = "cholesky-cusolver",
    .description = "sparse Cholesky on cuSOLVER, for a positive definite matrix",
    .kind = GT_VENDOR,
    .params = PARAMS(ORDERING_PARAM),
    QUEUED_STEPS,
};
