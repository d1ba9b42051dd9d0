/* Every candidate of spmv on patterns that are easy to get wrong, through a plan, as a program
 * would run it. The values are small whole numbers, so every order of adding gives the same answer.
 */
#include "tests/support/test.h"

#include <cuda_runtime_api.h>

typedef struct shape {
    const char *name;
    int rows, columns;
    int (*length)(int row);
    int gap; /* between the columns of a row */
} shape;

static int none(int row) { return 0 * row; }
static int one(int row) { return 1 + none(row); }
static int three(int row) { return 3 + none(row); }
static int uneven(int row) { return 3 + row * 7 % 5; }
static int mostly_empty(int row) { return row % 2500 == 1200 ? 2 : 0; }
static int first_is_huge(int row) { return row ? 1 : 40000; }
static int last_is_huge(int row) { return row == 6 ? 9000 : 0; }
/* So that rows end at, just before and just after the cuts between tiles. */
static int near_a_tile(int row) { return row % 3 == 2 ? 0 : 112 * (1 << row / 12) - 3 + row % 5; }
static int growing(int row) { return row; }

static const shape SHAPES[] = {
    {"one entry", 1, 1, one, 1},
    {"no entries", 70, 9, none, 1},
    {"one column", 131, 1, one, 1},
    {"mostly empty", 6000, 50, mostly_empty, 7},
    {"a huge first row", 37, 40000, first_is_huge, 1},
    {"a huge last row", 7, 9001, last_is_huge, 1},
    {"rows near a tile's size", 60, 2000, near_a_tile, 1},
    {"a triangle", 301, 301, growing, 1},
    /* The largest offset that fits 8 or 16 bits, the least that does not, and far more. */
    {"offsets of 254", 67, 900, three, 254},
    {"offsets of 255", 67, 900, three, 255},
    {"offsets of 65534", 35, 200000, three, 65534},
    {"offsets of 65535", 35, 200000, three, 65535},
    {"a few popular columns", 2500, 60000, uneven, 8000},
    {"uneven and wide", 1001, 200000, uneven, 20011},
};

static gt_operand host[3], device[3];
static cudaStream_t stream;

/* Each array starts `skipped` elements into its allocation. */
static size_t offset_of(const gt_operand *operand, int part, int skipped) {
    return (size_t)skipped * (part == GT_VALUES ? gt_dtype_size(operand->dtype) : sizeof(int32_t));
}

static void allocate(bool on_gpu, int skipped) {
    for (int i = 0; i < 3; i++) {
        device[i] = host[i];
        device[i].home = GT_DEVICE;
        for (int part = 0; part < GT_PARTS; part++) {
            const size_t bytes = gt_operand_part_bytes(&host[i], part),
                         offset = offset_of(&host[i], part, skipped);
            if (bytes == 0) continue;
            host[i].data[part] = malloc(bytes);
            if (!on_gpu) continue;
            CUDA(cudaMalloc(&device[i].data[part], offset + bytes));
            device[i].data[part] = (char *)device[i].data[part] + offset;
        }
    }
}

static void release(int skipped) {
    for (int i = 0; i < 3; i++)
        for (int part = 0; part < GT_PARTS; part++) {
            free(host[i].data[part]);
            if (device[i].data[part])
                CUDA(cudaFree((char *)device[i].data[part] - offset_of(&host[i], part, skipped)));
        }
}

static void upload(int i) {
    for (int part = 0; part < GT_PARTS; part++)
        if (device[i].data[part])
            CUDA(cudaMemcpyAsync(device[i].data[part], host[i].data[part],
                                 gt_operand_part_bytes(&host[i], part), cudaMemcpyHostToDevice,
                                 stream));
}

/* Odd rows start one gap further on, where there is room. */
static void fill_matrix(const shape *s, bool upside_down) {
    int32_t *starts = host[0].data[GT_ROW_STARTS], *columns = host[0].data[GT_COLUMNS], at = 0;
    for (int row = 0; row < s->rows; row++) {
        const int length = s->length(upside_down ? s->rows - 1 - row : row),
                  first = row % 2 && length * s->gap < s->columns;
        starts[row] = at;
        for (int j = 0; j < length; j++, at++) {
            columns[at] = (first + j) * s->gap;
            gt_element_put(host[0].data[GT_VALUES], host[0].dtype, at, 1 + at % 5);
        }
    }
    starts[s->rows] = at;
    upload(0);
}

static void fill_x(int64_t count, bool with_nan) {
    for (int64_t i = 0; i < host[1].shape[0] * count; i++)
        gt_real_put(host[1].data[GT_VALUES], host[1].dtype == GT_F32, i,
                    with_nan && i == 0 ? NAN : (double)(i % 11) - 4);
    upload(1);
}

static void run_and_compare(gt_plan *plan, bool on_gpu, int64_t count, const char *label) {
    const int32_t *starts = host[0].data[GT_ROW_STARTS], *columns = host[0].data[GT_COLUMNS];
    const bool single = host[0].dtype == GT_F32;
    void *y = host[2].data[GT_VALUES];
    memset(y, 0x7F, gt_operand_bytes(&host[2]));
    upload(2);
    OK(gt_plan_run(plan, on_gpu ? device : host, &why));
    REQUIRE(!on_gpu || cudaStreamSynchronize(stream) == cudaSuccess, "%s: it faulted", label);
    if (on_gpu)
        CUDA(cudaMemcpy(y, device[2].data[GT_VALUES], gt_operand_bytes(&host[2]),
                        cudaMemcpyDeviceToHost));
    for (int64_t i = 0; i < host[2].shape[0] * count; i++) {
        double want = 0;
        for (int32_t j = starts[i / count]; j < starts[i / count + 1]; j++)
            want += gt_real_at(host[0].data[GT_VALUES], single, j) *
                    gt_real_at(host[1].data[GT_VALUES], single, columns[j] * count + i % count);
        const double got = gt_real_at(y, single, i);
        REQUIRE(got == want || (isnan(got) && isnan(want)), "%s: element %d is %g, not %g", label,
                (int)i, got, want);
    }
}

/* One plan takes two matrices in turn. A NaN in x must reach only the rows that have its column. */
static bool try_candidate(const gt_case *spec, const gt_candidate *candidate, const shape *s,
                          bool on_gpu, int64_t count) {
    char name[GT_CANDIDATE_NAME_SIZE], label[GT_CANDIDATE_NAME_SIZE + 100];
    gt_candidate_name(candidate, name);
    snprintf(label, sizeof label, "%s, %s, %d vectors of %s", name, s->name, (int)count,
             gt_dtype_name(host[0].dtype));
    gt_plan *plan = NULL;
    const gt_operand *operands = on_gpu ? device : host;
    gt_status status = gt_plan_create(spec, candidate, operands, stream, &plan, &why);
    for (int turn = 0; turn < 2 && status == GT_OK; turn++) {
        fill_matrix(s, turn);
        status = gt_plan_prepare(plan, operands, &why);
        if (status != GT_OK) break;
        fill_x(count, turn && !(candidate->variant->flags & GT_HEURISTIC));
        run_and_compare(plan, on_gpu, count, label);
    }
    REQUIRE(status == GT_OK || status == GT_DECLINED, "%s: %s", label, why.message);
    OK(gt_plan_destroy(plan, &why));
    return status == GT_OK;
}

/* Returns how many candidates did not decline. With `in_turns`, it takes every third, and the next
 * call takes another third. */
static int try_shape(const char *variant, bool in_turns, const shape *s, gt_dtype dtype,
                     int64_t count, int skipped) {
    gt_case *spec = NULL;
    gt_candidate candidate;
    OK(gt_case_parse(builtins(), dtype == GT_F32 ? "spmv dtype=f32" : "spmv", &spec, &why));
    OK(gt_registry_find_candidate(builtins(), gt_case_op(spec), variant, &candidate, &why));
    const bool on_gpu = candidate.variant->kind != GT_CPU;
    if (on_gpu && !stream) CUDA(cudaStreamCreate(&stream));

    int64_t nonzeros = 0;
    for (int row = 0; row < s->rows; row++) nonzeros += s->length(row);
    const int rank = count > 1 ? 2 : 1;
    host[0] = gt_csr(dtype, GT_HOST, s->rows, s->columns, nonzeros, NULL, NULL, NULL);
    host[1] = gt_dense(dtype, GT_HOST, rank, (int64_t[]){s->columns, count}, NULL);
    host[2] = gt_dense(dtype, GT_HOST, rank, (int64_t[]){s->rows, count}, NULL);
    allocate(on_gpu, skipped);
    static int calls;
    int answered = 0, turn = calls++;
    do {
        if (!in_turns || turn++ % 3 == 0)
            answered += try_candidate(spec, &candidate, s, on_gpu, count);
    } while (gt_candidate_next(&candidate));
    release(skipped);
    gt_case_free(spec);
    return answered;
}

/* Requires answers on at least `least` of the shapes. Wide shapes get only the first few forms. */
static void try_shapes(const char *variant, int least, bool in_turns) {
    static const struct {
        gt_dtype dtype;
        int count, skipped;
    } forms[] = {{GT_F64, 1, 0}, {GT_F32, 1, 1}, {GT_F32, 2, 0}, {GT_F64, 1, 1},
                 {GT_F64, 8, 0}, {GT_F32, 4, 0}, {GT_F32, 4, 1}, {GT_F64, 11, 1}};
    int shapes = 0;
    for (const shape *s = SHAPES; s < SHAPES + COUNT(SHAPES); s++) {
        int answered = 0;
        for (size_t f = 0; f < (s->columns > 1 << 16 ? 3 : COUNT(forms)); f++)
            answered +=
                try_shape(variant, in_turns, s, forms[f].dtype, forms[f].count, forms[f].skipped);
        shapes += answered > 0;
    }
    REQUIRE(shapes >= least, "%s answered on only %d shapes", variant, shapes);
}

enum { ALL = COUNT(SHAPES), MOST = ALL - 5 };

TEST(on_the_cpu) { try_shapes("openmp", ALL, false); }

#define ON_THE_GPU(name, ...)                                                                      \
    TEST(name) {                                                                                   \
        need_gpu();                                                                                \
        try_shapes(__VA_ARGS__);                                                                   \
    }

ON_THE_GPU(of_balanced, "balanced", ALL, true)
ON_THE_GPU(of_rows, "rows", ALL, false)
ON_THE_GPU(of_sliced, "sliced", ALL, true)
ON_THE_GPU(of_cusparse_csr, "cusparse-csr", ALL, false)
ON_THE_GPU(of_cusparse_spmm, "cusparse-spmm", ALL, false)
ON_THE_GPU(of_cusparse_coo, "cusparse-coo", ALL, false)
ON_THE_GPU(of_cusparse_sell, "cusparse-sell", MOST, true)
ON_THE_GPU(of_cusparse_bsr, "cusparse-bsr", MOST, true)

RUN_TESTS(CASE(on_the_cpu), CASE(of_balanced), CASE(of_rows), CASE(of_sliced),
          CASE(of_cusparse_csr), CASE(of_cusparse_spmm), CASE(of_cusparse_coo),
          CASE(of_cusparse_sell), CASE(of_cusparse_bsr))
