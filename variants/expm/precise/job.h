/* What the double-double methods take and give. */
#pragma once

#include <gputune/operand.h>

enum { MOST_PROBES = 16 };

typedef struct precise_job {
    const gt_operand *a; /* on the host; in CSR, or for squaring also dense */
    /* Zero for all of exp(A). Otherwise exp(A) x is wanted, for an x with 1 or MOST_PROBES. */
    int columns;
    double tolerance;
    bool is_reference; /* it then takes shorter steps, and so rounds unlike the variant it checks */
    void *workspace;
} precise_job;

typedef struct precise_outcome {
    long double error; /* in the Frobenius norm; infinite where no digit is left */
    int products, time_steps;
} precise_outcome;

/* Of the result, and of x. */
static inline int64_t precise_count(const precise_job *job) {
    return job->a->shape[0] * (job->columns ? job->columns : job->a->shape[0]);
}

/* Rounding errors are imitated with random numbers. Such a sample may fall short by this much. */
#define SAMPLE_MARGIN 1024.0
