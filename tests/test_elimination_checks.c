/* The checks of inverse and chain, against a plain elimination written here with and without its
 * faults. */
#include "tests/support/fixture.h"
#include "variants/chain/chain.h"
#include "variants/common/complex_fp64.h"
#include "variants/inverse/inverse.h"

enum { LARGEST = 128 };
typedef float complex single;
typedef enum fault { HONEST, UNPIVOTED, TF32 } fault;

static single element(const gt_operand *operand, int64_t at, fault kind) {
    const complex_fp64 value = fp64_at(operand, at);
    return (single)(kind == TF32 ? to_tf32(creal(value)) + to_tf32(cimag(value)) * I : value);
}

/* Reduces [P | right-hand sides] in place, leaving the solutions on the right. */
static void eliminate(single (*m)[2 * LARGEST], int n, int width, fault kind) {
    for (int k = 0; k < n; k++) {
        int pivot = k;
        for (int i = k; i < n && kind != UNPIVOTED; i++)
            pivot = cabsf(m[i][k]) > cabsf(m[pivot][k]) ? i : pivot;
        for (int j = 0; j < width; j++) {
            const single moved = m[pivot][j];
            m[pivot][j] = m[k][j];
            m[k][j] = moved;
        }
        for (int i = 0; i < n; i++) {
            const single multiple = m[i][k] / m[k][k];
            for (int j = k; j < width && i != k; j++) m[i][j] -= multiple * m[k][j];
        }
    }
    for (int i = 0; i < n; i++)
        for (int j = n; j < width; j++) m[i][j] /= m[i][i];
}

static single work[LARGEST][2 * LARGEST];

static void invert(const gt_operand *operands, int64_t index, fault kind) {
    const int n = batch_of(operands).n;
    for (int at = 0; at < n * n; at++) {
        work[at / n][at % n] = element(&operands[INVERSE_A], index * n * n + at, kind);
        work[at / n][n + at % n] = (float)(at / n == at % n);
    }
    eliminate(work, n, 2 * n, kind);
    for (int at = 0; at < n * n; at++)
        fp64_put(&operands[INVERSE_X], index * n * n + at, work[at / n][n + at % n]);
}

static void chain(const gt_operand *operands, int64_t index, fault kind) {
    static single a[LARGEST * LARGEST], b[LARGEST * LARGEST];
    const int n = batch_of(operands).n;
    for (int at = 0; at < n * n; at++) {
        a[at] = element(&operands[CHAIN_A], index * n * n + at, kind);
        b[at] = element(&operands[CHAIN_B], index * n * n + at, kind);
    }
    for (int i = 0; i < n; i++) {
        memset(work[i], 0, sizeof work[i]);
        for (int at = 0; at < n * n; at++) work[i][at % n] += a[i * n + at / n] * b[at];
        work[i][n] = element(&operands[CHAIN_X], index * n + i, HONEST);
    }
    eliminate(work, n, n + 1, kind);
    single z = 0;
    for (int i = 0; i < n; i++)
        z += conjf(element(&operands[CHAIN_Y], index * n + i, HONEST)) * work[i][n];
    fp64_put(&operands[CHAIN_Z], index, z);
}

static gt_status check_with(const fixture *b, void (*compute)(const gt_operand *, int64_t, fault),
                            fault kind) {
    const gt_operand *operands = b->inputs.answer, *statuses = &operands[b->inputs.count - 1];
    memset(statuses->data[GT_VALUES], 0, gt_operand_bytes(statuses));
    for (int64_t i = 0; i < operands->shape[0]; i++) compute(operands, i, kind);
    return inputs_check(&b->inputs, 0, &(gt_verdict){0}, &why);
}

static void separates(const char *op, void (*compute)(const gt_operand *, int64_t, fault)) {
    static const int sizes[] = {1, 2, 3, 8, 32, 80, 128};
    for (size_t i = 0; i < 2 * COUNT(sizes); i++) {
        const int n = sizes[i / 2];
        const fixture *b = open_fixture("%s n=%d batch=%d dtype=%s data=host", op, n,
                                        n <= 32 ? 200 : 8, i % 2 ? "c64" : "f32");
        REQUIRE(check_with(b, compute, HONEST) == GT_OK, "n=%d: %s", n, why.message);
        REQUIRE(check_with(b, compute, TF32) == GT_WRONG, "TF32 passes at n=%d", n);
        REQUIRE(n == 1 || check_with(b, compute, UNPIVOTED) == GT_WRONG,
                "no pivoting passes at n=%d", n);
    }
}

TEST(the_inverse_check_fails_tf32_and_no_pivoting) { separates("inverse", invert); }

TEST(the_chain_check_fails_tf32_and_no_pivoting) { separates("chain", chain); }

static void spoil_member_5(const fixture *b, const char *candidate, gt_status status,
                           const gt_verdict *verdict) {
    must_pass(b, candidate, status, verdict);
    const gt_operand *answer = &b->inputs.answer[b->inputs.count - 2];
    int32_t *statuses = answer[1].data[GT_VALUES];
    statuses[5] = 1;
    REFUSED(inputs_check(&b->inputs, 0, &(gt_verdict){0}, &why), GT_WRONG,
            "member 5 was flagged, and is not singular");
    statuses[5] = -1;
    REFUSED(inputs_check(&b->inputs, 0, &(gt_verdict){0}, &why), GT_WRONG,
            "member 5 has no status");
    statuses[5] = 0;
    const int64_t at = 5 * answer->strides[0];
    fp64_put(answer, at, fp64_at(answer, at) * (1 + 1e-11));
    REFUSED(inputs_check(&b->inputs, 0, &(gt_verdict){0}, &why), GT_WRONG,
            "times the error that its conditioning allows");
    fp64_put(answer, at, NAN);
    REFUSED(inputs_check(&b->inputs, 0, &(gt_verdict){0}, &why), GT_WRONG, "member 5 holds NaN");
}

TEST(one_bad_member_or_status_fails_the_batch) {
    assert_int_equal(try_each(open_fixture("inverse n=6 batch=9 dtype=c128 data=host"), "lapack",
                              spoil_member_5),
                     1);
    assert_int_equal(
        try_each(open_fixture("chain n=6 batch=9 dtype=f64 data=host"), "lapack", spoil_member_5),
        1);
}

RUN_TESTS(CASE(the_inverse_check_fails_tf32_and_no_pivoting),
          CASE(the_chain_check_fails_tf32_and_no_pivoting),
          CASE(one_bad_member_or_status_fails_the_batch))
