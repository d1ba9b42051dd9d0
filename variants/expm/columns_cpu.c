/* A sparse matrix on the CPU: each thread takes a few columns of the identity through all the
 * Taylor steps, in its own cache. */
#include "variants/common/csr.h"
#include "variants/common/thread_scratch.h"
#include "variants/expm/sparse/stepping.h"

#include <math.h>
#include <omp.h>
#include <string.h>

enum { WIDTH = 8 };

typedef double strip[WIDTH];

typedef struct state {
    stepping stepping;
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
        GT_TRY(gt_plan_alloc(plan, GT_HOST_MEMORY, gt_operand_part_bytes(&s->compressed, part),
                             &s->compressed.data[part], error));
    GT_TRY(stepping_create(plan, a, &s->stepping, error));
    return thread_scratch_alloc(plan, 3 * (size_t)n * sizeof(strip), &s->scratch, error);
}

/* Adds the next term to the sum, and gives the squared norms of both. */
static void add_term(kernel_csr a, double shift, double factor, const strip *term, strip *next,
                     strip *sum, double squares[2]) {
    strip of_term = {0}, of_sum = {0};
    for (int32_t row = 0; row < a.rows; row++) {
        strip value;
        for (int c = 0; c < WIDTH; c++) value[c] = -shift * term[row][c];
        for (int32_t i = a.row_starts[row]; i < a.row_starts[row + 1]; i++) {
            const double entry = gt_real_at(a.values, a.type == KERNEL_F32, i);
#pragma omp simd
            for (int c = 0; c < WIDTH; c++) value[c] += entry * term[a.columns[i]][c];
        }
#pragma omp simd
        for (int c = 0; c < WIDTH; c++) {
            const double added = next[row][c] = factor * value[c], total = sum[row][c] += added;
            of_term[c] += added * added;
            of_sum[c] += total * total;
        }
    }
    squares[0] = squares[1] = 0;
    for (int c = 0; c < WIDTH; c++) squares[0] += of_term[c], squares[1] += of_sum[c];
}

/* Leaves the columns from `first` on in `sum`, and gives the products it took. */
static int take_steps(kernel_csr a, const taylor_schedule *schedule, int64_t first, strip *sum) {
    strip *terms[] = {sum + a.rows, sum + 2 * (int64_t)a.rows};
    const double growth = exp(schedule->shift / schedule->steps);
    int products = 0;
    memset(sum, 0, (size_t)a.rows * sizeof *sum);
    for (int c = 0; c < WIDTH && first + c < a.rows; c++) sum[first + c][c] = 1;
    for (int step = 0; step < schedule->steps; step++) {
        memcpy(terms[0], sum, (size_t)a.rows * sizeof *sum);
        double last = INFINITY, squares[2];
        for (int k = 1; k <= schedule->degree; k++) {
            add_term(a, schedule->shift, 1.0 / schedule->steps / k,
                     (const strip *)terms[(k + 1) % 2], terms[k % 2], sum, squares);
            products++;
            /* Squares that are out of range say nothing, and then every term is taken. */
            if (squares[1] > 1e-250 && isfinite(squares[1]) &&
                last + sqrt(squares[0]) <= schedule->negligible * sqrt(squares[1]))
                break;
            last = sqrt(squares[0]);
        }
        for (int32_t row = 0; row < a.rows && growth != 1; row++)
            for (int c = 0; c < WIDTH; c++) sum[row][c] *= growth;
    }
    return products;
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
    GT_TRY(stepping_choose(plan, a, stepping_limit(n, given->nonzeros), &s->stepping, error));
    int products = 0, overflowed = 0;
#pragma omp parallel for schedule(dynamic) num_threads(s->scratch.threads)                         \
    reduction(max                                                                                  \
              : products, overflowed) if (n > WIDTH)
    for (int64_t first = 0; first < n; first += WIDTH) {
        strip *sum = thread_scratch_of(&s->scratch, omp_get_thread_num());
        const int taken = take_steps(a, &s->stepping.schedule, first, sum);
        if (taken > products) products = taken;
        for (int64_t row = 0; row < n; row++) {
            for (int c = 0; c < WIDTH && first + c < n; c++) {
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
