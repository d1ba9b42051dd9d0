/* Horner's rule on cuSPARSE's sparse times dense product, with the same degree and panels as ours.
 */
#include "variants/common/cublas.h"
#include "variants/common/cusparse.h"
#include "variants/expm/sparse/horner.h"

#include <math.h>

typedef struct state {
    horner horner;
    cusparseHandle_t handles[MOST_LANES];
    void *buffers[MOST_LANES];
    size_t buffer_bytes;
} state;

/* These are made for each product, since the widths differ; they are only host memory. */
typedef struct descriptors {
    cusparseConstSpMatDescr_t a;
    cusparseDnMatDescr_t in, out;
} descriptors;

static gt_status multiply(const state *s, const panel_step *work, int lane, double keep,
                          descriptors *d, gt_error *error) {
    const horner *h = &s->horner;
    const gt_dtype dtype = dtype_of(h->a.type);
    const cudaDataType type = cublas_type_of(dtype)->data;
    const int64_t size = (int64_t)gt_dtype_size(dtype);
    const cublas_scalar alpha = cublas_scalar_of(dtype, work->scale * work->factor),
                        beta = cublas_scalar_of(dtype, keep);
    const cusparseOperation_t plain = CUSPARSE_OPERATION_NON_TRANSPOSE;
    size_t bytes = 0;
    TRY_CUSPARSE(cusparseCreateConstCsr(&d->a, h->n, h->n, h->nonzeros, h->a.row_starts,
                                        h->a.columns, h->a.values, CUSPARSE_INDEX_32I,
                                        CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, type),
                 error);
    TRY_CUSPARSE(cusparseCreateDnMat(&d->in, h->n, work->width, work->in.row_bytes / size,
                                     work->in.at, type, CUSPARSE_ORDER_ROW),
                 error);
    TRY_CUSPARSE(cusparseCreateDnMat(&d->out, h->n, work->width, work->out.row_bytes / size,
                                     work->out.at, type, CUSPARSE_ORDER_ROW),
                 error);
    TRY_CUSPARSE(cusparseSpMM_bufferSize(s->handles[lane], plain, plain, &alpha, d->a, d->in, &beta,
                                         d->out, type, CUSPARSE_SPMM_CSR_ALG2, &bytes),
                 error);
    if (bytes > s->buffer_bytes)
        return GT_FAIL(error, GT_FAILED, "cuSPARSE wants %zu bytes of workspace", bytes);
    TRY_CUSPARSE(cusparseSpMM(s->handles[lane], plain, plain, &alpha, d->a, d->in, &beta, d->out,
                              type, CUSPARSE_SPMM_CSR_ALG2, s->buffers[lane]),
                 error);
    return GT_OK;
}

static gt_status destroy(const descriptors *d, gt_error *error) {
    if (d->a) TRY_CUSPARSE(cusparseDestroySpMat(d->a), error);
    if (d->in) TRY_CUSPARSE(cusparseDestroyDnMat(d->in), error);
    if (d->out) TRY_CUSPARSE(cusparseDestroyDnMat(d->out), error);
    return GT_OK;
}

/* The product with the identity needs no library. What is added to the others goes in before them,
 * unless it is only the diagonal. */
static gt_status step(horner *h, const panel_step *work, int lane, gt_error *error) {
    cudaStream_t stream = h->lanes[lane].stream;
    const bool is_trivial = !work->in.at || h->nonzeros == 0,
               is_added_first = work->base.at || work->shift != 0;
    panel_step rest = *work;
    rest.without_a = !is_trivial;
    if (is_trivial || is_added_first) GT_TRY_CUDA(panel_step_launch(rest, stream), error);
    if (is_trivial) return GT_OK;
    descriptors d = {0};
    const gt_status status =
                        multiply(gt_plan_state(h->plan), work, lane, is_added_first, &d, error),
                    destroyed = destroy(&d, status == GT_OK ? error : NULL);
    GT_TRY(status);
    if (!is_added_first) GT_TRY_CUDA(panel_diagonal_launch(*work, stream), error);
    return destroyed;
}

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    state *s = gt_plan_state(plan);
    const gt_operand *a = &operands[EXPM_A];
    const horner_style style = {.width = (int)fmin(param_int(plan, "panel"), (double)a->shape[0]),
                                .lanes = param_int(plan, "streams"),
                                .step = step};
    GT_TRY(horner_create(plan, operands, style, error));
    s->buffer_bytes =
        (1U << 20U) + (size_t)(a->format == GT_CSR ? a->nonzeros : sparse_limit(a->shape[0])) / 2;
    for (int lane = 0; lane < style.lanes; lane++) {
        GT_TRY(cusparse_open(plan, &s->handles[lane], error));
        TRY_CUSPARSE(cusparseSetStream(s->handles[lane], s->horner.lanes[lane].stream), error);
        GT_TRY(device_alloc(plan, s->buffer_bytes, &s->buffers[lane], error));
    }
    return GT_OK;
}

const gt_variant expm_horner_cusparse = {
    BUILT_IN_VARIANT,
    .name = "horner-cusparse",
    .description = "Horner's rule for a sparse matrix, on cuSPARSE",
    .kind = GT_VENDOR,
    .flags = GT_BLOCKS_HOST,
    .params = PARAMS({"panel", "columns at a time", NAMES("1024", "128", "256", "16384")},
                     {"streams", "panels in flight", NAMES("1", "2")}),
    .state_size = sizeof(state),
    .create = create,
    .run = horner_run,
};
