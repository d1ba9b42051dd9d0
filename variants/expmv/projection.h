/* Krylov projection: exp(t A) v is nearly V exp(t H) e1 |v|, with V and H from Arnoldi's process.
 * The basis grows until an estimate of the error passes, and time is divided if it cannot. It takes
 * far fewer products than Taylor steps when the norm is large, and more work for each. */
#pragma once

#include "variants/common/backend/backend.h"
#include "variants/expmv/expmv.h"

#define BASIS_PARAM                                                                                \
    { "basis", "the most vectors kept", NAMES("32", "16", "64") }

typedef struct projection {
    backend backend;
    int room;
    double most_products;
    void *basis;
    double *hessenberg, *work; /* by columns, each of room + 1 */
} projection;

gt_step projection_create, projection_prepare, projection_run;

#define PROJECTION_STEPS(ops)                                                                      \
    .state_size = sizeof(projection), .create = projection_create, .prepare = projection_prepare,  \
    .run = projection_run, CONTEXT(const backend_ops *, &(ops))
