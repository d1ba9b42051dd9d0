/* The second look at a member that a quick elimination has doubted: see singular.h. */
#pragma once

#include "kernels/dense/equilibrated.h"

/* Up to this tile, a tiled kernel needs no second launch: see self_rescue.cuh. With a larger one,
 * the rescue's shared memory would leave room for fewer blocks. */
enum { LARGEST_SELF_RESCUING_TILE = 24 };

/* For an inverse `b` is NULL, and `out` is the inverses. For a chain it is z. */
typedef struct rescue_job {
    dense_shape shape;
    bool definite; /* a matrix that is not stays flagged */
    const void *a, *b, *x, *y;
    void *out;
    int32_t *statuses;
} rescue_job;

/* For one team. */
KERNEL_INLINE size_t rescue_bytes(dense_shape shape) {
    return 2 * (size_t)shape.n * sizeof(complex_pair) + equilibrated_bytes(shape.type, shape.n);
}

KERNEL_INLINE equilibrated rescue_matrix(const rescue_job *job, const void *matrices,
                                         int64_t member, complex_pair *memory) {
    const int64_t n = job->shape.n, size = (type_is_single(job->shape.type) ? 4 : 8) *
                                           (type_is_complex(job->shape.type) ? 2L : 1L);
    TEAM_BARRIER();
    return equilibrated_in(memory + n + n, job->shape.type, job->shape.n,
                           (const char *)matrices + member * n * n * size);
}

KERNEL_INLINE void rescue_inverse(const rescue_job *job, int64_t member, complex_pair *memory) {
    const int n = job->shape.n;
    const equilibrated m = rescue_matrix(job, job->a, member, memory);
    if (!equilibrated_invert(&m, job->definite, memory)) return;
    FOR_TEAM(once, 1) job->statuses[member] = MEMBER_OK;
    TEAM_BARRIER();
    FOR_TEAM(at, n * n) {
        const int i = at / n, j = at % n;
        const complex_pair entry =
            complex_scaled(complex_scaled(scaled_inverse_entry(&m, i, j), m.columns[i]), m.rows[j]);
        if (!element_put(m.type, job->out, member * n * n + at, entry))
            job->statuses[member] = MEMBER_FLAGGED;
    }
}

/* Solves with A and then with B, since their product can be far worse conditioned than either. */
KERNEL_INLINE void rescue_chain(const rescue_job *job, int64_t member, complex_pair *memory) {
    const int n = job->shape.n;
    complex_pair *v = memory + n;
    for (int factor = 0; factor < 2; factor++) {
        const equilibrated m = rescue_matrix(job, factor == 0 ? job->a : job->b, member, memory);
        if (!equilibrated_invert(&m, false, memory)) return;
        FOR_TEAM(i, n)
            v[i] = complex_scaled(factor == 0 ? element_at(m.type, job->x, member * n + i) : v[i],
                                  m.rows[i]);
        if (!equilibrated_solve(&m, v)) return;
        FOR_TEAM(i, n) v[i] = complex_scaled(v[i], m.columns[i]);
    }
    TEAM_BARRIER();
    FOR_TEAM(once, 1) {
        complex_pair z = {0, 0};
        for (int i = 0; i < n; i++) {
            const complex_pair y = element_at(job->shape.type, job->y, member * n + i);
            z = complex_add_product(z, complex_of(y.re, -y.im), v[i]);
        }
        if (element_put(job->shape.type, job->out, member, z)) job->statuses[member] = MEMBER_OK;
    }
}

/* For a flagged member. Unless it is singular, this writes its answer and clears its status. */
KERNEL_INLINE void rescue_member(const rescue_job *job, int64_t member, void *memory) {
    if (job->b)
        rescue_chain(job, member, (complex_pair *)memory);
    else
        rescue_inverse(job, member, (complex_pair *)memory);
}

typedef struct rescue_layout {
    int blocks, threads;
    size_t shared_bytes;
    size_t workspace_bytes; /* not zero where a team's memory does not fit in shared memory */
    bool overlaps;
} rescue_layout;

KERNEL_API cudaError_t rescue_lay_out(dense_shape shape, rescue_layout *out);

/* Rescues every flagged member of the job, whose batch is at most that of the layout. */
KERNEL_API cudaError_t rescue_launch(rescue_layout layout, rescue_job job, void *workspace,
                                     cudaStream_t stream);
