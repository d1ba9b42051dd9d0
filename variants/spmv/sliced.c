/* Sliced ELLPACK with narrow column indices, made in prepare. It reads the fewest bytes, and waits
 * for memory the fewest times, so it wins on even rows that are used many times. */
#include "kernels/spmv/sliced.h"

#include "kernels/spmv/clusters.h"
#include "variants/common/device.h"
#include "variants/common/scan.h"
#include "variants/spmv/slices.h"
#include "variants/spmv/spmv.h"

typedef struct state {
    slice_storage storage;
    row_clusters clusters;
} state;

/* Where clusters help, the columns are too scattered for narrow indices. */
static bool allows(const gt_candidate *candidate) {
    return gt_candidate_int(candidate, "cluster") == 0 ||
           (gt_candidate_int(candidate, "index") == 32 &&
            gt_candidate_int(candidate, "lanes") <= 8);
}

static gt_status create_clusters(gt_plan *plan, const gt_operand *a, row_clusters *out,
                                 gt_error *error) {
    const size_t bytes = gt_operand_part_bytes(a, GT_ROW_STARTS);
    if (a->shape[0] != a->shape[1])
        return GT_FAIL(error, GT_DECLINED, "only a square matrix's rows are clustered");
    GT_TRY(device_alloc(plan, bytes, &out->order, error));
    GT_TRY(device_alloc(plan, bytes, &out->starts, error));
    GT_TRY(device_alloc(plan, bytes, &out->labels, error));
    GT_TRY(device_alloc(plan, bytes, &out->spare, error));
    return scan_create(plan, a->shape[0], &out->scan, error);
}

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const gt_operand *a = &operands[SPMV_A];
    state *s = gt_plan_state(plan);
    const int lanes = param_int(plan, "lanes");
    if (lanes > 1 && lanes * a->shape[0] > a->nonzeros)
        return GT_FAIL(error, GT_DECLINED, "there are more lanes than entries in a row");
    s->clusters.radius = param_int(plan, "cluster");
    if (s->clusters.radius) GT_TRY(create_clusters(plan, a, &s->clusters, error));
    const sliced_matrix format = {.height = 32 / lanes,
                                  .lanes = lanes,
                                  .index_bits = param_int(plan, "index"),
                                  .order = s->clusters.order};
    return slices_create(plan, a, format, &s->storage, error);
}

static gt_status prepare(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    state *s = gt_plan_state(plan);
    slice_storage *storage = &s->storage;
    if (s->clusters.radius)
        GT_TRY_CUDA(
            clusters_launch(kernel_csr_of(&operands[SPMV_A]), s->clusters, gt_plan_stream(plan)),
            error);
    GT_TRY(slices_prepare(plan, &operands[SPMV_A], true, storage, error));

    /* The least that a run moves. Wide steps add their columns. */
    const int bits = storage->matrix.index_bits;
    const double entry_bytes =
        (double)gt_dtype_size(operands[SPMV_A].dtype) + (bits + (bits < 32)) / 8.0;
    gt_plan_note(
        plan, "moved_bytes",
        (double)storage->stored * entry_bytes +
            (double)(gt_operand_bytes(&operands[SPMV_X]) + gt_operand_bytes(&operands[SPMV_Y])));
    return GT_OK;
}

static gt_status run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const state *s = gt_plan_state(plan);
    GT_TRY_CUDA(
        spmv_sliced_launch(s->storage.matrix, spmv_vectors_of(operands), gt_plan_stream(plan)),
        error);
    return GT_OK;
}

const gt_variant spmv_sliced = {
    BUILT_IN_VARIANT,
    .name = "sliced",
    .description = "our sliced ELLPACK, with narrow column indices",
    .kind = GT_CUSTOM,
    .flags = GT_CAPTURABLE,
    .params =
        PARAMS({"index", "bits in a column index, where they suffice", NAMES("16", "8", "32")},
               {"lanes", "threads that share a row", NAMES("1", "2", "4", "8", "16", "32")},
               {"cluster", "rows within this many edges of one another are stored together",
                NAMES("0", "3", "6")}),
    .allows = allows,
    .state_size = sizeof(state),
    .create = create,
    .prepare = prepare,
    .run = run,
};
