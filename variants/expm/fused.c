/* The default for small matrices and for batches of them: one launch, and one wait to hear whether
 * the kernel doubts any member. */
#include "kernels/exponential/fused.h"
#include "kernels/sparse/convert.h"
#include "variants/expm/doubted.h"

typedef struct state {
    fused_job job; /* its has_doubts is pinned, so that the kernel writes it with no copy */
    fused_layout layout;
    void *expanded; /* for a matrix in CSR */
    doubted_members doubted;
} state;

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    state *s = gt_plan_state(plan);
    const gt_operand *a = &operands[EXPM_A];
    if (member_rows(operands) > FUSED_LARGEST_N)
        return GT_FAIL(error, GT_DECLINED, "a block holds n up to %d", FUSED_LARGEST_N);
    s->job.shape =
        (dense_shape){kernel_type_of(a->dtype), (int)member_rows(operands), member_count(operands)};
    s->job.tolerance = tolerance_of(plan);
    GT_TRY(device_fits(fused_exponential_layout(s->job.shape, &s->layout), error));
    GT_TRY(device_alloc(plan, s->layout.workspace_bytes, &s->job.workspace, error));
    GT_TRY(gt_plan_alloc(plan, GT_PINNED_MEMORY, sizeof *s->job.has_doubts, &s->job.has_doubts,
                         error));
    if (a->format == GT_CSR)
        GT_TRY(device_alloc(plan, gt_operand_bytes(&operands[EXPM_P]), &s->expanded, error));
    return doubted_create(plan, operands, &s->doubted, error);
}

static gt_status run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const state *s = gt_plan_state(plan);
    cudaStream_t stream = gt_plan_stream(plan);
    const gt_operand *a = &operands[EXPM_A];
    gt_operand dense[EXPM_OPERANDS] = {*a, operands[EXPM_P], operands[EXPM_INFO]};
    if (a->format == GT_CSR) {
        GT_TRY_CUDA(
            csr_to_dense_launch(kernel_csr_of(a), s->job.shape.type, false, s->expanded, stream),
            error);
        dense[EXPM_A] = gt_dense(a->dtype, a->home, a->rank, a->shape, s->expanded);
    }
    fused_job job = s->job;
    job.a = dense[EXPM_A].data[GT_VALUES];
    job.p = dense[EXPM_P].data[GT_VALUES];
    job.info = dense[EXPM_INFO].data[GT_VALUES];
    *job.has_doubts = 0;
    GT_TRY_CUDA(fused_exponential_launch(job, s->layout, stream), error);
    GT_TRY_CUDA(cudaStreamSynchronize(stream), error);
    return *job.has_doubts ? doubted_recompute(&s->doubted, dense, error) : GT_OK;
}

const gt_variant expm_fused = {
    BUILT_IN_VARIANT,
    .name = "fused",
    .description = "one kernel for a batch of small matrices: Paterson-Stockmeyer on tensor cores",
    .kind = GT_CUSTOM,
    .flags = GT_BLOCKS_HOST | GT_TAKES_STACKS,
    .state_size = sizeof(state),
    .create = create,
    .run = run,
};
