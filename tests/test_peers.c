/* The comparison with other libraries, on small cases and against SciPy alone. */
#include "tests/support/shell.h"

#define PEERS "$TEST_ROOT/tests/benchmarks/peers/"
#define PYTHON "GPUTUNE_LIBRARY=$TEST_BUILD/lib/libgputune.so $(cat python) -B "

static void need_peers(void) {
#ifdef __SANITIZE_ADDRESS__
    print_message("needs a library without the sanitizer:\n");
    skip();
#endif
    need_scipy();
}

TEST(scipy_agrees_on_every_operation_until_our_answers_are_spoiled) {
    need_peers();
    HOST(0, PYTHON PEERS "main.py $TEST_BUILD " PEERS "small.ini p.json --peers scipy --keep kept");
    HAS(printed, "| case | gputune | SciPy | against the best |");
    HAS(printed, "\n| fit | ");
    HAS(printed, "18 answers agree with gputune's");

    /* One element of each answer, by a hundredth. */
    HOST(0, "$(cat python) -c 'import glob, numpy\nfor path in glob.glob(\"kept/*/answer.npy\"):\n"
            "    x = numpy.load(path); x.flat[0] *= 1.01; numpy.save(path, x)' && " PYTHON PEERS
            "worker.py scipy kept | grep -c 'differs from gputune by'");
    assert_string_equal(printed, "18\n");
}

TEST(a_section_that_the_peers_cannot_take_is_refused_by_name) {
    need_peers();
    write_file("many.ini", "[many]\nop = gemm\nn = 2, 4\nbatch = 1\n");
    HOST(2, PYTHON PEERS "main.py $TEST_BUILD many.ini many.json");
    HAS(complained, "[many]: each size needs one value");
}

RUN_TESTS(CASE(scipy_agrees_on_every_operation_until_our_answers_are_spoiled),
          CASE(a_section_that_the_peers_cannot_take_is_refused_by_name))
