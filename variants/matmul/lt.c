#include "variants/matmul/lt.h"

DEFINE_RELEASE(destroy_handle, cublas_status, cublasLtDestroy)
DEFINE_RELEASE(destroy_operation, cublas_status, cublasLtMatmulDescDestroy)
DEFINE_RELEASE(destroy_layout, cublas_status, cublasLtMatrixLayoutDestroy)
DEFINE_RELEASE(destroy_preference, cublas_status, cublasLtMatmulPreferenceDestroy)

/* Each attribute has a type of its own, which the call checks by its size. */
#define TRY_SET(kind, object, attribute, type, value, error)                                       \
    GT_TRY(cublas_status(                                                                          \
        cublasLt##kind##SetAttribute(object, attribute, &(type){value}, sizeof(type)),             \
        "setting " #attribute, error))

static gt_status describe_matrix(gt_plan *plan, cudaDataType type, int64_t batch, int64_t lines,
                                 int64_t length, const matmul_factor *f,
                                 cublasLtMatrixLayout_t *out, gt_error *error) {
    TRY_CUBLAS(cublasLtMatrixLayoutCreate(out, type, (uint64_t)(f->is_k_major ? length : lines),
                                          (uint64_t)(f->is_k_major ? lines : length), f->ld),
               error);
    GT_TRY(gt_plan_own(plan, *out, destroy_layout, error));
    if (batch == 1) return GT_OK;
    TRY_SET(MatrixLayout, *out, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, int32_t, (int32_t)batch, error);
    TRY_SET(MatrixLayout, *out, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, int64_t, f->stride,
            error);
    return GT_OK;
}

static gt_status describe_operation(gt_plan *plan, const matmul_product *p,
                                    cublasLtMatmulDesc_t *out, gt_error *error) {
    static const cublasLtEpilogue_t epilogues[][2] = {
        [MATMUL_IDENTITY] = {CUBLASLT_EPILOGUE_DEFAULT, CUBLASLT_EPILOGUE_BIAS},
        [MATMUL_RELU] = {CUBLASLT_EPILOGUE_RELU, CUBLASLT_EPILOGUE_RELU_BIAS},
        [MATMUL_GELU] = {CUBLASLT_EPILOGUE_GELU, CUBLASLT_EPILOGUE_GELU_BIAS}};
    const vendor_terms v = vendor_terms_of(p);
    TRY_CUBLAS(cublasLtMatmulDescCreate(out, v.compute, v.scale), error);
    GT_TRY(gt_plan_own(plan, *out, destroy_operation, error));
    TRY_SET(MatmulDesc, *out, CUBLASLT_MATMUL_DESC_TRANSA, int32_t, v.of_b, error);
    TRY_SET(MatmulDesc, *out, CUBLASLT_MATMUL_DESC_TRANSB, int32_t, v.of_a, error);
    TRY_SET(MatmulDesc, *out, CUBLASLT_MATMUL_DESC_EPILOGUE, uint32_t,
            epilogues[p->activation][p->has_bias], error);
    if (p->has_bias && p->batch > 1)
        TRY_SET(MatmulDesc, *out, CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE, int64_t, p->bias_stride,
                error);
    return GT_OK;
}

/* The heuristic reads nothing but the alignment of the bias's address. */
static gt_status expect_alignment(const lt_call *call, bool has_bias, uint32_t bytes,
                                  gt_error *error) {
    static const cublasLtMatmulPreferenceAttributes_t pointers[] = {
        CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES,
        CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES};
    for (size_t i = 0; i < sizeof pointers / sizeof *pointers; i++)
        TRY_SET(MatmulPreference, call->preference, pointers[i], uint32_t, bytes, error);
    if (has_bias)
        TRY_SET(MatmulDesc, call->operation, CUBLASLT_MATMUL_DESC_BIAS_POINTER, uintptr_t, bytes,
                error);
    return GT_OK;
}

gt_status lt_describe(gt_plan *plan, lt_library *library, const matmul_product *p,
                      uint32_t alignment, lt_call *out, gt_error *error) {
    const vendor_terms v = vendor_terms_of(p);
    const matmul_factor c = {.is_k_major = true, .ld = p->ldc, .stride = p->c_stride};
    *out = (lt_call){.library = library, .alignment = alignment};
    if (p->type == MATMUL_F64 && p->activation == MATMUL_GELU)
        return GT_FAIL(error, GT_DECLINED, "cuBLASLt's GELU lacks the digits of f64");
    if (!library->handle) {
        TRY_CUBLAS(cublasLtCreate(&library->handle), error);
        GT_TRY(gt_plan_own(plan, library->handle, destroy_handle, error));
    }
    GT_TRY(describe_operation(plan, p, &out->operation, error));
    GT_TRY(describe_matrix(plan, v.input, p->batch, p->m, p->k, &p->a, &out->a, error));
    GT_TRY(describe_matrix(plan, v.input, p->batch, p->n, p->k, &p->b, &out->b, error));
    GT_TRY(describe_matrix(plan, v.output, p->batch, p->m, p->n, &c, &out->c, error));
    TRY_CUBLAS(cublasLtMatmulPreferenceCreate(&out->preference), error);
    GT_TRY(gt_plan_own(plan, out->preference, destroy_preference, error));
    TRY_SET(MatmulPreference, out->preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, uint64_t,
            LT_WORKSPACE_BYTES, error);
    if (v.output != v.scale)
        TRY_SET(MatmulPreference, out->preference, CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK,
                uint32_t, CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE, error);
    return expect_alignment(out, p->has_bias, alignment, error);
}

gt_status lt_suggest(const lt_call *call, int most, cublasLtMatmulHeuristicResult_t *out,
                     int *count, gt_error *error) {
    const cublasStatus_t code =
        cublasLtMatmulAlgoGetHeuristic(call->library->handle, call->operation, call->b, call->a,
                                       call->c, call->c, call->preference, most, out, count);
    if (code == CUBLAS_STATUS_NOT_SUPPORTED || code == CUBLAS_STATUS_ARCH_MISMATCH ||
        (code == CUBLAS_STATUS_SUCCESS && *count == 0))
        return GT_FAIL(error, GT_DECLINED,
                       "cuBLASLt has no algorithm for this type, layout and epilogue on this GPU");
    return cublas_status(code, "cublasLtMatmulAlgoGetHeuristic", error);
}

gt_status lt_adopt(gt_plan *plan, lt_call *call, const cublasLtMatmulAlgo_t *algorithm,
                   gt_error *error) {
    call->algorithm = *algorithm;
    if (call->library->workspace) return GT_OK;
    return device_alloc(plan, LT_WORKSPACE_BYTES, &call->library->workspace, error);
}

gt_status lt_create(gt_plan *plan, lt_library *library, const matmul_product *product,
                    uint32_t alignment, lt_call *out, gt_error *error) {
    cublasLtMatmulHeuristicResult_t first;
    GT_TRY(lt_describe(plan, library, product, alignment, out, error));
    GT_TRY(lt_suggest(out, 1, &first, &(int){0}, error));
    return lt_adopt(plan, out, &first.algo, error);
}

static uint32_t alignment_of(const matmul_product *p) {
    const uintptr_t bits = (uintptr_t)p->a.values | (uintptr_t)p->b.values | (uintptr_t)p->c |
                           (p->has_bias ? (uintptr_t)p->bias : 0) | LT_BEST_ALIGNMENT;
    return (uint32_t)(bits & -bits);
}

gt_status lt_run(lt_call *call, const matmul_product *p, cudaStream_t stream, gt_error *error) {
    const uint32_t alignment = alignment_of(p);
    if (alignment < call->alignment && alignment != call->substitute_alignment) {
        cublasLtMatmulHeuristicResult_t first;
        GT_TRY(expect_alignment(call, p->has_bias, alignment, error));
        GT_TRY(lt_suggest(call, 1, &first, &(int){0}, error));
        call->substitute = first.algo;
        call->substitute_alignment = alignment;
    }
    if (p->has_bias)
        TRY_SET(MatmulDesc, call->operation, CUBLASLT_MATMUL_DESC_BIAS_POINTER, void *, p->bias,
                error);
    const vendor_terms v = vendor_terms_of(p);
    TRY_CUBLAS(cublasLtMatmul(call->library->handle, call->operation, v.one, p->b.values, call->b,
                              p->a.values, call->a, v.zero, p->c, call->c, p->c, call->c,
                              alignment < call->alignment ? &call->substitute : &call->algorithm,
                              call->library->workspace, LT_WORKSPACE_BYTES, stream),
               error);
    return GT_OK;
}

gt_status lt_single_run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    lt_single *s = gt_plan_state(plan);
    const matmul_product p = product_at(s->product, operands);
    return lt_run(&s->call, &p, gt_plan_stream(plan), error);
}
