/* quadform: Re(w^H Q w) for every vector and every matrix, or the largest for each vector. */
#pragma once

#include "kernels/quadratic/forms.h"
#include "variants/common/device.h"

enum { QUADFORM_Q, QUADFORM_W, QUADFORM_VALUES, QUADFORM_INDEX };

static inline gt_dtype real_dtype(gt_dtype dtype) {
    return gt_dtype_is_single(dtype) ? GT_F32 : GT_F64;
}

static inline forms forms_of(const gt_operand *operands) {
    const gt_operand *q = &operands[QUADFORM_Q], *w = &operands[QUADFORM_W],
                     *values = &operands[QUADFORM_VALUES];
    return (forms){.type = kernel_type_of(q->dtype),
                   .d = (int)q->shape[1],
                   .vectors = w->shape[0],
                   .matrices = q->shape[0],
                   .wants_table = values->rank == 2,
                   .q = q->data[GT_VALUES],
                   .w = w->data[GT_VALUES],
                   .values = values->data[GT_VALUES],
                   .index = operands[QUADFORM_INDEX].data[GT_VALUES]};
}
