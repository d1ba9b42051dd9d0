/* CSR cut into tiles of equal work. It takes any matrix, and wins where a few rows are far longer
 * than the rest, as in a graph. */
#include "kernels/spmv/balanced.h"

#include "kernels/spmv/popular.h"
#include "variants/common/device.h"
#include "variants/spmv/spmv.h"

typedef struct state {
    tiled_matrix matrix;
    popular_columns popular;
    int32_t *counters; /* of the split rows, and of the popular columns */
    int32_t *uses, *histogram, *recoded;
} state;

static gt_status create_popular(gt_plan *plan, const gt_operand *operands, state *s,
                                gt_error *error) {
    const gt_operand *a = &operands[SPMV_A];
    const size_t room = (size_t)s->popular.room;
    if (vectors_in(&operands[SPMV_X]) > 1 || a->shape[1] <= s->popular.room)
        return GT_FAIL(error, GT_DECLINED, "popular columns are gathered from one long vector");
    GT_TRY(device_alloc(plan, room * sizeof(int32_t), &s->popular.columns, error));
    GT_TRY(device_alloc(plan, room * gt_dtype_size(a->dtype), &s->popular.elements, error));
    GT_TRY(device_alloc(plan, (size_t)a->shape[1] * sizeof(int32_t), &s->uses, error));
    GT_TRY(device_alloc(plan, (MOST_COUNTED + 1) * sizeof(int32_t), &s->histogram, error));
    return device_alloc(plan, gt_operand_part_bytes(a, GT_COLUMNS), &s->recoded, error);
}

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    state *s = gt_plan_state(plan);
    const gt_operand *a = &operands[SPMV_A];
    s->popular.room = (param_int(plan, "popular") << 10) / (int)gt_dtype_size(a->dtype);
    if (s->popular.room) GT_TRY(create_popular(plan, operands, s, error));

    tiled_matrix *m = &s->matrix;
    *m = (tiled_matrix){.csr = kernel_csr_of(a),
                        .nonzeros = (int32_t)a->nonzeros,
                        .threads = param_int(plan, "threads"),
                        .popular = s->popular.elements,
                        .popular_count = s->popular.room};
    GT_TRY(device_fits(tiles_lay_out(m), error));
    const size_t tiles = (size_t)m->tiles,
                 bundled = (size_t)bundles_of(vectors_in(&operands[SPMV_X])) * BUNDLE_VECTORS;
    GT_TRY(device_alloc(plan, (tiles + 1) * sizeof *m->starts, &m->starts, error));
    GT_TRY(device_alloc(plan, tiles * sizeof *m->splits, &m->splits, error));
    GT_TRY(device_alloc(plan, 2 * sizeof *s->counters, &s->counters, error));
    return device_alloc(plan, 2 * tiles * bundled * gt_dtype_size(a->dtype), &m->partial_sums,
                        error);
}

/* Takes the columns with the most entries, of those that have over twice the mean. */
static gt_status find_popular(const gt_plan *plan, const gt_operand *a, state *s, gt_error *error) {
    const int32_t *columns = a->data[GT_COLUMNS], nonzeros = (int32_t)a->nonzeros,
                  width = (int32_t)a->shape[1], usual = (int32_t)(2 * a->nonzeros / width) + 1;
    cudaStream_t stream = gt_plan_stream(plan);
    int32_t histogram[MOST_COUNTED + 1], least = MOST_COUNTED, count = 0;
    GT_TRY_CUDA(
        popular_count_launch(columns, nonzeros, s->uses, width, usual, s->histogram, stream),
        error);
    GT_TRY(device_read(plan, histogram, s->histogram, sizeof histogram, error));
    while (least > usual && (count == 0 || histogram[least] <= s->popular.room - count))
        count += histogram[least--];
    if (count == 0) return GT_FAIL(error, GT_DECLINED, "no column is popular");
    s->popular.count = count < s->popular.room ? count : s->popular.room;
    GT_TRY_CUDA(popular_recode_launch(columns, nonzeros, s->uses, width, least, s->popular,
                                      s->counters + 1, s->recoded, stream),
                error);
    s->matrix.csr.columns = s->recoded;
    s->matrix.popular_count = s->popular.count;
    return GT_OK;
}

static gt_status prepare(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    state *s = gt_plan_state(plan);
    cudaStream_t stream = gt_plan_stream(plan);
    s->matrix.csr = kernel_csr_of(&operands[SPMV_A]);
    GT_TRY_CUDA(cudaMemsetAsync(s->counters, 0, 2 * sizeof *s->counters, stream), error);
    GT_TRY_CUDA(tiles_cut_launch(s->matrix, s->counters, stream), error);
    if (s->popular.room) GT_TRY(find_popular(plan, &operands[SPMV_A], s, error));
    return device_read(plan, &s->matrix.split_count, s->counters, sizeof *s->counters, error);
}

static gt_status run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const state *s = gt_plan_state(plan);
    const spmv_vectors vectors = spmv_vectors_of(operands);
    cudaStream_t stream = gt_plan_stream(plan);
    if (s->popular.room)
        GT_TRY_CUDA(popular_gather_launch(s->popular, s->matrix.csr.type, vectors.x, stream),
                    error);
    GT_TRY_CUDA(spmv_balanced_launch(s->matrix, vectors, stream), error);
    return GT_OK;
}

const gt_variant spmv_balanced = {
    BUILT_IN_VARIANT,
    .name = "balanced",
    .description = "our kernel for skewed rows, with equal work for each block",
    .kind = GT_CUSTOM,
    .flags = GT_CAPTURABLE,
    .params = PARAMS({"threads", "that share a tile", NAMES("256", "128")},
                     {"popular", "KiB of shared memory for the elements of x that most rows read",
                      NAMES("0", "28", "96", "128", "160")}),
    .state_size = sizeof(state),
    .create = create,
    .prepare = prepare,
    .run = run,
};
