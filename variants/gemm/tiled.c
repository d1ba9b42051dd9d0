/* Our kernel: each thread keeps a square of C in registers, and small matrices share a block.
 * It wins where n falls between cuBLAS's tiles, and where the whole job is one short launch. */
#include "kernels/dense/gemm_tiled.h"
#include "variants/common/device.h"
#include "variants/gemm/gemm.h"

enum { SMALLEST_TILE = 4, MOST_TILES_ACROSS = 8 };

static bool allows(const gt_candidate *candidate) {
    return gemm_tiled_exists(gt_candidate_int(candidate, "tile"),
                             gt_candidate_int(candidate, "per_thread"));
}

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const batch shape = batch_of(&operands[GEMM_A]);
    square_tiling *tiling = gt_plan_state(plan);
    *tiling = (square_tiling){kernel_type_of(shape.dtype), param_int(plan, "tile"),
                              param_int(plan, "per_thread")};
    if ((tiling->tile >= 2 * shape.n && tiling->tile > SMALLEST_TILE) ||
        tiling->tile * MOST_TILES_ACROSS < shape.n)
        return GT_FAIL(error, GT_DECLINED, "the tile is far from n");
    return device_fits(gemm_tiled_reserve(*tiling), error);
}

static gt_status run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const square_tiling *tiling = gt_plan_state(plan);
    const batch shape = batch_of(&operands[GEMM_A]);
    GT_TRY_CUDA(gemm_tiled_launch(*tiling, shape.n, shape.count, member(&operands[GEMM_A], 0),
                                  member(&operands[GEMM_B], 0), member(&operands[GEMM_C], 0),
                                  gt_plan_stream(plan)),
                error);
    return GT_OK;
}

const gt_variant gemm_tiled = {
    BUILT_IN_VARIANT,
    .name = "tiled",
    .description = "our kernel, with a tile of C in registers",
    .kind = GT_CUSTOM,
    .flags = GT_CAPTURABLE,
    .params =
        PARAMS({"tile", "side of the square of C that a group of threads computes",
                NAMES("4", "8", "16", "24", "32", "48", "64", "80", "96")},
               {"per_thread", "side of each thread's square", NAMES("2", "3", "4", "5", "6", "8")}),
    .allows = allows,
    .state_size = sizeof(square_tiling),
    .create = create,
    .run = run,
};
