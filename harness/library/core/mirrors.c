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

static size_t mirrored_bytes(const mirrors *m, gt_role role) {
    size_t bytes = 0;
    for (int i = 0; i < m->count; i++)
        if (m->ports[i].role == role && is_mirrored(m, i)) bytes += gt_operand_bytes(&m->ours[i]);
    return bytes;
}

/* Gives the role's small arrays their mirrors in one parcel, if there are several, or it needs no
 * copy. */
static gt_status pack_small(mirrors *m, gt_role role, bool is_zero_copy, resources *owned,
                            parcel *out, gt_error *error) {
    struct {
        void **mirror;
        size_t offset;
    } packed[GT_MAX_OPERANDS * GT_PARTS];
    size_t count = 0, bytes = 0;
    for (int i = 0; i < m->count; i++) {
        for (int part = 0; part < GT_PARTS && m->ports[i].role == role && is_mirrored(m, i);
             part++) {
            const size_t room = parcel_room(gt_operand_part_bytes(&m->ours[i], part), is_zero_copy);
            if (!room) continue;
            packed[count].mirror = &m->ours[i].data[part];
            packed[count++].offset = bytes;
            bytes += room;
        }
    }
    if (count < 2 && !is_zero_copy) return GT_OK;
    GT_TRY(parcel_create(owned, bytes, is_zero_copy, out, error));
    for (size_t i = 0; i < count; i++) *packed[i].mirror = out->device + packed[i].offset;
    return GT_OK;
}

gt_status mirrors_alloc(mirrors *m, bool is_sliced, bool writes_once, resources *owned,
                        gt_error *error) {
    if (m->home == GT_DEVICE && !is_sliced) {
        const bool is_zero_copy = writes_once && mirrored_bytes(m, GT_OUTPUT) <= LARGEST_ZERO_COPY;
        GT_TRY(pack_small(m, GT_VARYING, false, owned, &m->inputs, error));
        GT_TRY(pack_small(m, GT_OUTPUT, is_zero_copy, owned, &m->outputs, error));
    }
    const gt_memory memory = m->home == GT_DEVICE ? GT_DEVICE_MEMORY : GT_PINNED_MEMORY;
    for (int i = 0; i < m->count; i++) {
        for (int part = 0; part < GT_PARTS && is_mirrored(m, i); part++) {
            const size_t bytes = gt_operand_part_bytes(&m->ours[i], part);
            if (bytes && !m->ours[i].data[part])
                GT_TRY(resources_alloc(owned, memory, bytes, &m->ours[i].data[part], error));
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

/* An array of the parcel `p` only goes to or from that parcel's side on the host. */
static gt_status copy(const mirrors *m, const parcel *p, const gt_operand *to,
                      const gt_operand *from, unsigned roles, gt_stream stream, gt_error *error) {
    for (int i = 0; i < m->count; i++) {
        for (int part = 0; part < GT_PARTS && has_role(m, i, roles) && is_mirrored(m, i); part++) {
            const size_t bytes = gt_operand_part_bytes(&from[i], part);
            const direction way = to[i].home == GT_HOST ? TO_HOST : TO_DEVICE;
            void *target = to[i].data[part], *source = from[i].data[part],
                 *packed = parcel_find(p, m->ours[i].data[part]);
            if (packed)
                memcpy(way == TO_HOST ? target : packed, way == TO_HOST ? packed : source, bytes);
            else if (bytes)
                GT_TRY(staging_copy(m->staging, way, target, source, bytes, stream, error));
        }
    }
    return GT_OK;
}

gt_status mirrors_copy_in(const mirrors *m, const gt_operand *operands, const gt_operand *view,
                          unsigned roles, gt_stream stream, gt_error *error) {
    gt_status status = copy(m, &m->inputs, view, operands, roles, stream, error);
    if (status == GT_OK && roles & 1U << GT_VARYING)
        status = parcel_send(&m->inputs, stream, error);
    /* A variant on the host is not in the stream's order. */
    return m->home == GT_HOST && any_mirrored(m, roles) ? mirrors_wait(m, stream, status, error)
                                                        : status;
}

gt_status mirrors_copy_out(const mirrors *m, const gt_operand *operands, const gt_operand *view,
                           gt_stream stream, gt_error *error) {
    GT_TRY(parcel_fetch(&m->outputs, stream, error));
    return copy(m, &m->outputs, operands, view, WRITTEN, stream, error);
}

gt_status mirrors_wait(const mirrors *m, gt_stream stream, gt_status status, gt_error *error) {
    status = staging_finish(m->staging, status, error);
    const gt_status waited = gt_cuda_status(cudaStreamSynchronize(stream), "on the device",
                                            status == GT_OK ? error : NULL);
    return status == GT_OK ? waited : status;
}
