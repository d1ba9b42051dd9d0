/* The built-in operations and their variants. Within an operation the order breaks ties, and is the
 * order in which `gputune run` tries them with no table: the safe default comes first. */
#include "harness/core/builtins.h"

extern const gt_op gemm_op, inverse_op, chain_op, solve_op, expm_op, expmv_op, quadform_op, fit_op;
extern const gt_variant gemm_cublas_strided, gemm_cublas_batched, gemm_tiled, gemm_tensor,
    gemm_cublas_loop, gemm_cublas_graph, gemm_cublas_streams, gemm_openblas;
extern const gt_variant inverse_cublas_lu, inverse_cublas_matinv, inverse_cusolver_cholesky,
    inverse_pivoted, inverse_cholesky, inverse_cusolver_loop, inverse_block_diagonal,
    inverse_lapack;
extern const gt_variant chain_cublas_solve, chain_cublas_inverse, chain_fused, chain_tensor,
    chain_library_loop, chain_lapack;
extern const gt_variant solve_tridiagonal_cusparse, solve_tridiagonal_device,
    solve_tridiagonal_lapack, solve_cg_cusparse, solve_bicgstab_cusparse, solve_superlu,
    solve_cg_device, solve_bicgstab_device, solve_cg_graph, solve_bicgstab_graph, solve_mixed,
    solve_gmres_cusparse, solve_cholesky_cusolver, solve_lu_cusolver, solve_qr_cusolver,
    solve_cg_cpu, solve_bicgstab_cpu, solve_gmres_cpu, solve_band_lapack;
extern const gt_variant expm_powers_cublas, expm_pade_cusolver, expm_horner_cusparse,
    expm_horner_panels, expm_taylor_fused, expm_taylor_norm, expm_taylor_estimate, expm_powers_cpu,
    expm_columns_cpu, expm_precise_cpu;
extern const gt_variant expmv_taylor_cusparse, expmv_taylor_device, expmv_krylov_cusparse,
    expmv_taylor_cpu, expmv_krylov_cpu, expmv_precise_cpu;
extern const gt_variant quadform_cublas_packed, quadform_fused, quadform_tensor,
    quadform_cublas_reshaped, quadform_cublas_batched, quadform_cublas_loop, quadform_openblas;
extern const gt_variant fit_scan, fit_thread, fit_host_lockstep, fit_host_serial, fit_openmp;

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

    {&solve_op, &solve_tridiagonal_cusparse},
    {&solve_op, &solve_tridiagonal_device},
    {&solve_op, &solve_tridiagonal_lapack},
    {&solve_op, &solve_cg_cusparse},
    {&solve_op, &solve_bicgstab_cusparse},
    {&solve_op, &solve_superlu},
    {&solve_op, &solve_cg_device},
    {&solve_op, &solve_bicgstab_device},
    {&solve_op, &solve_cg_graph},
    {&solve_op, &solve_bicgstab_graph},
    {&solve_op, &solve_mixed},
    {&solve_op, &solve_gmres_cusparse},
    {&solve_op, &solve_cholesky_cusolver},
    {&solve_op, &solve_lu_cusolver},
    {&solve_op, &solve_qr_cusolver},
    {&solve_op, &solve_cg_cpu},
    {&solve_op, &solve_bicgstab_cpu},
    {&solve_op, &solve_gmres_cpu},
    {&solve_op, &solve_band_lapack},

    {&expm_op, &expm_powers_cublas},
    {&expm_op, &expm_pade_cusolver},
    {&expm_op, &expm_horner_cusparse},
    {&expm_op, &expm_horner_panels},
    {&expm_op, &expm_taylor_fused},
    {&expm_op, &expm_taylor_norm},
    {&expm_op, &expm_taylor_estimate},
    {&expm_op, &expm_powers_cpu},
    {&expm_op, &expm_columns_cpu},
    {&expm_op, &expm_precise_cpu},

    {&expmv_op, &expmv_taylor_cusparse},
    {&expmv_op, &expmv_taylor_device},
    {&expmv_op, &expmv_krylov_cusparse},
    {&expmv_op, &expmv_taylor_cpu},
    {&expmv_op, &expmv_krylov_cpu},
    {&expmv_op, &expmv_precise_cpu},

    {&quadform_op, &quadform_cublas_packed},
    {&quadform_op, &quadform_fused},
    {&quadform_op, &quadform_tensor},
    {&quadform_op, &quadform_cublas_reshaped},
    {&quadform_op, &quadform_cublas_batched},
    {&quadform_op, &quadform_cublas_loop},
    {&quadform_op, &quadform_openblas},

    {&fit_op, &fit_scan},
    {&fit_op, &fit_thread},
    {&fit_op, &fit_host_lockstep},
    {&fit_op, &fit_host_serial},
    {&fit_op, &fit_openmp},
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
