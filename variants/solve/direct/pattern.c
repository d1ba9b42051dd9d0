#include "variants/solve/direct/pattern.h"

#include "variants/common/device.h"

#include <string.h>

static size_t bytes_of(const gt_operand *a) {
    return gt_operand_part_bytes(a, GT_ROW_STARTS) + gt_operand_part_bytes(a, GT_COLUMNS);
}

gt_status pattern_create(const preconditioner *m, kept_pattern *out, gt_error *error) {
    if (!gt_case_is(gt_plan_case(m->plan), "pattern", "same")) return GT_OK;
    GT_TRY(host_alloc(m->plan, bytes_of(&m->a), &out->last, error));
    return host_alloc(m->plan, bytes_of(&m->a), &out->next, error);
}

static gt_status read_part(const preconditioner *m, gt_part part, int32_t *to, gt_error *error) {
    const size_t bytes = gt_operand_part_bytes(&m->a, part);
    if (m->a.home == GT_DEVICE) return device_read(m->plan, to, m->a.data[part], bytes, error);
    if (bytes) memcpy(to, m->a.data[part], bytes);
    return GT_OK;
}

gt_status pattern_compare(const preconditioner *m, kept_pattern *kept, gt_error *error) {
    int32_t *now = kept->next;
    if (now) GT_TRY(read_part(m, GT_ROW_STARTS, now, error));
    if (now) GT_TRY(read_part(m, GT_COLUMNS, now + m->a.shape[0] + 1, error));
    kept->is_analysed = kept->is_analysed && now && memcmp(now, kept->last, bytes_of(&m->a)) == 0;
    kept->next = kept->last;
    kept->last = now;
    return GT_OK;
}
