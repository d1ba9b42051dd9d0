#include "harness/worker/device_check.h"

#include "harness/library/core/guarded.h"
#include "kernels/measure/compare.h"

/* Below this the copy is as quick. The answers of one round may take a share of the free memory. */
enum { SMALLEST_BYTES = 256 << 10 };
static const double MEMORY_SHARE = 0.02;

static gt_expected expected_of(const arena *operands, int i) {
    const inputs *in = operands->originals;
    return role_is_written(in->ports[i].role)
               ? in->op->expected(&in->problem, in->references[operands->round], i)
               : (gt_expected){0};
}

static compared_type type_of(gt_dtype dtype) {
    static const compared_type types[GT_U64 + 1] = {
        [GT_F16] = COMPARE_F16, [GT_BF16] = COMPARE_BF16, [GT_F32] = COMPARE_F32,
        [GT_F64] = COMPARE_F64, [GT_C64] = COMPARE_C64,   [GT_C128] = COMPARE_C128};
    return types[dtype];
}

gt_status device_check_prepare(device_check *self, const arena *operands, const gt_verdict *passed,
                               gt_error *error) {
    const inputs *in = operands->originals;
    const int round = operands->round;
    size_t bytes = 0, free_bytes = 0;
    if (!in->op->expected || operands->home != GT_DEVICE || self->is_ready[round]) return GT_OK;
    for (int i = 0; i < in->count; i++) {
        if (!role_is_written(in->ports[i].role)) continue;
        if (!expected_of(operands, i).values || operands->operands[i].format != GT_DENSE)
            return GT_OK;
        bytes += gt_operand_bytes(&operands->operands[i]);
    }
    GT_TRY(gpu_free_bytes(operands->card, &free_bytes, error));
    if (bytes < SMALLEST_BYTES || (double)bytes > MEMORY_SHARE * (double)free_bytes) return GT_OK;
    for (int i = 0; i < in->count; i++) {
        const void *values = expected_of(operands, i).values;
        void **copy = &self->answers[round][i];
        bytes = gt_operand_bytes(&operands->operands[i]);
        if (values && !*copy) GT_TRY_CUDA(cudaMalloc(copy, bytes), error);
        if (values)
            GT_TRY(memory_copy(GT_DEVICE, operands->card->stream, *copy, values, bytes, error));
    }
    self->passed[round] = *passed;
    self->is_ready[round] = true;
    return GT_OK;
}

gt_status device_check_run(const device_check *self, const arena *operands, gt_verdict *verdict,
                           bool *passes, gt_error *error) {
    const gpu *card = operands->card;
    const int round = operands->round;
    double *on_device = (double *)card->hashes, nearest = -1;
    *passes = self->is_ready[round];
    *verdict = self->passed[round];
    for (int i = 0; i < operands->originals->count && *passes; i++) {
        if (!self->answers[round][i]) continue;
        const gt_operand *got = &operands->operands[i];
        const gt_expected want = expected_of(operands, i);
        double largest = 0;
        GT_TRY(memory_fill(GT_DEVICE, card->stream, on_device, 0, sizeof largest, error));
        GT_TRY_CUDA(compare_launch(type_of(got->dtype), got->data[GT_VALUES],
                                   self->answers[round][i], gt_operand_bytes(got), want.floor,
                                   on_device, card->stream),
                    error);
        GT_TRY(memory_copy(GT_DEVICE, card->stream, &largest, on_device, sizeof largest, error));
        *passes = largest <= want.tolerance;
        const double share = largest == 0 ? 0 : largest / want.tolerance;
        if (share <= nearest) continue;
        nearest = share;
        verdict->error = largest;
        verdict->tolerance = want.tolerance;
    }
    return GT_OK;
}

gt_status device_check_close(device_check *self, gt_error *error) {
    for (int i = 0; i < ROUNDS * GT_MAX_OPERANDS; i++) {
        void **copy = &self->answers[i % ROUNDS][i / ROUNDS];
        if (*copy) GT_TRY_CUDA(cudaFree(*copy), error);
        *copy = NULL;
    }
    return GT_OK;
}
