/* The one place that hands the built-in operations to the engine. The build defines WITH_NAME for
 * each one in OPS. An operation's variants are in the order that breaks ties, and in which they are
 * tried with no table: the safe default comes first. */
#include "variants/common/libraries.h"

/* Declared here like the variants, so that a build without solve does not reach its files. */
extern gt_status cudss_add_version(gt_registry *registry, gt_error *error);

/* Declares an operation and its variants, and adds them. The registry keeps copies. */
#define ADD(op, ...)                                                                               \
    do {                                                                                           \
        extern const gt_op op;                                                                     \
        extern const gt_variant __VA_ARGS__;                                                       \
        GT_TRY(gt_registry_add_op(registry, &(op), error));                                        \
        const gt_variant all[] = {__VA_ARGS__};                                                    \
        for (size_t i = 0; i < sizeof all / sizeof *all; i++)                                      \
            GT_TRY(gt_registry_add_variant(registry, (op).name, &all[i], error));                  \
    } while (0)

static gt_status add_builtins(gt_registry *registry, gt_error *error) {
    (void)registry, (void)error; /* with OPS=none */
#ifdef WITH_GEMM
    /* The kernels that size themselves win ties with the tilings, since they suit the sizes near
     * by. */
    ADD(gemm_op, gemm_cublas_strided, gemm_cublas_batched, gemm_packed, gemm_pipelined, gemm_tiled,
        gemm_tensor, gemm_cublas_loop, gemm_cublas_graph, gemm_cublas_streams, gemm_openblas);
#endif
#ifdef WITH_INVERSE
    ADD(inverse_op, inverse_cublas_lu, inverse_cublas_matinv, inverse_cusolver_cholesky,
        inverse_pivoted, inverse_blocked, inverse_cholesky, inverse_cusolver_loop,
        inverse_block_diagonal, inverse_lapack);
#endif
#ifdef WITH_CHAIN
    ADD(chain_op, chain_cublas_solve, chain_cublas_inverse, chain_fused, chain_tensor,
        chain_blocked, chain_library_loop, chain_lapack);
#endif
#ifdef WITH_SOLVE
    ADD(solve_op, solve_tridiagonal_cusparse, solve_tridiagonal_device, solve_tridiagonal_lapack,
        solve_cg_cusparse, solve_bicgstab_cusparse, solve_multifrontal_device,
        solve_multifrontal_cpu, solve_superlu, solve_cg_device, solve_bicgstab_device,
        solve_cg_graph, solve_bicgstab_graph, solve_mixed, solve_gmres_cusparse, solve_cudss,
        solve_lu_cusolver, solve_cg_cpu, solve_bicgstab_cpu, solve_gmres_cpu, solve_band_lapack);
    GT_TRY(cudss_add_version(registry, error));
#endif
#ifdef WITH_SPMV
    ADD(spmv_op, spmv_cusparse_csr, spmv_balanced, spmv_rows, spmv_sliced, spmv_cusparse_coo,
        spmv_cusparse_sell, spmv_cusparse_bsr, spmv_cusparse_spmm, spmv_openmp);
    GT_TRY(gt_registry_yield_name(registry, "spmv", error));
#endif
#ifdef WITH_EXPM
    ADD(expm_op, expm_fused, expm_powers_cublas, expm_pade_cusolver, expm_horner_cusparse,
        expm_horner_panels, expm_taylor_fused, expm_taylor_norm, expm_taylor_estimate,
        expm_powers_cpu, expm_columns_cpu, expm_precise_cpu);
#endif
#ifdef WITH_EXPMV
    ADD(expmv_op, expmv_taylor_cusparse, expmv_taylor_device, expmv_krylov_cusparse,
        expmv_taylor_cpu, expmv_krylov_cpu, expmv_precise_cpu);
#endif
#ifdef WITH_QUADFORM
    ADD(quadform_op, quadform_cublas_packed, quadform_fused, quadform_tensor,
        quadform_cublas_reshaped, quadform_cublas_batched, quadform_cublas_loop, quadform_openblas);
#endif
#ifdef WITH_FIT
    ADD(fit_op, fit_scan, fit_thread, fit_host_lockstep, fit_host_serial, fit_openmp, fit_own_warp,
        fit_own_thread, fit_own_openmp);
#endif
#ifdef WITH_MATMUL
    extern gt_status matmul_add_search(gt_registry *, gt_error *);
    ADD(matmul_op, matmul_cublaslt, matmul_cublas, matmul_streaming, matmul_unaligned,
        matmul_ragged, matmul_openblas);
    GT_TRY(matmul_add_search(registry, error));
    GT_TRY(gt_registry_yield_name(registry, "matmul", error));
#endif
#ifdef WITH_LIBRARIES
    GT_TRY(add_library_versions(registry, error));
#endif
    return GT_OK;
}

gt_status gt_registry_create(gt_registry **out, gt_error *error) {
    gt_registry *registry = NULL;
    GT_TRY(gt_registry_create_empty(&registry, error));
    const gt_status status = add_builtins(registry, error);
    if (status == GT_OK)
        *out = registry;
    else
        gt_registry_free(registry);
    return status;
}
