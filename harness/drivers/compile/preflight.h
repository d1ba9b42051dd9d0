/* Finds the mistakes in a config's variants before anything is measured. */
#pragma once

#include "harness/definitions/cases/cases.h"
#include "harness/library/core/environment.h"

typedef struct preflight {
    const gt_registry *registry;
    const environment *machine;
    const settings *settings; /* the command line's, which choose among the variants */
    bool is_dry_run;          /* so it also compiles what cannot run here, and says what it did */
} preflight;

/* Evaluates the expressions, compiles one candidate of each variant, and checks its arguments. An
 * error that all the candidates share is printed in full. Any mistake gives GT_INVALID. */
gt_status preflight_run(const preflight *rules, const cases *list, gt_error *error);

/* GT_INVALID if a file that the operation's variants come from has been written since it was
 * loaded. A worker may then have compiled other code than their revisions say. */
gt_status refuse_edits(const gt_registry *registry, const gt_op *op, gt_error *error);
