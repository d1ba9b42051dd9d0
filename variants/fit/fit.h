/* fit: minimises a loss in each moving window of a table. The loss is GARCH's, for each column, or
 * else a user's own, which the files of own/ serve. */
#pragma once

#include "kernels/fit/fits.h"
#include "variants/common/variant.h"

enum { FIT_SERIES, FIT_FITS, FIT_INFO };
enum { SHORTEST_GARCH_WINDOW = 10 };

static inline bool has_own_loss(const gt_case *spec) { return gt_case_is_file(spec, "loss"); }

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

/* Refuses windows that the series does not hold, and outputs that are not for `across` fits in each
 * window, of that many numbers. */
gt_status fit_check_shapes(const gt_case *spec, const gt_operand *operands, int64_t across,
                           int numbers, gt_error *error);

/* Declines a user's loss, and makes room for any market. The plan's state starts with a fits. */
gt_step fit_create;

/* What fit_create gave, with a run's operands in it. */
fits fits_with(const fits *created, const gt_operand *operands);
