/* A sparse matrix on the CPU: each thread takes a few columns of the identity through all the
 * Taylor steps, in its own cache. */
#include "variants/common/csr.h"
#include "variants/common/thread_scratch.h"
#include "variants/expm/sparse/dry_run.h"

#include <math.h>
#include <omp.h>
#include <string.h>

typedef struct state {
    stepping stepping;
    dry_run dry_run;
    gt_operand compressed;
    thread_scratch scratch;
} state;

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    state *s = gt_plan_state(plan);
    const gt_operand *a = &operands[EXPM_A];
    const int64_t n = a->shape[0];
    if (a->format == GT_CSR) GT_TRY(must_be_sparse(n, a->nonzeros, error));
    s->compressed = gt_csr(a->dtype, GT_HOST, n, n, sparse_limit(n), NULL, NULL, NULL);
    for (int part = 0; part < GT_PARTS && a->format == GT_DENSE; part++)
        GT_TRY(host_alloc(plan, gt_operand_part_bytes(&s->compressed, part),
                          &s->compressed.data[part], error));
    GT_TRY(stepping_create(plan, a, &s->stepping, error));
    GT_TRY(dry_run_create(plan, a, &s->dry_run, error));
    return thread_scratch_alloc(plan, STRIP_ARRAYS * (size_t)n * sizeof(strip), &s->scratch, error);
}

static gt_status run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    state *s = gt_plan_state(plan);
    const gt_operand *given = &operands[EXPM_A], *p = &operands[EXPM_P];
    const int64_t n = p->shape[0];
    if (given->format == GT_DENSE) {
        GT_TRY(must_be_sparse(n, csr_count_nonzeros(given), error));
        csr_compress(given, &s->compressed);
        given = &s->compressed;
    }
    const kernel_csr a = kernel_csr_of(given);
    const double roundoff = gt_dtype_roundoff(GT_F64);
    GT_TRY(stepping_choose(plan, a, roundoff, stepping_limit(GT_HOST, n, given->nonzeros),
                           &s->stepping, error));
    GT_TRY(dry_run_run(plan, &s->dry_run, a, given->nonzeros, &s->stepping, roundoff, error));
    int products = 0, overflowed = 0;
#pragma omp parallel for schedule(dynamic) num_threads(s->scratch.threads)                         \
    reduction(max                                                                                  \
              : products, overflowed) if (n > STRIP_WIDTH)
    for (int64_t first = 0; first < n; first += STRIP_WIDTH) {
        strip *sum = thread_scratch_of(&s->scratch, omp_get_thread_num());
        memset(sum, 0, (size_t)n * sizeof *sum);
        for (int c = 0; c < STRIP_WIDTH && first + c < n; c++) sum[first + c][c] = 1;
        const int taken = strip_take_steps(a, &s->stepping.schedule, sum);
        if (taken > products) products = taken;
        for (int64_t row = 0; row < n; row++) {
            for (int c = 0; c < STRIP_WIDTH && first + c < n; c++) {
                if (!(fabs(sum[row][c]) <= largest_number(p->dtype))) overflowed = 1;
                gt_real_put(p->data[GT_VALUES], p->dtype == GT_F32, row * n + first + c,
                            sum[row][c]);
            }
        }
    }
    return write_effort(plan, &operands[EXPM_INFO], products, s->stepping.schedule.steps,
                        overflowed, error);
}

const gt_variant expm_columns_cpu = {
    BUILT_IN_VARIANT,
    .name = "columns-cpu",
    .description = "Taylor steps for a sparse matrix on the CPU, a few columns to a thread",
    .kind = GT_CPU,
    .flags = GT_BLOCKS_HOST,
    .state_size = sizeof(state),
    .create = create,
    .run = run,
};
