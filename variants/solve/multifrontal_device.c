/* Our sparse direct solver, for a matrix that is solved many times. Its diagonal blocks are
 * inverted ahead, so both substitutions are dense products, and they run as one kernel. */
#include "variants/solve/engine/blocked.h"
#include "variants/solve/multifrontal/solver.h"

const gt_variant solve_multifrontal_device = {
    BUILT_IN_VARIANT,
    .name = "multifrontal-device",
    .description = "our sparse LU or Cholesky: factors on the CPU, and substitutes in one kernel",
    .kind = GT_CUSTOM,
    .params =
        PARAMS(FORM_PARAM, MULTIFRONTAL_ORDERING_PARAM,
               {"factors", "how they are stored; f32 takes more refinement", NAMES("f64", "f32")}),
    .run = blocked_run,
    BLOCKED_SOLVER(.kind = multifrontal_forms),
};
