#include "variants/common/backend/backend.h"

#include <math.h>
#include <string.h>

gt_status backend_create(gt_plan *plan, const backend_ops *ops, const gt_operand *a, backend *out,
                         gt_error *error) {
    *out = (backend){.ops = ops,
                     .plan = plan,
                     .a = *a,
                     .n = a->shape[0],
                     .single = gt_dtype_is_single(a->dtype)};
    GT_TRY(host_alloc(plan, ops->state_size, &out->state, error));
    return ops->create(out, error);
}

gt_status backend_prepare(backend *s, const gt_operand *a, gt_error *error) {
    s->a = *a;
    return s->ops->prepare ? s->ops->prepare(s, error) : GT_OK;
}

gt_status backend_alloc(const backend *s, int count, void **out, gt_error *error) {
    return gt_plan_alloc(s->plan, memory_beside(&s->a),
                         (size_t)count * (size_t)s->n * gt_dtype_size(s->a.dtype), out, error);
}

/* Classical Gram-Schmidt, which is two matrix products. It is repeated if much has cancelled. */
gt_status backend_orthonormalise(backend *s, void *basis, int count, double *h, gt_error *error) {
    void *w = backend_vector(s, basis, count);
    memset(h, 0, (size_t)count * sizeof *h);
    for (int pass = 0; pass < 2; pass++) {
        double parts[LARGEST_BASIS], removed = 0;
        GT_TRY(s->ops->project(s, basis, count, w, parts, error));
        GT_TRY(s->ops->expand(s, -1, basis, count, parts, w, error));
        GT_TRY(s->ops->norm(s, w, &h[count], error));
        for (int i = 0; i < count; i++) {
            h[i] += parts[i];
            removed = hypot(removed, parts[i]);
        }
        if (!(h[count] <= 0.25 * removed))
            return s->ops->combine(s, 0, NULL, 1 / h[count], w, error);
    }
    h[count] = 0;
    return GT_OK;
}
