/* The optimisers, on the example loss in place of GARCH. */
#include "docs/examples/own_loss.h"

#include "kernels/fit/search.h"
#include "tests/support/test.h"

/* With the data at 7 - 3 and 7 + 3, the spread s has 9 / s^2 = 1. */
TEST(the_optimisers_take_another_loss) {
    double data[40], numbers[FIT_NUMBERS];
    for (size_t t = 0; t < COUNT(data); t++) data[t] = t % 2 ? 4 : 10;
    int32_t integers[FIT_INTEGERS];
    for (optimiser method = BFGS_BY_DIFFERENCES; method <= NELDER_MEAD; method++) {
        window w = window_open((Alone){0}, data, NULL, COUNT(data));
        /* Away from the start, which would otherwise be the answer. */
        w.centre = w.mean = 8, w.deviation = 2, w.scale = 0.5;
        search_through((Alone){0}, method, &w, numbers, integers);
        assert_int_equal(integers[FIT_STATUS], FIT_OK);
        NEAR(numbers[CENTRE], 7, 1e-3);
        NEAR(numbers[SPREAD], 3, 1e-3);
        NEAR(numbers[LOSS_PARAMETERS], 40 * log(0.375 / 3 / pow(1.25, 2.5)), 1e-6);
    }
}

RUN_TESTS(CASE(the_optimisers_take_another_loss))
