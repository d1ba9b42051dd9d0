/* The blocked kernels alone. In a variant, the second pass would mend any member that they spoiled
 * and doubted, so that a fault showed only as lost time. */
#include "kernels/dense/chain_blocked.h"
#include "kernels/dense/inverse_blocked.h"
#include "tests/support/test.h"
#include "variants/common/complex_fp64.h"

static const gt_dtype dtypes[] = {
    [KERNEL_F32] = GT_F32, [KERNEL_F64] = GT_F64, [KERNEL_C64] = GT_C64, [KERNEL_C128] = GT_C128};

enum { LARGEST_N = 256, MEMBERS = 3, ROOM = MEMBERS * LARGEST_N * LARGEST_N };

/* All in pinned memory, which the kernels reach as it is. */
typedef struct bench {
    dense_shape shape;
    gt_operand a, b, x, y, out;
    int32_t *statuses;
} bench;

static complex_fp64 noise(const bench *in, uint64_t key, int64_t at) {
    const double imaginary = gt_dtype_is_complex(in->a.dtype) ? gt_random_uniform(~key, at) : 0;
    return gt_random_uniform(key, at) + imaginary * I;
}

/* Noise, and one large entry in each row and column: well conditioned, but only with pivoting. */
static void fill_matrices(const bench *in, const gt_operand *matrices, uint64_t key) {
    const int64_t n = in->shape.n;
    for (int64_t at = 0; at < MEMBERS * n * n; at++) {
        const bool is_large = (at / n + at % n + at / (n * n)) % n == n / 3;
        fp64_put(matrices, at, noise(in, key, at) + (is_large ? 4 * sqrt((double)n) : 0));
    }
}

static void multiply(const gt_operand *matrices, int64_t member, int64_t n, complex_fp64 *vector) {
    complex_fp64 product[LARGEST_N] = {0};
    for (int64_t at = 0; at < n * n; at++)
        product[at / n] += fp64_at(matrices, member * n * n + at) * vector[at % n];
    memcpy(vector, product, (size_t)n * sizeof *vector);
}

/* x is A B times the noise of key 0, so z is y' times that. */
static void fill(const bench *in) {
    const int64_t n = in->shape.n;
    fill_matrices(in, &in->a, 1);
    fill_matrices(in, &in->b, 2);
    for (int64_t member = 0; member < MEMBERS; member++) {
        complex_fp64 v[LARGEST_N];
        for (int i = 0; i < n; i++) v[i] = noise(in, 0, i);
        multiply(&in->b, member, n, v);
        multiply(&in->a, member, n, v);
        for (int i = 0; i < n; i++) {
            fp64_put(&in->x, member * n + i, v[i]);
            fp64_put(&in->y, member * n + i, noise(in, 3, member * n + i));
        }
    }
}

static double inverse_error(const bench *in, int64_t member) {
    const int n = in->shape.n;
    complex_fp64 v[LARGEST_N];
    for (int i = 0; i < n; i++) v[i] = noise(in, 0, i);
    multiply(&in->a, member, n, v);
    multiply(&in->out, member, n, v);
    double squares = 0;
    for (int i = 0; i < n; i++) squares += pow(cabs(v[i] - noise(in, 0, i)), 2);
    return sqrt(squares);
}

static double chain_error(const bench *in, int64_t member) {
    complex_fp64 z = fp64_at(&in->out, member);
    for (int i = 0; i < in->shape.n; i++)
        z -= conj(fp64_at(&in->y, member * in->shape.n + i)) * noise(in, 0, i);
    return cabs(z);
}

/* It is laid out for `count` members, which decides what spills. Two blocks take the three members.
 */
static void must_be_right(const bench *in, bool is_chain, int bands_per_warp, int64_t count) {
    const blocked_kernel *kernel = is_chain ? &chain_blocked_kernel : &inverse_blocked_kernel;
    const int n = in->shape.n;
    blocked_layout layout;
    const cudaError_t laid_out =
        kernel->lay_out((dense_shape){in->shape.type, n, count}, bands_per_warp, &layout);
    if (is_chain && n < 16) {
        assert_int_equal(laid_out, cudaErrorLaunchOutOfResources);
        return;
    }
    if (laid_out == cudaErrorNotSupported) skip();
    CUDA(laid_out);
    layout.blocks = 2;
    void *workspace = NULL, *a = in->a.data[GT_VALUES], *out = in->out.data[GT_VALUES];
    if (layout.workspace_bytes != 0) CUDA(cudaMalloc(&workspace, layout.workspace_bytes));
    const dense_job inverse = {n, MEMBERS, {a, out, in->statuses}},
                    chain = {n,
                             MEMBERS,
                             {a, in->b.data[GT_VALUES], in->x.data[GT_VALUES],
                              in->y.data[GT_VALUES], out, in->statuses}};
    memset(out, 0xFF, (size_t)MEMBERS * n * n * sizeof(complex_fp64));
    memset(in->statuses, 0xFF, MEMBERS * sizeof *in->statuses);
    CUDA(kernel->launch(layout, is_chain ? chain : inverse, workspace, NULL));
    CUDA(cudaStreamSynchronize(NULL));
    CUDA(cudaFree(workspace));
    for (int member = 0; member < MEMBERS; member++) {
        const double error = is_chain ? chain_error(in, member) : inverse_error(in, member);
        REQUIRE(in->statuses[member] == 0 && error <= 64 * sqrt(n) * roundoff_of(in->shape.type),
                "%s n=%d dtype=%s bands=%d: member %d has the status %d and the error %g",
                is_chain ? "chain" : "inverse", n, gt_dtype_name(in->a.dtype), bands_per_warp,
                member, in->statuses[member], error);
    }
}

TEST(no_sound_member_is_doubted_or_wrong) {
    need_gpu();
    static const int sizes[] = {1,  7,  8,  9,  16, 17, 18, 24,  25,  32,  33,  40,  47, 56,
                                64, 65, 72, 80, 89, 96, 97, 120, 128, 133, 168, 201, 256};
    bench in = {0};
    enum { ARRAYS = 5 };
    gt_operand *const arrays[ARRAYS] = {&in.a, &in.b, &in.x, &in.y, &in.out};
    for (int i = 0; i < ARRAYS; i++)
        CUDA(cudaMallocHost(&arrays[i]->data[GT_VALUES], ROOM * sizeof(complex_fp64)));
    CUDA(cudaMallocHost((void **)&in.statuses, MEMBERS * sizeof *in.statuses));
    for (size_t at = 0; at < COUNT(sizes) * COUNT(dtypes); at++) {
        in.shape =
            (dense_shape){(kernel_type)(at % COUNT(dtypes)), sizes[at / COUNT(dtypes)], MEMBERS};
        for (int i = 0; i < ARRAYS; i++) arrays[i]->dtype = dtypes[in.shape.type];
        fill(&in);
        for (int bands_per_warp = 1; bands_per_warp <= 4; bands_per_warp *= 2) {
            const int64_t count = bands_per_warp == 2 ? MEMBERS : 1000;
            must_be_right(&in, false, bands_per_warp, count);
            must_be_right(&in, true, bands_per_warp, count);
        }
    }
    for (int i = 0; i < ARRAYS; i++) CUDA(cudaFreeHost(arrays[i]->data[GT_VALUES]));
    CUDA(cudaFreeHost(in.statuses));
}

RUN_TESTS(CASE(no_sound_member_is_doubted_or_wrong))
