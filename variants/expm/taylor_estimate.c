/* The norm replaced by a running estimate, so that the host never waits. The estimate is no bound:
 * it runs needless terms on a sparse matrix, and stops too soon on a dense one. */
#include "variants/expm/dense/series.h"

#include <math.h>

static gt_status step(series *s, int k, const void *latest, void *sum, double *size,
                      gt_error *error) {
    *size = s->bound *= s->scaled_largest / sqrt(k);
    return series_add(s, latest, sum, error);
}

const gt_variant expm_taylor_estimate = {
    BUILT_IN_VARIANT,
    .name = "taylor-estimate",
    .description = "Taylor on cuBLAS, with the norm replaced by an estimate",
    .kind = GT_NAIVE,
    .flags = GT_HEURISTIC | GT_BLOCKS_HOST | GT_ALLOCATES_IN_RUN,
    .params = PARAMS(BUFFERS_PARAM),
    .state_size = sizeof(series),
    .create = series_create,
    .run = series_run,
    CONTEXT(series_step *, step),
};
