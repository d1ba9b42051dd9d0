#include <gputune/operand.h>

gt_operand gt_dense(gt_dtype dtype, gt_home home, int rank, const int64_t *shape, void *values) {
    gt_operand operand = {
        .format = GT_DENSE, .dtype = dtype, .home = home, .rank = rank, .data = {values}};
    uint64_t stride = 1;
    for (int i = rank <= GT_MAX_RANK ? rank - 1 : -1; i >= 0; i--) {
        operand.shape[i] = shape[i];
        operand.strides[i] = (int64_t)stride;
        stride *= (uint64_t)shape[i];
    }
    return operand;
}

gt_operand gt_csr(gt_dtype dtype, gt_home home, int64_t rows, int64_t columns, int64_t nonzeros,
                  void *values, int32_t *row_starts, int32_t *column_indices) {
    return (gt_operand){.format = GT_CSR,
                        .dtype = dtype,
                        .home = home,
                        .rank = 2,
                        .shape = {rows, columns},
                        .nonzeros = nonzeros,
                        .data = {values, row_starts, column_indices}};
}

static size_t times(size_t bytes, int64_t count) {
    size_t product = 0;
    return count < 0 || __builtin_mul_overflow(bytes, (size_t)count, &product) ? SIZE_MAX : product;
}

size_t gt_operand_part_bytes(const gt_operand *operand, gt_part part) {
    size_t bytes = part == GT_VALUES ? gt_dtype_size(operand->dtype) : sizeof(int32_t);
    if (operand->format == GT_CSR)
        return times(bytes, part == GT_ROW_STARTS ? operand->shape[0] + 1 : operand->nonzeros);
    if (part != GT_VALUES) return 0;
    for (int i = 0; i < operand->rank; i++) bytes = times(bytes, operand->shape[i]);
    return bytes;
}

size_t gt_operand_bytes(const gt_operand *operand) {
    size_t total = 0;
    for (int part = 0; part < GT_PARTS; part++)
        if (__builtin_add_overflow(total, gt_operand_part_bytes(operand, part), &total))
            return SIZE_MAX;
    return total;
}

bool gt_operand_is_packed(const gt_operand *operand) {
    if (operand->format == GT_CSR) return true;
    const gt_operand packed =
        gt_dense(operand->dtype, operand->home, operand->rank, operand->shape, NULL);
    return gt_operand_same_layout(operand, &packed);
}

bool gt_operand_same_layout(const gt_operand *a, const gt_operand *b) {
    if (a->format != b->format || a->dtype != b->dtype || a->rank != b->rank ||
        a->nonzeros != b->nonzeros)
        return false;
    for (int i = 0; i < a->rank && i < GT_MAX_RANK; i++) {
        /* The stride of a dimension of length one is never used. */
        if (a->shape[i] != b->shape[i] || (a->shape[i] > 1 && a->strides[i] != b->strides[i]))
            return false;
    }
    return true;
}
