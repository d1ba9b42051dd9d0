#include "harness/library/core/mirrors.h"

#include "harness/library/core/pointers.h"

#include <cuda_runtime_api.h>
#include <string.h>

bool any_mirrored(const mirrors *m, unsigned roles) {
    for (int i = 0; i < m->count; i++)
        if (has_role(m, i, roles) && is_mirrored(m, i)) return true;
    return false;
}

static size_t largest_mirror(const mirrors *m, unsigned roles) {
    size_t largest = 0;
    for (int i = 0; i < m->count; i++) {
        for (int part = 0; part < GT_PARTS && has_role(m, i, roles) && is_mirrored(m, i); part++) {
            const size_t bytes = gt_operand_part_bytes(&m->ours[i], part);
            if (bytes > largest) largest = bytes;
        }
    }
    return largest;
}

gt_status mirrors_alloc(mirrors *m, resources *owned, gt_error *error) {
    const gt_memory memory = m->home == GT_DEVICE ? GT_DEVICE_MEMORY : GT_PINNED_MEMORY;
    for (int i = 0; i < m->count; i++) {
        for (int part = 0; part < GT_PARTS && is_mirrored(m, i); part++) {
            const size_t bytes = gt_operand_part_bytes(&m->ours[i], part);
            if (bytes) GT_TRY(resources_alloc(owned, memory, bytes, &m->ours[i].data[part], error));
        }
    }
    if (m->home == GT_HOST) return GT_OK;
    const size_t largest[] = {[TO_DEVICE] = largest_mirror(m, FIXED | READ_EACH_RUN),
                              [TO_HOST] = largest_mirror(m, WRITTEN)};
    return staging_create(owned, largest, &m->staging, error);
}

gt_status mirrors_view(const mirrors *m, const gt_operand *operands, unsigned roles,
                       gt_operand *view, gt_error *error) {
    for (int i = 0; i < m->count; i++) {
        view[i] = m->ours[i];
        if (!has_role(m, i, roles)) {
            memset(view[i].data, 0, sizeof view[i].data);
            continue;
        }
        if (operands[i].home != m->theirs[i].home ||
            !gt_operand_same_layout(&operands[i], &m->theirs[i]))
            return GT_FAIL(
                error, GT_INVALID,
                "operand %s differs in layout or home from the one the plan was made for",
                m->ports[i].name);
        GT_TRY(check_pointers(&operands[i], m->ports[i].name, error));
        if (!is_mirrored(m, i)) memcpy(view[i].data, operands[i].data, sizeof view[i].data);
    }
    return GT_OK;
}

static gt_status copy(const mirrors *m, const gt_operand *to, const gt_operand *from,
                      unsigned roles, gt_stream stream, gt_error *error) {
    for (int i = 0; i < m->count; i++) {
        for (int part = 0; part < GT_PARTS && has_role(m, i, roles) && is_mirrored(m, i); part++) {
            const size_t bytes = gt_operand_part_bytes(&from[i], part);
            if (bytes)
                GT_TRY(staging_copy(m->staging, to[i].home == GT_HOST ? TO_HOST : TO_DEVICE,
                                    to[i].data[part], from[i].data[part], bytes, stream, error));
        }
    }
    return GT_OK;
}

gt_status mirrors_copy_in(const mirrors *m, const gt_operand *operands, const gt_operand *view,
                          unsigned roles, gt_stream stream, gt_error *error) {
    const gt_status status = copy(m, view, operands, roles, stream, error);
    /* A variant on the host is not in the stream's order. */
    return m->home == GT_HOST && any_mirrored(m, roles) ? mirrors_wait(m, stream, status, error)
                                                        : status;
}

gt_status mirrors_copy_out(const mirrors *m, const gt_operand *operands, const gt_operand *view,
                           gt_stream stream, gt_error *error) {
    return copy(m, operands, view, WRITTEN, stream, error);
}

gt_status mirrors_wait(const mirrors *m, gt_stream stream, gt_status status, gt_error *error) {
    status = staging_finish(m->staging, status, error);
    const gt_status waited = gt_cuda_status(cudaStreamSynchronize(stream), "on the device",
                                            status == GT_OK ? error : NULL);
    return status == GT_OK ? waited : status;
}
