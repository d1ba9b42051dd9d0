/* The engine's layers, and the build that leaves operations out. */
#include "tests/support/shell.h"

#include <unistd.h>

TEST(lint_refuses_an_include_against_the_layers) {
    static const char *const against[][2] = {{"harness/worker", "harness/race/race.h"},
                                             {"harness/store", "harness/worker/protocol.h"},
                                             {"harness/store", "harness/library/dispatch/order.h"},
                                             {"harness/library/core", "variants/common/batch.h"},
                                             {"harness/race", "../store/store.h"},
                                             {"variants/gemm", "harness/library/core/text.h"},
                                             {"kernels", "gputune/op.h"},
                                             {"reports", "harness/race/race.h"}};
    for (size_t i = 0; i < COUNT(against); i++) {
        HOST(1,
             "mkdir -p %s && printf '#include \"%s/own.h\"\\n#include \"%s\"\\n' >%s/a.c && awk -f "
             "$TEST_ROOT/harness/make/layers.awk %s/a.c",
             against[i][0], against[i][0], against[i][1], against[i][0], against[i][0]);
        HAS(printed, "a.c:2: ");
        LACKS(printed, "a.c:1: ");
    }
}

/* It builds in a copy of the tree. */
TEST(the_engine_alone_sweeps_a_plugin_and_reports_stored_results) {
    if (access("/usr/share/javascript/chart.js", F_OK) != 0) {
        print_message("needs the build's packages:\n");
        skip();
    }
    HOST(0,
         "mkdir tree && cd $TEST_ROOT && cp -R Makefile configs harness variants kernels reports "
         "docs "
         "$OLDPWD/tree && mkdir $OLDPWD/tree/results && cp results/h*.json $OLDPWD/tree/results");
    HOST(0, "cd tree && env -u MAKEFLAGS -u SANITIZE -u BUILD -u PREBUILT make -s OPS=none "
            "CFLAGS=-O0 && ldd "
            "build/gputune build/lib/libgputune.so >links && grep -q nvrtc links && ! grep -E "
            "'openblas|lapack|superlu|cusolver|cusparse' links");
    HOST(0,
         "gputune sweep gemm n=4 batch=2 --db all.db >/dev/null && PATH=$PWD/tree/build:$PATH && "
         "gputune new blend && make -s -C blend && gputune sweep blend/blend.ini --plugin "
         "blend/blend.so --db all.db && "
         "gputune table --db all.db -o all.json && gputune table --db all.db -o all.h && gputune "
         "report --db all.db -o all.html && ! gputune list gemm");
    SELECTS("blend|3 gemm|1", "all.db",
            "SELECT op, count(*) FROM results WHERE winner GROUP BY op");
    HAS(read_file("all.json"), "gemm n=4 batch=2");
    HAS(read_file("all.h"), "openblas");
    HAS(read_file("all.html"), "gemm n=4 batch=2");
}

RUN_TESTS(CASE(lint_refuses_an_include_against_the_layers),
          CASE(the_engine_alone_sweeps_a_plugin_and_reports_stored_results))
