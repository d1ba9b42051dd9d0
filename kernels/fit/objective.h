/* The loss on the device, for an optimiser on the host. */
#pragma once

#include "kernels/fit/fits.h"

/* Fills f.market, if there is one. */
KERNEL_API cudaError_t market_launch(fits f, cudaStream_t stream);

KERNEL_API cudaError_t windows_launch(fits f, window *out, cudaStream_t stream);

typedef struct fit_question {
    question asked;
    int64_t fit;
} fit_question;

/* The questions and answers may be in pinned memory. */
KERNEL_API cudaError_t answers_launch(const window *windows, const fit_question *questions,
                                      int64_t count, evaluation *answers, cudaStream_t stream);
