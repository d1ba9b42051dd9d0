/* Matrix Market files. */
#ifndef GPUTUNE_MATRIX_MARKET_H
#define GPUTUNE_MATRIX_MARKET_H

#include <gputune/operand.h>
#include <gputune/status.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Reads any format, field and symmetry, plain or gzipped, as CSR on the host in GT_F64 or GT_C128.
 * A vector is one column. A stored triangle is mirrored and duplicates are summed. A coordinate
 * file keeps its explicit zeros; an array file keeps none. NaN and infinity are refused. */
gt_status gt_matrix_market_read(const char *path, gt_operand *out, gt_error *error);
void gt_matrix_market_free(gt_operand *matrix);

/* Whether the file's banner says array, which is how dense matrices are stored. */
gt_status gt_matrix_market_is_array(const char *path, bool *out, gt_error *error);

/* Writes a packed vector or matrix on the host as an array, with every digit it needs. */
gt_status gt_matrix_market_write(const gt_operand *dense, FILE *file, gt_error *error);

#ifdef __cplusplus
}
#endif
#endif
