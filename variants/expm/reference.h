/* exp(A) in long double on the host, for the checks of expm and expmv. No variant shares this code.
 */
#ifndef VARIANTS_EXPM_REFERENCE_H
#define VARIANTS_EXPM_REFERENCE_H

#include <gputune/op.h>

enum { MOST_PROBES = 16 };

/* Up to this size the whole exponential is cheap. */
enum { WHOLE_UP_TO = 256 };

/* The largest sum of magnitudes in a row of a CSR matrix. */
long double reference_norm(const gt_operand *a);

/* All of exp(A), row-major, for A in CSR. */
gt_status reference_whole(const gt_operand *a, long double *out, gt_error *error);

/* x = exp(A) x, for A in CSR and x row-major with up to MOST_PROBES columns. GT_INVALID if that
 * would take too long. An overflow leaves infinities. */
gt_status reference_action(const gt_operand *a, int columns, long double *x, gt_error *error);

#endif
