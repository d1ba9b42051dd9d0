/* Calls to cuBLASLt, which a plan owns. Partial sums are never kept in a narrower type than the
 * one asked for. */
#pragma once

#include "variants/matmul/vendor.h"

#include <cublasLt.h>

/* What cudaMalloc gives, and what the heuristic assumes by default. */
enum { LT_BEST_ALIGNMENT = 256 };

/* What cuBLASLt's manual recommends for Hopper. */
enum { LT_WORKSPACE_BYTES = 32 << 20 };

/* A plan's calls share this. It starts zeroed. */
typedef struct lt_library {
    cublasLtHandle_t handle;
    void *workspace;
} lt_library;

typedef struct lt_call {
    lt_library *library;
    cublasLtMatmulDesc_t operation;
    cublasLtMatrixLayout_t a, b, c;
    cublasLtMatmulPreference_t preference;
    /* The algorithm, and the alignment of pointers that it was chosen for; and then the heuristic's
     * for the last pointers that had less. */
    cublasLtMatmulAlgo_t algorithm, substitute;
    uint32_t alignment, substitute_alignment;
} lt_call;

/* Describes the product, whose pointers will as a rule be multiples of `alignment`. */
gt_status lt_describe(gt_plan *plan, lt_library *library, const matmul_product *product,
                      uint32_t alignment, lt_call *out, gt_error *error);

/* Up to `most` algorithms, the likeliest first. It declines if there is none. */
gt_status lt_suggest(const lt_call *call, int most, cublasLtMatmulHeuristicResult_t *out,
                     int *count, gt_error *error);

/* Makes the call ready to run with that algorithm. */
gt_status lt_adopt(gt_plan *plan, lt_call *call, const cublasLtMatmulAlgo_t *algorithm,
                   gt_error *error);

/* Those three in turn, with the first suggestion. */
gt_status lt_create(gt_plan *plan, lt_library *library, const matmul_product *product,
                    uint32_t alignment, lt_call *out, gt_error *error);

/* `product` is the one that was described, with pointers. */
gt_status lt_run(lt_call *call, const matmul_product *product, cudaStream_t stream,
                 gt_error *error);

/* The state and the `run` of a variant that is one call. */
typedef struct lt_single {
    matmul_product product;
    lt_library library;
    lt_call call;
} lt_single;

gt_step lt_single_run;
