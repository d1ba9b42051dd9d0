/* What matmul's check lets through, and what it does not. */
#include "tests/support/fixture.h"
#include "tests/support/npy.h"
#include "variants/matmul/matmul.h"

#include <cublasLt.h>
#include <cuda_runtime_api.h>

static gt_status check(const fixture *b) {
    return inputs_check(&b->inputs, 0, &(gt_verdict){0}, &why);
}

static double rounded_to(gt_dtype dtype, double value) {
    double room = 0;
    gt_element_put(&room, dtype, 0, value);
    return gt_element_at(&room, dtype, 0);
}

/* A way to add up. Terms go in runs of 16, as on a tensor core. */
typedef struct arithmetic {
    int factor_bits, sum_bits; /* of the significand; 0 leaves the factors as they are */
    bool cuts;                 /* towards zero, where others round */
    int splits;                /* of k, each of which is rounded to the output's type; or 0 */
} arithmetic;

static double with_bits(double value, int bits, bool cuts) {
    if (bits == 0 || value == 0) return value;
    const int shift = bits - 1 - ilogb(value);
    return ldexp((cuts ? trunc : rint)(ldexp(value, shift)), -shift);
}

static double *widened(const gt_operand *matrix, int bits) {
    const int64_t count = matrix->shape[0] * matrix->shape[1];
    double *values = calloc((size_t)count, sizeof *values);
    for (int64_t i = 0; i < count; i++)
        values[i] =
            with_bits(gt_element_at(matrix->data[GT_VALUES], matrix->dtype, i), bits, false);
    return values;
}

/* Computes a case with transb=t in that way, and checks the answer. */
static gt_status check_arithmetic(const fixture *f, arithmetic how) {
    const gt_operand *operands = f->inputs.answer, *c = &operands[MATMUL_C];
    const int64_t n = c->shape[1], k = operands[MATMUL_A].shape[1],
                  each = how.splits ? k / how.splits : k;
    double *a = widened(&operands[MATMUL_A], how.factor_bits),
           *b = widened(&operands[MATMUL_B], how.factor_bits);
    for (int64_t i = 0; i < c->shape[0] * n; i++) {
        double total = 0, sum = 0;
        for (int64_t l = 0; l < k; l++) {
            sum += a[i / n * k + l] * b[i % n * k + l];
            if (l % 16 == 15) sum = with_bits(sum, how.sum_bits, how.cuts);
            if ((l + 1) % each) continue;
            total += how.splits ? rounded_to(c->dtype, sum) : sum;
            sum = 0;
        }
        gt_element_put(c->data[GT_VALUES], c->dtype, i, total);
    }
    free(a);
    free(b);
    return check(f);
}

#define TOO_COARSE(f, ...)                                                                         \
    REFUSED(check_arithmetic((f), (arithmetic){__VA_ARGS__}), GT_WRONG, "what adding up in")

static const int LENGTHS[] = {64, 4096, 65536};

TEST(sixteen_bit_types_must_be_added_up_in_f32) {
    for (size_t i = 0; i < COUNT(LENGTHS); i++)
        for (int is_bf16 = 0; is_bf16 < 2; is_bf16++) {
            const fixture *f = open_fixture("matmul m=4 n=40 k=%d transb=t dtype=%s data=host",
                                            LENGTHS[i], is_bf16 ? "bf16" : "f16");
            OK(check_arithmetic(f, (arithmetic){.sum_bits = 24}));
            OK(check_arithmetic(f, (arithmetic){.sum_bits = 24, .cuts = true}));
            TOO_COARSE(f, .sum_bits = 11);
            TOO_COARSE(f, .sum_bits = 24, .splits = 2);
        }
}

TEST(each_wide_type_is_told_from_the_next) {
    for (size_t i = 0; i < COUNT(LENGTHS); i++) {
#define OPEN(dtype)                                                                                \
    open_fixture("matmul m=4 n=160 k=%d transb=t data=host dtype=" dtype, LENGTHS[i])
        const fixture *f = OPEN("f64");
        OK(check_arithmetic(f, (arithmetic){.sum_bits = 53}));
        TOO_COARSE(f, .sum_bits = 40);
        f = OPEN("f32");
        OK(check_arithmetic(f, (arithmetic){.sum_bits = 24}));
        TOO_COARSE(f, .factor_bits = 11, .sum_bits = 24);
        f = OPEN("tf32");
        OK(check_arithmetic(f, (arithmetic){.factor_bits = 11, .sum_bits = 24, .cuts = true}));
        TOO_COARSE(f, .factor_bits = 8, .sum_bits = 24);
    }
}

TEST(fp8_may_not_keep_its_whole_sum_in_14_bits) {
    const fixture *f = open_fixture("matmul m=8 n=64 k=4096 transb=t dtype=fp8 data=host");
    OK(check_arithmetic(f, (arithmetic){.sum_bits = 24, .cuts = true}));
    TOO_COARSE(f, .sum_bits = 14, .cuts = true);
}

/* A's rows are constant. B's are constant too, or a slow wave whose partial sums are far larger
 * than the whole. Neither is like the generated inputs, whose errors cancel. */
TEST(honest_sums_of_awkward_files_pass) {
    enum { K = 16384 };
    static double a[2 * K], b[2 * K];
    for (int l = 0; l < K; l++) {
        a[l] = 0.1, a[K + l] = 1.7;
        b[l] = 0.3, b[K + l] = sin(2 * M_PI * l / K);
    }
    write_doubles("a.npy", "2, 16384", a, COUNT(a));
    write_doubles("b.npy", "2, 16384", b, COUNT(b));
    for (int is_f32 = 0; is_f32 < 2; is_f32++) {
        fixture *f = open_fixture("matmul a=a.npy b=b.npy transb=t dtype=%s data=host",
                                  is_f32 ? "f32" : "f16");
        OK(check_arithmetic(f, (arithmetic){.sum_bits = 24, .cuts = true}));
        TOO_COARSE(f, .sum_bits = 11);
        assert_int_equal(try_each(f, "openblas", must_pass), 1);
    }
}

/* Beyond the rows and columns that are drawn, and so among their copies. */
static void spoil_one_element(const fixture *f, const char *candidate, gt_status status,
                              const gt_verdict *verdict) {
    must_pass(f, candidate, status, verdict);
    const gt_operand *c = &f->inputs.answer[MATMUL_C];
    void *values = c->data[GT_VALUES];
    const int64_t last = c->shape[0] * c->strides[0] - 1;
    const double right = gt_element_at(values, c->dtype, last);
    gt_element_put(values, c->dtype, last, right + 0.1 + 0.02 * fabs(right));
    REFUSED(check(f), GT_WRONG, "c[1, 299, 4099] is");
    gt_element_put(values, c->dtype, last, NAN);
    REFUSED(check(f), GT_WRONG, "c[1, 299, 4099] is nan");
    gt_element_put(values, c->dtype, last, INFINITY);
    REFUSED(check(f), GT_WRONG, "c[1, 299, 4099] is inf");
}

TEST(every_output_is_judged) {
    static const char *const cases[] = {"dtype=bf16", "dtype=fp8 transa=t transb=t bias=random",
                                        "dtype=f64 activation=gelu"};
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_int_equal(
            try_each(open_fixture("matmul m=300 n=4100 k=24 batch=2 data=host %s", cases[i]),
                     "openblas", spoil_one_element),
            1);
}

/* Has cuBLASLt compute a case with transb=t, and checks the answer. */
static gt_status check_cublaslt(fixture *f, cublasComputeType_t compute, int8_t is_fast) {
    static const cudaDataType types[] = {[GT_F32] = CUDA_R_32F,
                                         [GT_F16] = CUDA_R_16F,
                                         [GT_BF16] = CUDA_R_16BF,
                                         [GT_E4M3] = CUDA_R_8F_E4M3};
    const gt_operand *operands = f->arena.operands;
    const bool is_half = compute == CUBLAS_COMPUTE_16F;
    double one = 0, zero = 0;
    gt_element_put(&one, is_half ? GT_F16 : GT_F32, 0, 1);
    cublasLtHandle_t handle = NULL;
    cublasLtMatmulDesc_t how = NULL;
    cublasLtMatrixLayout_t of[MATMUL_OPERANDS] = {0};
    assert_int_equal(cublasLtCreate(&handle), 0);
    assert_int_equal(cublasLtMatmulDescCreate(&how, compute, is_half ? CUDA_R_16F : CUDA_R_32F), 0);
    assert_int_equal(cublasLtMatmulDescSetAttribute(how, CUBLASLT_MATMUL_DESC_TRANSA,
                                                    &(int32_t){CUBLAS_OP_T}, sizeof(int32_t)),
                     0);
    assert_int_equal(
        cublasLtMatmulDescSetAttribute(how, CUBLASLT_MATMUL_DESC_FAST_ACCUM, &is_fast, 1), 0);
    for (int i = 0; i < MATMUL_OPERANDS; i++)
        if (i != MATMUL_BIAS)
            assert_int_equal(cublasLtMatrixLayoutCreate(&of[i], types[operands[i].dtype],
                                                        operands[i].shape[1], operands[i].shape[0],
                                                        operands[i].shape[1]),
                             0);
    void *c = operands[MATMUL_C].data[GT_VALUES];
    assert_int_equal(cublasLtMatmul(handle, how, &one, operands[MATMUL_B].data[GT_VALUES],
                                    of[MATMUL_B], operands[MATMUL_A].data[GT_VALUES], of[MATMUL_A],
                                    &zero, c, of[MATMUL_C], c, of[MATMUL_C], NULL, NULL, 0,
                                    f->card->stream),
                     0);
    gt_verdict verdict;
    const gt_status status = fixture_check(f, &verdict, &why);
    print_message("%s, compute type %d%s: error %.3g\n", case_text, compute,
                  is_fast ? ", fast" : "", verdict.error);
    for (int i = 0; i < MATMUL_OPERANDS; i++)
        if (of[i]) assert_int_equal(cublasLtMatrixLayoutDestroy(of[i]), 0);
    assert_int_equal(cublasLtMatmulDescDestroy(how), 0);
    assert_int_equal(cublasLtDestroy(handle), 0);
    return status;
}

TEST(the_cards_own_shortcuts_are_refused) {
    int major = 0;
    need_gpu();
    CUDA(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0));
#define LARGE "matmul m=2048 n=2048 k=4096 transb=t dtype="
    fixture *f = open_fixture(LARGE "f16");
    OK(check_cublaslt(f, CUBLAS_COMPUTE_32F, 0));
    assert_int_equal(check_cublaslt(f, CUBLAS_COMPUTE_16F, 0), GT_WRONG);
    if (major < 8) return;
    f = open_fixture(LARGE "f32");
    OK(check_cublaslt(f, CUBLAS_COMPUTE_32F, 0));
    assert_int_equal(check_cublaslt(f, CUBLAS_COMPUTE_32F_FAST_TF32, 0), GT_WRONG);
    if (major != 9) return;
    f = open_fixture(LARGE "fp8");
    const gt_status fast = check_cublaslt(f, CUBLAS_COMPUTE_32F, 1);
    OK(check_cublaslt(f, CUBLAS_COMPUTE_32F, 0));
    assert_int_equal(fast, GT_WRONG);
}

RUN_TESTS(CASE(sixteen_bit_types_must_be_added_up_in_f32),
          CASE(each_wide_type_is_told_from_the_next),
          CASE(fp8_may_not_keep_its_whole_sum_in_14_bits), CASE(honest_sums_of_awkward_files_pass),
          CASE(every_output_is_judged), CASE(the_cards_own_shortcuts_are_refused))
