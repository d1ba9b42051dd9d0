#include "harness/library/core/pipeline.h"

#include <cuda_runtime_api.h>

enum {
    MOST_SLICES = 16,
    FEWEST_MEMBERS = 256,   /* in a slice, so that it has work for every multiprocessor */
    FEWEST_BYTES = 8 << 20, /* copied for a slice, so that its launches and waits are as nothing */
    GRANULE = 64            /* members; a slice then starts as well aligned as kernels care for */
};

static int64_t smaller(int64_t a, int64_t b) { return a < b ? a : b; }

static int64_t divide_up(int64_t a, int64_t b) { return (a + b - 1) / b; }

/* The first dimension that all but the fixed operands share, or 0 if there is none. */
static int64_t batch_members(const mirrors *m) {
    int64_t members = -1;
    for (int i = 0; i < m->count; i++) {
        const gt_operand *operand = &m->ours[i];
        if (has_role(m, i, FIXED)) continue;
        if (operand->format != GT_DENSE || operand->rank < 1) return 0;
        if (members >= 0 && operand->shape[0] != members) return 0;
        members = operand->shape[0];
    }
    return members < 0 ? 0 : members;
}

gt_status pipeline_create(const mirrors *m, resources *owned, pipeline *out, gt_error *error) {
    size_t bytes = 0;
    for (int i = 0; i < m->count; i++)
        if (!has_role(m, i, FIXED) && is_mirrored(m, i)) bytes += gt_operand_bytes(&m->ours[i]);
    const int64_t members = batch_members(m),
                  wanted = smaller(smaller(members / FEWEST_MEMBERS, MOST_SLICES),
                                   (int64_t)(bytes / FEWEST_BYTES));
    if (m->home == GT_HOST || wanted < 2) return GT_OK;
    out->members = members;
    out->slice_members = GRANULE * divide_up(members, wanted * GRANULE);
    out->slices = divide_up(members, out->slice_members);
    GT_TRY(resources_stream(owned, &out->uploads, error));
    GT_TRY(resources_stream(owned, &out->downloads, error));
    return resources_event(owned, &out->handover, error);
}

/* One slice of the caller's operands, and of the variant's view of them. */
typedef struct slice {
    gt_operand operands[GT_MAX_OPERANDS], view[GT_MAX_OPERANDS];
} slice;

static void narrow(gt_operand *operand, int64_t first, int64_t count) {
    const size_t member_bytes = gt_operand_bytes(operand) / (size_t)operand->shape[0];
    if (member_bytes)
        operand->data[GT_VALUES] = (char *)operand->data[GT_VALUES] + (size_t)first * member_bytes;
    operand->shape[0] = count;
}

static void select_slice(const pipeline *p, const mirrors *m, const gt_operand *operands,
                         const gt_operand *view, int64_t index, slice *out) {
    const int64_t first = index * p->slice_members,
                  count = smaller(p->slice_members, p->members - first);
    for (int i = 0; i < m->count; i++) {
        out->operands[i] = operands[i];
        out->view[i] = view[i];
        if (has_role(m, i, FIXED)) continue;
        narrow(&out->operands[i], first, count);
        narrow(&out->view[i], first, count);
    }
}

/* Has later work on `next` wait for what is now queued on `first`. The wait takes the event as it
 * is at the call, so one event serves throughout. */
static gt_status hand_over(const pipeline *p, gt_stream first, gt_stream next, gt_error *error) {
    GT_TRY_CUDA(cudaEventRecord(p->handover, first), error);
    GT_TRY_CUDA(cudaStreamWaitEvent(next, p->handover, 0), error);
    return GT_OK;
}

/* Copying out can make this thread wait, so it keeps a slice behind: the device then has the next
 * slice's work in hand. */
static gt_status queue_slices(const pipeline *p, const mirrors *m, const gt_operand *operands,
                              const gt_operand *view, gt_plan *plan, gt_step *step,
                              gt_error *error) {
    gt_stream work = gt_plan_stream(plan);
    slice s;
    GT_TRY(hand_over(p, work, p->uploads, error));
    for (int64_t i = 0; i <= p->slices; i++) {
        if (i < p->slices) {
            select_slice(p, m, operands, view, i, &s);
            GT_TRY(mirrors_copy_in(m, s.operands, s.view, READ_EACH_RUN, p->uploads, error));
            GT_TRY(hand_over(p, p->uploads, work, error));
            GT_TRY(step(plan, s.view, error));
        }
        if (i > 0) {
            select_slice(p, m, operands, view, i - 1, &s);
            GT_TRY(mirrors_copy_out(m, s.operands, s.view, p->downloads, error));
        }
        GT_TRY(hand_over(p, work, p->downloads, error));
    }
    return GT_OK;
}

gt_status pipeline_run(const pipeline *p, const mirrors *m, const gt_operand *operands,
                       const gt_operand *view, gt_plan *plan, gt_step *step, gt_error *error) {
    gt_status status = queue_slices(p, m, operands, view, plan, step, error);
    status = mirrors_wait(m, p->downloads, status, error);
    if (status == GT_OK) return GT_OK; /* that stream has waited for the other two */
    return mirrors_wait(m, gt_plan_stream(plan), mirrors_wait(m, p->uploads, status, error), error);
}
