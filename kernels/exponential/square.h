/* Passes over packed real n x n matrices, between the products of a dense method. */
#pragma once

#include "kernels/launch.h"

enum { MOST_TERMS = 5 };

typedef struct square_sum {
    double identity;
    int count;
    double factors[MOST_TERMS];
    const void *matrices[MOST_TERMS];
    bool absolute; /* each element of the sum loses its sign */
} square_sum;

/* Starts at zero. A NaN makes both norms NaN. */
typedef struct square_survey {
    double row_sum, largest; /* of the magnitudes */
    uint64_t fault; /* the complement of the first non-finite element's index; 0 if there is none */
} square_survey;

/* out = identity I + the sum of factor * matrix. The matrices are of type `from`, and one of them
 * may be `out`. */
KERNEL_API cudaError_t square_sum_launch(int64_t n, kernel_type from, square_sum sum,
                                         kernel_type to, void *out, cudaStream_t stream);

/* Of matrix + identity I. */
KERNEL_API cudaError_t square_survey_launch(int64_t n, kernel_type type, const void *matrix,
                                            double identity, square_survey *out,
                                            cudaStream_t stream);

/* sum += term, and raises *largest to the term's largest magnitude. */
KERNEL_API cudaError_t square_accumulate_launch(int64_t n, kernel_type type, const void *term,
                                                void *sum, double *largest, cudaStream_t stream);
