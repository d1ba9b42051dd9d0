/* The optima and standard errors of losses in files, against SciPy's. */
#include "tests/support/shell.h"

#define EXAMPLES "$TEST_ROOT/docs/examples/losses"

ON_BOTH(the_examples_meet_scipys_optimum_and_errors) {
    static const char *const names[] = {"garch", "student_t", "gjr", "huber", "nelson_siegel"};
    need_scipy();
    for (size_t i = 0; i < COUNT(names); i++) {
        EITHER(0, "$(cat python) -B $TEST_ROOT/tests/losses/against_scipy.py " EXAMPLES " %s",
               names[i]);
        HAS(printed, !on_gpu ? "own-openmp" : i < 4 ? "own-warp" : "own-thread");
    }
}

ON_BOTH(kinks_edges_and_flat_losses_get_their_optimum_or_a_flag) {
    need_scipy();
    EITHER(0, "$(cat python) -B $TEST_ROOT/tests/losses/awkward.py " EXAMPLES);
    HAS(printed, on_gpu ? "own-warp" : "own-openmp");
}

RUN_TESTS(BOTH(kinks_edges_and_flat_losses_get_their_optimum_or_a_flag),
          BOTH(the_examples_meet_scipys_optimum_and_errors))
