/* exp(A) x in double-double by time steps, whose length adapts to the matrix. They end early where
 * x reaches a steady state, as a Markov chain does, or vanishes. */
#pragma once

#include "variants/expm/precise/job.h"

size_t time_steps_workspace_bytes(int64_t n, int columns);

/* Replaces x with the result, in which an overflow leaves infinities. False, with x as it was, as
 * soon as that is likely to take over `most_products`. */
bool time_steps_compute(const precise_job *job, double most_products, long double *x,
                        precise_outcome *out);
