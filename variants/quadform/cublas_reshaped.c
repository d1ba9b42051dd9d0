/* The matrices stacked into one tall one, so that every Q w comes from a single large product. A
 * pass then multiplies those by conj(w) and sums. */
#include "variants/quadform/library.h"

static gt_status step(const library *l, const forms *f, table_rows rows, gt_error *error) {
    const cublas_type *type = cublas_type_of(l->dtype);
    const int tall = (int)f->matrices * f->d;
    const void *w = vectors_in(l, l->right_w, f, rows);
    TRY_CUBLAS(cublasGemmEx(l->blas, CUBLAS_OP_T, CUBLAS_OP_N, tall, (int)rows.count, f->d,
                            type->one, f->q, type->data, f->d, w, type->data, f->d, type->zero,
                            l->images, type->data, tall, type->compute, CUBLAS_GEMM_DEFAULT),
               error);
    GT_TRY_CUDA(close_forms_launch(*f, l->left_w, l->images, rows, gt_plan_stream(l->plan)), error);
    return GT_OK;
}

const gt_variant quadform_cublas_reshaped = {
    BUILT_IN_VARIANT,
    .name = "cublas-reshaped",
    .description = "one reshaped GEMM, then a multiply and sum",
    .kind = GT_VENDOR,
    LIBRARY_STEPS(.step = step),
};
