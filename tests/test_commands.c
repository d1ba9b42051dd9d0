/* Help, usage errors, progress, and `gputune run`. */
#include "tests/support/shell.h"

#define BANNER "%%MatrixMarket matrix "

TEST(every_command_has_help_with_an_example) {
    static const char *const commands[] = {"",        "list",  "sweep", "table",   "report",
                                           "run",     "audit", "new",   "profile", "bench",
                                           "compare", "merge", "tune"};
    for (size_t i = 0; i < COUNT(commands); i++) {
        HOST(0, "gputune %s --help", commands[i]);
        HAS(printed, "example:\n  gputune ");
    }
}

TEST(list_shows_axes_variants_and_parameters) {
    HOST(0, "gputune list && gputune list gemm");
    HAS(printed, "bicgstab-cusparse");
    HAS(printed, "1 to 256 (default: 32)");
    HAS(printed, "tile=80:threads=320");
}

TEST(bad_usage_exits_2_and_creates_nothing) {
    static const char *const lines[][2] = {
        {"swep", "did you mean 'sweep'"},
        {"list gem", "did you mean 'gemm'"},
        {"sweep", "needs a config file or an operation"},
        {"sweep gemm --frsh", "did you mean '--fresh'"},
        {"sweep gemm --db", "--db needs a value"},
        {"sweep gemm 80", "'80' is not AXIS=VALUES"},
        {"sweep gemm n=4 n=8", "n is given twice"},
        {"sweep gemm --variants cg-cpu", "unknown variant 'cg-cpu'"},
        {"sweep gemm --budget 0", "above zero"},
        {"sweep gemm --device 1", "there is no GPU"},
        {"sweep absent.ini", "absent.ini: cannot open it"},
        {"sweep blur.cu", "blur.cu is a source file"},
        {"sweep blur.ini n=8", "OPERATION n=8 --plugin blur.ini"},
        {"sweep blur n=8", "as --plugin FILE does, or choose from: gemm"},
        {"new blur.c", "only from a .cu file"},
        {"new blur.cxx", "only from a .cu file"},
        {"table", "run a sweep first"},
        {"table --format yaml", "choose from: text, csv, json, header"},
        {"report", "needs -o"},
        {"run solve", "needs an operation and -o"},
        {"run solve n=4,8 -o x.mtx", "one value for n"},
        {"run solve -o x.txt", "must end in one of: .mtx, .npy"},
    };
    for (size_t i = 0; i < COUNT(lines); i++) {
        HOST(2, "mkdir -p empty && cd empty && gputune %s", lines[i][0]);
        HAS(complained, lines[i][1]);
        assert_string_equal(printed, "");
    }
    HOST(0, "rmdir empty");
}

TEST(a_matrix_that_solve_cannot_use_exits_2_with_the_cause) {
    write_file("b3.mtx", BANNER "array real general\n3 1\n1\n2\n3\n");
    static const char *const files[][3] = {
        {BANNER "coordinate real general\n2 3 1\n1 1 1\n", "", "2 x 3, not square"},
        {BANNER "coordinate real general\n1 1 1\n1 1 NaN\n", "", "a.mtx:3: entry (1, 1) is NaN"},
        {BANNER "coordinate real general\n2 2 2\n1 1 1\n", "", "truncated"},
        {BANNER "coordinate real general\n1 1 1\n1 1 1e60\n", "dtype=f32", "too large for f32"},
        {BANNER "coordinate real general\n1 1 1\n1 1 1e-60\n", "dtype=f32", "too small for f32"},
        {BANNER "coordinate real general\n1 1 1\n1 1 1\n", "rhs=b3.mtx", "needs a vector of 1"},
    };
    for (size_t i = 0; i < COUNT(files); i++) {
        write_file("a.mtx", files[i][0]);
        HOST(2, "gputune sweep solve matrix=a.mtx %s --db never.db", files[i][1]);
        HAS(complained, files[i][2]);
        HOST(2, "gputune run solve matrix=a.mtx %s -o never.mtx", files[i][1]);
    }
    HOST(0, "test ! -e never.db && test ! -e never.mtx");
}

TEST(dry_run_counts_and_measures_nothing) {
    HOST(0, "gputune sweep gemm batch=1..16:x4 --variants 'tiled:tile=16,cublas-loop' --dry-run "
            "--db dry.db && test ! -e dry.db");
    HAS(printed, "3 cases, 9 candidates");
}

TEST(progress_is_a_bar_only_on_a_terminal) {
    HOST(0, "gputune sweep gemm n=1,2 batch=2 --db p.db");
    HAS(complained, "[2/2] gemm n=2 batch=2\n");
    HAS(complained, "The GPU variants are skipped");
    LACKS(complained, "\033");
    HOST(0, "TERM=xterm script -qec 'gputune sweep gemm n=1,2 batch=2 --fresh --db p.db' /dev/null "
            "</dev/null");
    HAS(printed, "[##########..........] 2/2  0:");
    HAS(printed, " left  gemm n=2 batch=2");
}

static void write_unsymmetric_system(void) {
    write_file("a.mtx", BANNER "coordinate real general\n3 3 4\n1 1 2\n1 3 1\n2 2 4\n3 3 1\n");
    write_file("b.mtx", BANNER "array real general\n3 1\n5\n8\n3\n");
}

static void holds_its_answer(const char *path) {
    gt_operand x;
    OK(gt_matrix_market_read(path, &x, &why));
    assert_int_equal(x.nonzeros, 3);
    for (int i = 0; i < 3; i++) NEAR(((double *)x.data[GT_VALUES])[i], i + 1, 1e-7);
    gt_matrix_market_free(&x);
}

TEST(run_goes_on_to_a_variant_that_applies) {
    write_unsymmetric_system();
    HOST(0, "gputune run solve matrix=a.mtx rhs=b.mtx -o x.mtx");
    HAS(complained, "not tridiagonal");
    HAS(printed, "multifrontal-cpu");
    holds_its_answer("x.mtx");
}

TEST(run_goes_on_to_a_variant_that_applies_on_the_gpu) {
    need_gpu();
    write_unsymmetric_system();
    GPU(0, "gputune run solve matrix=a.mtx rhs=b.mtx -o on-gpu.mtx");
    HAS(printed, "multifrontal-device:form=lu");
    holds_its_answer("on-gpu.mtx");
}

TEST(run_goes_on_after_a_crash_a_failure_and_a_wrong_answer) {
    HOST(0, "gputune run --plugin $RIGGED rig -o y.mtx");
    HAS(complained, "bad-segfault crashed");
    HAS(complained, "bad-fails failed");
    HAS(complained, "bad-vandal wrong");
    HAS(printed, "honest passed");
}

TEST(run_with_no_correct_answer_keeps_the_old_file) {
    write_file("a.mtx", BANNER "array real general\n2 2\n1\n1\n1\n1\n");
    write_file("b.mtx", BANNER "array real general\n2 1\n1\n0\n");
    write_file("x.mtx", "precious");
    HOST(1, "gputune run solve matrix=a.mtx rhs=b.mtx -o x.mtx");
    HAS(complained, "no variant gave a correct answer");
    assert_string_equal(read_file("x.mtx"), "precious");
    HOST(2, "gputune run solve matrix=a.mtx rhs=b.mtx -o b.mtx");
    HAS(complained, "would replace a file");
}

RUN_TESTS(CASE(every_command_has_help_with_an_example),
          CASE(list_shows_axes_variants_and_parameters),
          CASE(bad_usage_exits_2_and_creates_nothing),
          CASE(a_matrix_that_solve_cannot_use_exits_2_with_the_cause),
          CASE(dry_run_counts_and_measures_nothing), CASE(progress_is_a_bar_only_on_a_terminal),
          CASE(run_goes_on_to_a_variant_that_applies),
          CASE(run_goes_on_to_a_variant_that_applies_on_the_gpu),
          CASE(run_goes_on_after_a_crash_a_failure_and_a_wrong_answer),
          CASE(run_with_no_correct_answer_keeps_the_old_file))
