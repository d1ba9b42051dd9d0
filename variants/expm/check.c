/* A small result is compared whole. A large one is multiplied by random sign vectors, whose true
 * images are known: the error in those estimates the error in the Frobenius norm, and no element
 * escapes it. */
#include "variants/expm/check.h"

#include <gputune/matrix_market.h>
#include <gputune/random.h>

#include "variants/common/csr.h"
#include "variants/expm/expm.h"
#include "variants/expm/judge.h"
#include "variants/expm/precise/precise.h"

#include <stdlib.h>

/* Up to this size the whole exponential is cheap. */
enum { WHOLE_UP_TO = 256 };

/* `truth` is n x n when whole. Otherwise it is n x MOST_PROBES, and the probes follow it. */
typedef struct expected {
    long double uncertainty, truth[];
} expected;

static size_t expected_bytes(int64_t n) {
    return sizeof(expected) +
           (size_t)n * (n <= WHOLE_UP_TO ? (size_t)n * sizeof(long double)
                                         : MOST_PROBES * (sizeof(long double) + sizeof(double)));
}

static double *probes_of(const expected *known, int64_t n) {
    return (double *)(known->truth + n * MOST_PROBES);
}

double expm_reference_bytes(int64_t n, int64_t nonzeros) {
    const size_t workspace = precise_workspace_bytes(n, n <= WHOLE_UP_TO ? 0 : MOST_PROBES);
    return (double)expected_bytes(n) + (double)workspace + 6 * (double)nonzeros;
}

static gt_status compute(const gt_case *spec, const gt_operand *a, uint64_t key, expected *out,
                         gt_error *error) {
    const int64_t n = a->shape[0];
    const int probes = n <= WHOLE_UP_TO ? 0 : MOST_PROBES;
    for (int64_t i = 0; i < n * probes; i++)
        out->truth[i] = probes_of(out, n)[i] = gt_random_bits(key, (uint64_t)i) >> 63U ? 1 : -1;
    return find_truth(spec, a, probes, out->truth, &out->uncertainty, error);
}

gt_status expm_reference(const gt_problem *problem, const gt_operand *operands, uint64_t seed,
                         int round, void **out, gt_error *error) {
    const gt_operand *a = &operands[EXPM_A];
    const uint64_t key = gt_random_bits(seed, 2 + (uint64_t)round);
    *out = malloc(expected_bytes(a->shape[0]));
    if (!*out) return GT_FAIL(error, GT_NO_MEMORY, "out of memory for the reference");
    if (a->format == GT_CSR) return compute(problem->spec, a, key, *out, error);
    gt_operand sparse;
    gt_status status = csr_from_dense(a, &sparse, error);
    if (status == GT_OK) status = compute(problem->spec, &sparse, key, *out, error);
    gt_matrix_market_free(&sparse);
    return status;
}

/* Short runs are summed in FP64 and the runs in long double, which is quick and loses next to
 * nothing. */
static void probe_row(const gt_operand *p, int64_t row, const double *probes, long double *out) {
    enum { RUN = 32 };
    const int64_t n = p->shape[0];
    const bool single = gt_dtype_is_single(p->dtype);
    for (int64_t first = 0; first < n; first += RUN) {
        double sums[MOST_PROBES] = {0};
        for (int64_t j = first; j < first + RUN && j < n; j++) {
            const double value = gt_real_at(p->data[GT_VALUES], single, row * n + j);
#pragma omp simd
            for (int c = 0; c < MOST_PROBES; c++) sums[c] += value * probes[j * MOST_PROBES + c];
        }
        for (int c = 0; c < MOST_PROBES; c++) out[c] += sums[c];
    }
}

gt_status expm_check(const gt_problem *problem, const void *reference, const gt_operand *operands,
                     gt_verdict *verdict, gt_error *error) {
    const expected *known = reference;
    const gt_operand *p = &operands[EXPM_P];
    const int64_t n = p->shape[0], width = n <= WHOLE_UP_TO ? n : MOST_PROBES;
    long double errors = 0, truths = 0;
#pragma omp parallel for reduction(+ : errors, truths) if (n > WHOLE_UP_TO)
    for (int64_t row = 0; row < n; row++) {
        long double probed[MOST_PROBES] = {0};
        if (n > WHOLE_UP_TO) probe_row(p, row, probes_of(known, n), probed);
        for (int64_t c = 0; c < width; c++) {
            const long double truth = known->truth[row * width + c],
                              got = n > WHOLE_UP_TO
                                        ? probed[c]
                                        : gt_real_at(p->data[GT_VALUES],
                                                     gt_dtype_is_single(p->dtype), row * n + c);
            errors += (got - truth) * (got - truth);
            truths += truth * truth;
        }
    }
    const comparison found = {errors, truths, known->uncertainty,
                              (double)n * (double)n * (n > WHOLE_UP_TO ? MOST_PROBES : 1)};
    return judge_result(problem->spec, found, operands[EXPM_INFO].data[GT_VALUES], verdict, error);
}
