#include "variants/quadform/library.h"

/* The workspace that a block may take, where no parameter sets it. */
enum { BLOCK_BYTES = 1 << 30 };

/* How many vectors go through at a time, if each needs `bytes_each` of workspace. */
static int64_t vectors_in_a_block(const forms *f, size_t bytes_each, size_t most_bytes) {
    enum { MOST = 1 << 15 };
    const int64_t fitting = (int64_t)(most_bytes / bytes_each),
                  limit = f->vectors < MOST ? f->vectors : MOST;
    return fitting < 1 ? 1 : fitting < limit ? fitting : limit;
}

gt_status library_create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    library *l = gt_plan_state(plan);
    const forms f = forms_of(operands);
    const library_style style = CONTEXT_OF(library_style, plan);
    const bool has_images = !style.is_packed;
    const int stride = style.step == library_two_products && forms_are_complex(&f) ? 2 : 1;
    *l = (library){.plan = plan, .dtype = operands->dtype, .stride = stride};
    const size_t row_bytes =
                     (size_t)f.matrices * (size_t)stride * gt_dtype_size(real_dtype(l->dtype)),
                 image_bytes =
                     has_images ? (size_t)f.matrices * (size_t)f.d * gt_dtype_size(l->dtype) : 0;
    const size_t most_bytes =
        style.is_packed ? (size_t)param_int(plan, "block") << 20U : BLOCK_BYTES;
    l->block =
        style.takes_one_vector ? 1 : vectors_in_a_block(&f, row_bytes + image_bytes, most_bytes);
    GT_TRY(cublas_open(plan, gt_plan_stream(plan), &l->blas, error));
    if (has_images) {
        const size_t w_bytes = gt_operand_bytes(&operands[QUADFORM_W]);
        GT_TRY(device_alloc(plan, (size_t)l->block * image_bytes, &l->images, error));
        GT_TRY(device_alloc(plan, w_bytes, &l->left_w, error));
        GT_TRY(device_alloc(plan, w_bytes, &l->right_w, error));
    }
    return device_alloc(plan, f.wants_table && stride == 1 ? 0 : (size_t)l->block * row_bytes,
                        &l->table, error);
}

gt_status library_run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const library *l = gt_plan_state(plan);
    const forms f = forms_of(operands);
    const bool is_in_place = f.wants_table && l->stride == 1;
    if (l->images)
        GT_TRY_CUDA(balance_vectors_launch(f, l->left_w, l->right_w, gt_plan_stream(plan)), error);
    for (int64_t first = 0; first < f.vectors; first += l->block) {
        const table_rows rows = {first, f.vectors - first < l->block ? f.vectors - first : l->block,
                                 is_in_place ? member(&operands[QUADFORM_VALUES], first) : l->table,
                                 l->stride, l->undo};
        GT_TRY(CONTEXT_OF(library_style, plan).step(l, &f, rows, error));
        if (!is_in_place || l->undo)
            GT_TRY_CUDA(deliver_rows_launch(f, rows, gt_plan_stream(plan)), error);
    }
    return GT_OK;
}

/* The first is a product for each matrix, with the block's vectors. The second is one for each
 * vector, with its images. cuBLAS sees each Q transposed. */
gt_status library_two_products(const library *l, const forms *f, table_rows rows, gt_error *error) {
    const cublas_type *type = cublas_type_of(l->dtype);
    const cudaDataType data = type->data;
    const int d = f->d, matrices = (int)f->matrices, count = (int)rows.count;
    const void *left = vectors_in(l, l->left_w, f, rows),
               *right = vectors_in(l, l->right_w, f, rows);
    TRY_CUBLAS(cublasGemmStridedBatchedEx(l->blas, CUBLAS_OP_T, CUBLAS_OP_N, d, count, d, type->one,
                                          f->q, data, d, (int64_t)d * d, right, data, d, 0,
                                          type->zero, l->images, data, matrices * d, d, matrices,
                                          type->compute, CUBLAS_GEMM_DEFAULT),
               error);
    TRY_CUBLAS(cublasGemmStridedBatchedEx(
                   l->blas, gt_dtype_is_complex(l->dtype) ? CUBLAS_OP_C : CUBLAS_OP_T, CUBLAS_OP_N,
                   1, matrices, d, type->one, left, data, d, d, l->images, data, d,
                   (int64_t)matrices * d, type->zero, rows.at, data, 1, matrices, count,
                   type->compute, CUBLAS_GEMM_DEFAULT),
               error);
    return GT_OK;
}
