/* What people write first: after each product, the term's largest entry is read back. That read is
 * where the host waits for the product, so a host timer blames it for the product's time. */
#include "variants/expm/dense/series.h"

#include <math.h>

static gt_status step(series *s, int k, const void *latest, void *sum, double *size,
                      gt_error *error) {
    (void)k;
    const device_state *device = s->al.state;
    const int64_t count = s->al.n * s->al.n;
    const bool single = device->dtype == GT_F32;
    const size_t bytes = gt_dtype_size(device->dtype);
    int64_t place = 0;
    cublas_scalar largest;
    GT_TRY(series_add(s, latest, sum, error));
    gt_plan_stage(s->al.plan, "norm");
    GT_TRY(cublas_status(single ? cublasIsamax_64(device->blas, count, latest, 1, &place)
                                : cublasIdamax_64(device->blas, count, latest, 1, &place),
                         "amax", error));
    if (place < 1 || place > count) return GT_FAIL(error, GT_FAILED, "a term has no largest entry");
    GT_TRY(device_read(s->al.plan, &largest, (const char *)latest + (size_t)(place - 1) * bytes,
                       bytes, error));
    *size = fabs(gt_real_at(&largest, single, 0));
    return GT_OK;
}

const gt_variant expm_taylor_norm = {
    BUILT_IN_VARIANT,
    .name = "taylor-norm",
    .description = "Taylor on cuBLAS, with each term's norm read back",
    .kind = GT_NAIVE,
    .flags = GT_HEURISTIC | GT_BLOCKS_HOST | GT_ALLOCATES_IN_RUN,
    .params = PARAMS(BUFFERS_PARAM),
    .state_size = sizeof(series),
    .create = series_create,
    .run = series_run,
    CONTEXT(series_step *, step),
};
