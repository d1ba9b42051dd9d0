/* Descriptors of the arrays an operation reads and writes. The caller owns the memory. */
#ifndef GPUTUNE_OPERAND_H
#define GPUTUNE_OPERAND_H

#include <gputune/dtype.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum gt_home { GT_HOST = 0, GT_DEVICE = 1 } gt_home;
typedef enum gt_format { GT_DENSE = 0, GT_CSR = 1 } gt_format;

/* The arrays behind an operand. A dense one has only values. */
typedef enum gt_part { GT_VALUES = 0, GT_ROW_STARTS = 1, GT_COLUMNS = 2 } gt_part;

enum { GT_MAX_RANK = 4, GT_MAX_OPERANDS = 64, GT_PARTS = 3 };

/* CSR indices are int32_t from zero; within a row, columns ascend and do not repeat. */
typedef struct gt_operand {
    gt_format format;
    gt_dtype dtype;
    gt_home home;
    int rank;
    int64_t shape[GT_MAX_RANK];
    int64_t strides[GT_MAX_RANK]; /* dense only, in elements */
    int64_t nonzeros;             /* CSR only */
    void *data[GT_PARTS];         /* indexed by gt_part */
    void *context;       /* the operation's, in what `validate` and `reports_failure` are given */
    int64_t reserved[3]; /* zero */
} gt_operand;

/* A packed row-major array. */
gt_operand gt_dense(gt_dtype dtype, gt_home home, int rank, const int64_t *shape, void *values);

gt_operand gt_csr(gt_dtype dtype, gt_home home, int64_t rows, int64_t columns, int64_t nonzeros,
                  void *values, int32_t *row_starts, int32_t *column_indices);

/* The bytes in one part, or in all of them, when packed. SIZE_MAX if that overflows. */
size_t gt_operand_part_bytes(const gt_operand *operand, gt_part part);
size_t gt_operand_bytes(const gt_operand *operand);

/* True for CSR, and for a dense array that is row-major with no gaps. */
bool gt_operand_is_packed(const gt_operand *operand);

/* True when the two agree in everything but their home and their pointers. */
bool gt_operand_same_layout(const gt_operand *a, const gt_operand *b);

#ifdef __cplusplus
}
#endif
#endif
