/* Factorisations that do the same work, such as those that differ only in how the factors are
 * stored, are kin. None can stop half way, so a race times one, and the others go by its time. */
#pragma once

#include "variants/solve/precondition/preconditioner.h"

/* The least time that a general sparse LU of a symmetric matrix takes. */
#define KIN_OF_SUPERLU "superlu"

/* GT_HOPELESS if a `prepare` of the kin with this name has outlasted the plan's patience. */
gt_status kin_must_not_have_lost(const preconditioner *m, const char *name, gt_error *error);

void kin_note_time(const preconditioner *m, const char *name, double seconds);
