/* The algebra on cuBLAS, with our kernels for the passes between products. */
#pragma once

#include "variants/common/cublas.h"
#include "variants/expm/dense/algebra.h"

typedef struct device_state {
    cublasHandle_t blas;
    gt_dtype dtype; /* of the work */
    square_survey *surveys;
} device_state;

extern const algebra_ops device_algebra;
