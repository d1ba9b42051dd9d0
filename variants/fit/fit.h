/* fit: minimises the loss of kernels/fit/loss.h for each column of a table in each moving window.
 */
#pragma once

#include "kernels/fit/fits.h"
#include "variants/common/variant.h"

enum { FIT_SERIES, FIT_FITS, FIT_INFO };

#define OPTIMISER_PARAMS                                                                           \
    {"optimiser", "Newton's method uses the exact Hessian",                                        \
     NAMES("newton", "bfgs", "nelder-mead")},                                                      \
    {                                                                                              \
        "gradient", "where BFGS gets it; Nelder-Mead has none",                                    \
            NAMES("analytic", "differences", "none")                                               \
    }

/* With no market, and no optimiser chosen. */
fits fits_of(const gt_case *spec, const gt_operand *operands);

bool fit_allows(const gt_candidate *candidate);

/* Declines an optimiser that needs derivatives which the loss lacks, and makes room for any market.
 * The plan's state starts with a fits. */
gt_step fit_create;

/* What fit_create gave, with a run's operands in it. */
fits fits_with(const fits *created, const gt_operand *operands);
