/* What the variants for a user's loss share. */
#pragma once

#include "variants/fit/fit.h"
#include "variants/fit/own/loss.h"

#define OWN_PARAMS                                                                                 \
    PARAMS({"optimiser", "which leads; Newton's method finishes each", NAMES("newton", "bfgs")})

/* A plan's state starts with this. */
typedef struct own_plan {
    own_loss loss;
    own_fits fits;
} own_plan;

/* Newton's method, until a variant says otherwise. */
own_fits own_fits_of(const gt_case *spec, const gt_operand *operands);

/* Gives how many fits a window of that many columns has, or refuses a count that the loss cannot
 * take. */
gt_status own_fits_across(const own_loss *loss, int64_t columns, int64_t *out, gt_error *error);

/* Declines the built-in loss. */
gt_step own_create;

/* What own_create gave, with a run's operands in it. */
own_fits own_fits_with(const own_fits *created, const gt_operand *operands);
