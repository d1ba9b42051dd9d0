/* A small result is compared whole. A large one is multiplied by random sign vectors, whose true
 * images are known: the error in those estimates the error in the Frobenius norm, and no element
 * escapes it. Each member of a batch is held to the tolerance by itself. */
#include "variants/expm/check.h"

#include <gputune/matrix_market.h>
#include <gputune/random.h>

#include "variants/common/csr.h"
#include "variants/expm/judge.h"
#include "variants/expm/matrix.h"
#include "variants/expm/precise/precise.h"
#include "variants/expm/stack.h"

#include <math.h>
#include <stdlib.h>

/* Up to this size the whole exponential is cheap. */
enum { WHOLE_UP_TO = 256 };

/* `truth` is n x n when whole. Otherwise it is n x MOST_PROBES, and the probes follow it. The
 * reference is one of these for each member. */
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

static expected *expected_of(const void *reference, int64_t n, int64_t i) {
    return (expected *)((const char *)reference + (size_t)i * expected_bytes(n));
}

double expm_reference_bytes(const gt_operand *operands, int64_t nonzeros) {
    const int64_t n = member_rows(operands);
    const size_t workspace = precise_workspace_bytes(n, n <= WHOLE_UP_TO ? 0 : MOST_PROBES);
    return (double)member_count(operands) * (double)expected_bytes(n) +
           threads_for_members(operands) * ((double)workspace + 6 * (double)nonzeros);
}

static gt_status compute(const gt_case *spec, const gt_operand *a, uint64_t key, expected *out,
                         gt_error *error) {
    const int64_t n = a->shape[0];
    const int probes = n <= WHOLE_UP_TO ? 0 : MOST_PROBES;
    for (int64_t i = 0; i < n * probes; i++)
        out->truth[i] = probes_of(out, n)[i] = gt_random_bits(key, (uint64_t)i) >> 63U ? 1 : -1;
    return find_truth(spec, a, probes, out->truth, &out->uncertainty, error);
}

typedef struct reference_job {
    const gt_case *spec;
    uint64_t key;
    void *reference;
} reference_job;

static gt_status compute_member(const void *context, const gt_operand *one, int64_t i, int thread,
                                gt_error *error) {
    (void)thread;
    const reference_job *job = context;
    const gt_operand *a = &one[EXPM_A];
    expected *out = expected_of(job->reference, a->shape[0], i);
    if (a->format == GT_CSR) return compute(job->spec, a, job->key, out, error);
    gt_operand sparse;
    gt_status status = csr_from_dense(a, &sparse, error);
    if (status == GT_OK) status = compute(job->spec, &sparse, job->key, out, error);
    gt_matrix_market_free(&sparse);
    return status;
}

gt_status expm_reference(const gt_problem *problem, const gt_operand *operands, uint64_t seed,
                         int round, void **out, gt_error *error) {
    *out =
        reallocarray(NULL, (size_t)member_count(operands), expected_bytes(member_rows(operands)));
    if (!*out) return GT_FAIL(error, GT_NO_MEMORY, "out of memory for the reference");
    const reference_job job = {problem->spec, gt_random_bits(seed, 2 + (uint64_t)round), *out};
    const member_loop loop = {compute_member, &job, threads_for_members(operands),
                              .are_pages = ((const matrix_source *)problem->state)->has_pages};
    return for_each_member(operands, loop, error);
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

static comparison compare(const expected *known, const gt_operand *p) {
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
    return (comparison){errors, truths, known->uncertainty,
                        (double)n * (double)n * (n > WHOLE_UP_TO ? MOST_PROBES : 1)};
}

/* What is kept of a member's verdict. */
typedef struct finding {
    double error;
    bool has_remark;
} finding;

typedef struct check_job {
    const gt_case *spec;
    const void *reference;
    finding *findings;
} check_job;

static gt_status judge_member(const check_job *job, const gt_operand *one, int64_t i,
                              gt_verdict *verdict, gt_error *error) {
    const comparison found =
        compare(expected_of(job->reference, member_rows(one), i), &one[EXPM_P]);
    return judge_result(job->spec, found, one[EXPM_INFO].data[GT_VALUES], verdict, error);
}

static gt_status check_member(const void *context, const gt_operand *one, int64_t i, int thread,
                              gt_error *error) {
    (void)thread;
    const check_job *job = context;
    gt_verdict verdict = {0};
    const gt_status status = judge_member(job, one, i, &verdict, error);
    job->findings[i] = (finding){verdict.error, verdict.remark[0] != '\0'};
    if (status != GT_OK || verdict.error <= verdict.tolerance) return status;
    if (isnan(verdict.error))
        return GT_FAIL(error, GT_WRONG, "the output holds NaN, or was not written");
    return GT_FAIL(error, GT_WRONG, "the error is %.3g, and the tolerance %.3g", verdict.error,
                   verdict.tolerance);
}

/* The verdict has the largest error, and the mean effort. */
static void sum_up(const check_job *job, const gt_operand *operands, gt_verdict *verdict) {
    const int64_t count = member_count(operands);
    double products = 0, stages = 0;
    int64_t tiny = 0;
    verdict->error = 0;
    verdict->tolerance = gt_case_real(job->spec, "tol");
    for (int64_t i = 0; i < count; i++) {
        const int32_t *info = member(&operands[EXPM_INFO], i);
        const double found = job->findings[i].error;
        products += info[EXP_PRODUCTS];
        stages += info[EXP_STAGES];
        tiny += job->findings[i].has_remark;
        if (isnan(found) || found > verdict->error) verdict->error = found;
    }
    gt_metrics_set(&verdict->metrics, "products", products / (double)count);
    gt_metrics_set(&verdict->metrics, "stages", stages / (double)count);
    if (tiny)
        snprintf(verdict->remark, sizeof verdict->remark,
                 "%" PRId64 " of the results are zero, or too small for %s to hold them to tol. "
                 "They are right to the least number of that type.",
                 tiny, gt_dtype_name(operands[EXPM_P].dtype));
}

gt_status expm_check(const gt_problem *problem, const void *reference, const gt_operand *operands,
                     gt_verdict *verdict, gt_error *error) {
    check_job job = {problem->spec, reference, NULL};
    if (!is_stack(operands)) return judge_member(&job, operands, 0, verdict, error);
    job.findings = calloc((size_t)member_count(operands), sizeof *job.findings);
    if (!job.findings) return GT_FAIL(error, GT_NO_MEMORY, "out of memory for the check");
    const member_loop loop = {check_member, &job, threads_for_members(operands),
                              .are_pages = ((const matrix_source *)problem->state)->has_pages};
    const gt_status status = for_each_member(operands, loop, error);
    sum_up(&job, operands, verdict);
    free(job.findings);
    return status;
}
