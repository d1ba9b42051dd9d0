/* The built-in operations and their variants. Within an operation the order breaks ties, and is the
 * order in which `gputune run` tries them with no table: the safe default comes first. */
#include "harness/core/builtins.h"

extern const gt_op gemm_op, inverse_op, chain_op, solve_op;
extern const gt_variant gemm_cublas_strided, gemm_cublas_batched, gemm_tiled, gemm_tensor,
    gemm_cublas_loop, gemm_cublas_graph, gemm_cublas_streams, gemm_openblas;
extern const gt_variant inverse_cublas_lu, inverse_cublas_matinv, inverse_cusolver_cholesky,
    inverse_pivoted, inverse_cholesky, inverse_cusolver_loop, inverse_block_diagonal,
    inverse_lapack;
extern const gt_variant chain_cublas_solve, chain_cublas_inverse, chain_fused, chain_tensor,
    chain_library_loop, chain_lapack;
extern const gt_variant solve_cg_cusparse, solve_bicgstab_cusparse, solve_cg_device, solve_cg_cpu,
    solve_bicgstab_cpu;

// clang-format off
static const struct {
    const gt_op *op;
    const gt_variant *variant;
} rows[] = {
    {&gemm_op, &gemm_cublas_strided},
    {&gemm_op, &gemm_cublas_batched},
    {&gemm_op, &gemm_tiled},
    {&gemm_op, &gemm_tensor},
    {&gemm_op, &gemm_cublas_loop},
    {&gemm_op, &gemm_cublas_graph},
    {&gemm_op, &gemm_cublas_streams},
    {&gemm_op, &gemm_openblas},

    {&inverse_op, &inverse_cublas_lu},
    {&inverse_op, &inverse_cublas_matinv},
    {&inverse_op, &inverse_cusolver_cholesky},
    {&inverse_op, &inverse_pivoted},
    {&inverse_op, &inverse_cholesky},
    {&inverse_op, &inverse_cusolver_loop},
    {&inverse_op, &inverse_block_diagonal},
    {&inverse_op, &inverse_lapack},

    {&chain_op, &chain_cublas_solve},
    {&chain_op, &chain_cublas_inverse},
    {&chain_op, &chain_fused},
    {&chain_op, &chain_tensor},
    {&chain_op, &chain_library_loop},
    {&chain_op, &chain_lapack},

    {&solve_op, &solve_cg_cusparse},
    {&solve_op, &solve_bicgstab_cusparse},
    {&solve_op, &solve_cg_device},
    {&solve_op, &solve_cg_cpu},
    {&solve_op, &solve_bicgstab_cpu},
};
// clang-format on

gt_status register_builtins(gt_registry *registry, gt_error *error) {
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        if (i == 0 || rows[i].op != rows[i - 1].op)
            GT_TRY(gt_registry_add_op(registry, rows[i].op, error));
        GT_TRY(gt_registry_add_variant(registry, rows[i].op->name, rows[i].variant, error));
    }
    return GT_OK;
}
