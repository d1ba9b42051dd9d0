/* cusolverSp is deprecated. Only this file calls it, and it declines once the toolkit drops it. */
#define DISABLE_CUSOLVER_DEPRECATED
#include "variants/solve/direct/cusolver_sparse.h"

#if __has_include(<cusolverSp_LOWLEVEL_PREVIEW.h>)

#include "kernels/sparse/vectors.h"
#include "variants/common/cusolver.h"
#include "variants/common/cusparse.h"
#include "variants/common/device.h"
#include "variants/solve/direct/direct.h"

#include <cusolverSp.h>
#include <cusolverSp_LOWLEVEL_PREVIEW.h>

enum { ANY_CHOLESKY_UP_TO = 100000, ANY_QR_UP_TO = 20000 };

typedef struct state {
    cusolverSpHandle_t handle;
    cusparseMatDescr_t general;
    int n, nonzeros;
    bool single;
    int32_t *host_indices; /* laid out like the four below */
    int32_t *starts, *order, *columns, *sources;
    void *values, *b, *x; /* reordered */
    void *factors, *buffer;
} state;

#define FOR_DTYPE(name, ...)                                                                       \
    cusolver_status(s->single ? cusolverSpS##name(s->handle, __VA_ARGS__)                          \
                              : cusolverSpD##name(s->handle, __VA_ARGS__),                         \
                    #name, error)

DEFINE_RELEASE(destroy_handle, cusolver_status, cusolverSpDestroy)
DEFINE_RELEASE(destroy_cholesky, cusolver_status, cusolverSpDestroyCsrcholInfo)
DEFINE_RELEASE(destroy_qr, cusolver_status, cusolverSpDestroyCsrqrInfo)

static size_t index_bytes(const state *s) {
    return (2 * (size_t)s->n + 1 + 2 * (size_t)s->nonzeros) * sizeof(int32_t);
}

static gt_status create(preconditioner *m, gt_error *error) {
    state *s = m->state;
    const size_t size = gt_dtype_size(m->a.dtype);
    *s = (state){
        .n = (int)m->a.shape[0], .nonzeros = (int)m->a.nonzeros, .single = m->a.dtype == GT_F32};
    TRY_CUSOLVER(cusolverSpCreate(&s->handle), error);
    GT_TRY(gt_plan_own(m->plan, s->handle, destroy_handle, error));
    TRY_CUSOLVER(cusolverSpSetStream(s->handle, gt_plan_stream(m->plan)), error);
    GT_TRY(cusparse_general(m->plan, &s->general, error));
    GT_TRY(host_alloc(m->plan, index_bytes(s), &s->host_indices, error));
    GT_TRY(device_alloc(m->plan, index_bytes(s), &s->starts, error));
    s->order = s->starts + s->n + 1;
    s->columns = s->order + s->n;
    s->sources = s->columns + s->nonzeros;
    GT_TRY(device_alloc(m->plan, (size_t)s->nonzeros * size, &s->values, error));
    GT_TRY(device_alloc(m->plan, (size_t)s->n * size, &s->b, error));
    return device_alloc(m->plan, (size_t)s->n * size, &s->x, error);
}

/* A sparse factorisation is tried on any matrix up to `any_up_to` rows. A larger one, whose pattern
 * is on the host, must have a narrow band: on a 2-D or 3-D mesh the factors would take minutes. */
static gt_status must_have_little_fill(const gt_operand *a, int64_t any_up_to, gt_error *error) {
    enum { NARROW_BAND = 128 };
    if (a->shape[0] <= any_up_to || csr_bandwidth(a) <= NARROW_BAND) return GT_OK;
    return GT_FAIL(error, GT_DECLINED, "past %" PRId64 " rows it takes only a bandwidth up to %d",
                   any_up_to, NARROW_BAND);
}

static gt_status reorder(const preconditioner *m, int64_t any_up_to, gt_error *error) {
    const state *s = m->state;
    const int n = s->n, nonzeros = s->nonzeros;
    int32_t *starts = s->host_indices, *order = starts + n + 1, *columns = order + n,
            *sources = columns + nonzeros;
    GT_TRY(device_read(m->plan, starts, m->a.data[GT_ROW_STARTS],
                       gt_operand_part_bytes(&m->a, GT_ROW_STARTS), error));
    GT_TRY(device_read(m->plan, columns, m->a.data[GT_COLUMNS],
                       gt_operand_part_bytes(&m->a, GT_COLUMNS), error));
    const gt_operand pattern = gt_csr(m->a.dtype, GT_HOST, n, n, nonzeros, NULL, starts, columns);
    GT_TRY(must_have_little_fill(&pattern, any_up_to, error));
    if (param_is(m->plan, "ordering", "metis"))
        TRY_CUSOLVER(cusolverSpXcsrmetisndHost(s->handle, n, nonzeros, s->general, starts, columns,
                                               NULL, order),
                     error);
    else
        TRY_CUSOLVER(
            cusolverSpXcsrsymamdHost(s->handle, n, nonzeros, s->general, starts, columns, order),
            error);

    size_t bytes = 0;
    void *buffer = NULL;
    for (int i = 0; i < nonzeros; i++) sources[i] = i;
    TRY_CUSOLVER(cusolverSpXcsrperm_bufferSizeHost(s->handle, n, n, nonzeros, s->general, starts,
                                                   columns, order, order, &bytes),
                 error);
    GT_TRY(host_alloc(m->plan, bytes, &buffer, error));
    TRY_CUSOLVER(cusolverSpXcsrpermHost(s->handle, n, n, nonzeros, s->general, starts, columns,
                                        order, order, sources, buffer),
                 error);
    cudaStream_t stream = gt_plan_stream(m->plan);
    GT_TRY_CUDA(cudaMemcpyAsync(s->starts, starts, index_bytes(s), cudaMemcpyHostToDevice, stream),
                error);
    GT_TRY_CUDA(permute_launch(kernel_type_of(m->a.dtype), nonzeros, s->sources, false,
                               m->a.data[GT_VALUES], s->values, stream),
                error);
    /* The analysis reads the pattern back outside the stream. */
    GT_TRY_CUDA(cudaStreamSynchronize(stream), error);
    return GT_OK;
}

static gt_status factor_cholesky(preconditioner *m, gt_error *error) {
    state *s = m->state;
    csrcholInfo_t factors = NULL;
    size_t own_bytes = 0, bytes = 0;
    int pivot = -1;
    GT_TRY(reorder(m, ANY_CHOLESKY_UP_TO, error));
    TRY_CUSOLVER(cusolverSpCreateCsrcholInfo(&factors), error);
    GT_TRY(gt_plan_own(m->plan, s->factors = factors, destroy_cholesky, error));
    TRY_CUSOLVER(cusolverSpXcsrcholAnalysis(s->handle, s->n, s->nonzeros, s->general, s->starts,
                                            s->columns, factors),
                 error);
    GT_TRY(FOR_DTYPE(csrcholBufferInfo, s->n, s->nonzeros, s->general, s->values, s->starts,
                     s->columns, factors, &own_bytes, &bytes));
    GT_TRY(device_alloc(m->plan, bytes, &s->buffer, error));
    GT_TRY(FOR_DTYPE(csrcholFactor, s->n, s->nonzeros, s->general, s->values, s->starts, s->columns,
                     factors, s->buffer));
    GT_TRY(FOR_DTYPE(csrcholZeroPivot, factors, 0, &pivot));
    return pivot < 0 ? GT_OK : decline_as_not_definite(error);
}

static gt_status factor_qr(preconditioner *m, gt_error *error) {
    state *s = m->state;
    csrqrInfo_t factors = NULL;
    size_t own_bytes = 0, bytes = 0;
    int pivot = -1;
    GT_TRY(reorder(m, ANY_QR_UP_TO, error));
    TRY_CUSOLVER(cusolverSpCreateCsrqrInfo(&factors), error);
    GT_TRY(gt_plan_own(m->plan, s->factors = factors, destroy_qr, error));
    TRY_CUSOLVER(cusolverSpXcsrqrAnalysis(s->handle, s->n, s->n, s->nonzeros, s->general, s->starts,
                                          s->columns, factors),
                 error);
    GT_TRY(FOR_DTYPE(csrqrBufferInfo, s->n, s->n, s->nonzeros, s->general, s->values, s->starts,
                     s->columns, factors, &own_bytes, &bytes));
    GT_TRY(device_alloc(m->plan, bytes, &s->buffer, error));
    GT_TRY(FOR_DTYPE(csrqrSetup, s->n, s->n, s->nonzeros, s->general, s->values, s->starts,
                     s->columns, 0, factors));
    GT_TRY(FOR_DTYPE(csrqrFactor, s->n, s->n, s->nonzeros, NULL, NULL, factors, s->buffer));
    GT_TRY(FOR_DTYPE(csrqrZeroPivot, factors, 0, &pivot));
    return pivot < 0 ? GT_OK : fail_as_singular(pivot + 1, error);
}

static gt_status solve(preconditioner *m, const void *b, void *x, cudaStream_t stream,
                       gt_error *error) {
    const state *s = m->state;
    const kernel_type type = kernel_type_of(m->a.dtype);
    GT_TRY_CUDA(permute_launch(type, s->n, s->order, false, b, s->b, stream), error);
    GT_TRY(m->symmetric ? FOR_DTYPE(csrcholSolve, s->n, s->b, s->x, s->factors, s->buffer)
                        : FOR_DTYPE(csrqrSolve, s->n, s->n, s->b, s->x, s->factors, s->buffer));
    GT_TRY_CUDA(permute_launch(type, s->n, s->order, true, s->x, x, stream), error);
    return GT_OK;
}

const preconditioner_kind sparse_cholesky_kind = {.name = "Cholesky",
                                                  .is_direct = true,
                                                  .needs_symmetry = true,
                                                  .state_size = sizeof(state),
                                                  .create = create,
                                                  .prepare = factor_cholesky,
                                                  .apply = solve};
const preconditioner_kind sparse_qr_kind = {.is_direct = true,
                                            .state_size = sizeof(state),
                                            .create = create,
                                            .prepare = factor_qr,
                                            .apply = solve};

#else

static gt_status create(preconditioner *m, gt_error *error) {
    (void)m;
    return GT_FAIL(error, GT_DECLINED, "this cuSOLVER no longer has sparse factorisations");
}

const preconditioner_kind sparse_cholesky_kind = {.create = create},
                          sparse_qr_kind = {.create = create};

#endif
