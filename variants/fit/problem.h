/* What fit keeps for a case, as gt_problem.state. */
#pragma once

#include "variants/fit/own/loss.h"
#include "variants/fit/series.h"

typedef struct fit_problem {
    series table;
    own_loss loss; /* zeroed for the built-in one */
} fit_problem;
