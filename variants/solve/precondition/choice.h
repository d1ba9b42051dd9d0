/* Every preconditioner on the device, by the name that `precond` gives it. */
#pragma once

#include "variants/solve/precondition/approximate_inverse.h"
#include "variants/solve/precondition/incomplete.h"
#include "variants/solve/precondition/multigrid.h"

#define SYMMETRIC_PRECOND_PARAM PRECOND_PARAM("amg", "spai", "ic0")
#define GENERAL_PRECOND_PARAM PRECOND_PARAM("amg", "spai", "ilu0")

static inline const preconditioner_kind *chosen_preconditioner(const gt_plan *plan) {
    if (param_is(plan, "precond", "amg")) return &multigrid_kind;
    if (param_is(plan, "precond", "spai")) return &approximate_inverse_kind;
    return param_is(plan, "precond", "ic0") || param_is(plan, "precond", "ilu0")
               ? &incomplete_kind
               : plain_preconditioner(plan);
}
