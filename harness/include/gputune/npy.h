/* NumPy .npy files. */
#ifndef GPUTUNE_NPY_H
#define GPUTUNE_NPY_H

#include <gputune/operand.h>
#include <gputune/status.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Writes a packed array on the host, in C order. */
gt_status gt_npy_write(const gt_operand *dense, FILE *file, gt_error *error);

#ifdef __cplusplus
}
#endif
#endif
