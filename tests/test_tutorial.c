/* docs/tutorial.md, followed as its reader would, with an installed copy. */
#include "tests/support/install.h"

ON_BOTH(the_tutorial_works_as_written) {
    install_once();
    EITHER(0,
           INSTALLED "cc() { command " CC "\"$@\"; }; mkdir %s && cd %s && awk -f "
                     "$TEST_ROOT/tests/tutorial.awk $TEST_ROOT/docs/tutorial.md >steps && set -e "
                     "&& . ./steps && grep -q row_sum report.html",
           HOME, HOME);
    HAS(printed, " gives 10\n");
    LACKS(printed, "the gate closed, with status 2");
    if (on_gpu) HAS(printed, "\n  wrong ");

    const char *before = on_gpu ? "device/before.db" : "host/before.db";
    SELECTS("5", before, "SELECT count(*) FROM results WHERE winner");
    SELECTS(
        on_gpu ? "5" : "0", before,
        "SELECT count(DISTINCT case_id) FROM results WHERE variant = 'lanes' AND status = 'ok'");
    SELECTS("", before,
            "SELECT params FROM results WHERE status = 'ok' AND params LIKE '%%=64:%%'");
}

RUN_TESTS(BOTH(the_tutorial_works_as_written))
