/* The operations on .mat and .npz files. tests/files/check.py judges what they write. */
#include "tests/support/npy.h"
#include "tests/support/shell.h"

#define CHECK "$(cat python) -B $TEST_ROOT/tests/files/check.py "

static const char *const formats[] = {"pages5.mat", "pages7.mat", "pages73.mat", "pages.npz"};

static void copy_files(void) {
    need_matio();
    HOST(0, "cp $TEST_ROOT/tests/files/*.mat $TEST_ROOT/tests/files/*.npz .");
}

/* Runs `words`, in which $f is `file`, for an answer in each format. */
static void answers(const char *check, const char *file, const char *words) {
    HOST(0,
         "f=%s; for out in out.mat out.npz; do gputune run %s -o $out && " CHECK
         "%s $out || exit; done",
         file, words, check);
}

static void refuses(const char *const (*lines)[2], size_t count) {
    for (size_t i = 0; i < count; i++) {
        HOST(2, "gputune run %s -o never.mat", lines[i][0]);
        HAS(complained, lines[i][1]);
    }
    HOST(1, "test -e never.mat");
}

TEST(quadform_runs_from_a_matlab_users_own_file) {
    need_scipy();
    copy_files();
    for (size_t i = 0; i < COUNT(formats); i++)
        answers("maxima", formats[i], "quadform q=$f:Q w=$f:W");
    answers("table", "pages73.mat", "quadform q=$f:Q w=pages.npz:W output=full");
}

TEST(the_batches_take_pages_and_write_them) {
    need_scipy();
    copy_files();
    answers("gemm", "pages7.mat", "gemm a=$f:A b=$f:B");
    answers("inverse", "pages5.mat", "inverse a=$f:A");
    answers("chain", "pages73.mat", "chain a=$f:A b=$f:B x=$f:x y=$f:y");
    answers("chain", "pages.npz", "chain a=$f:A b=pages7.mat:B x=$f:x y=$f:y");
}

TEST(the_exponentials_take_dense_and_sparse_matrices) {
    need_scipy();
    copy_files();
    answers("expm", "sparse7.mat:D", "expm matrix=$f");
    answers("expm", "coo.npz", "expm matrix=$f");
    answers("exponentials", "pages7.mat:A", "expm matrix=$f");
    answers("expmv", "sparse73.mat", "expmv matrix=$f:S v=$f:b");
}

TEST(spmv_takes_sparse_and_dense_matrices) {
    need_scipy();
    copy_files();
    answers("spmv", "sparse73.mat", "spmv matrix=$f:S x=$f:b");
    answers("spmv", "sparse7.mat:D", "spmv matrix=$f x=sparse73.mat:b");
    answers("spmv", "csc.npz", "spmv matrix=$f x=sparse73.mat:b");
}

TEST(solve_takes_every_kind_of_matrix) {
    static const char *const matrices[] = {"sparse7.mat:S", "sparse73.mat:D", "dia.npz"};
    copy_files();
    for (size_t i = 0; i < COUNT(matrices); i++) {
        double x[4];
        HOST(0, "gputune run solve matrix=%s rhs=sparse73.mat:v -o x.npy", matrices[i]);
        read_tail("x.npy", x, sizeof x);
        NEAR(4 * x[0] + x[2], 1, 1e-7);
        NEAR(5 * x[1] + 2 * x[3], 2, 1e-7);
        NEAR(3 * x[0] + 6 * x[2], 3, 1e-7);
        NEAR(7 * x[2] + 8 * x[3], 4, 1e-7);
    }
}

TEST(fit_takes_a_series_from_each_column) {
    need_scipy();
    copy_files();
    HOST(0,
         "$(cat python) -c \"import numpy; numpy.savetxt('R.csv', numpy.load('series.npz')['R'])\""
         " && gputune run fit series=R.csv window=40 step=10 -o fits.csv");
    answers("fit", "series.mat:R", "fit series=$f window=40 step=10");
    answers("fit", "series.npz", "fit series=$f window=40 step=10");
    HOST(0, "n=0; for series in 'R.csv columns=c2' 'series.npz columns=c2' series.mat:row; do "
            "gputune run fit series=$series skip=3 footer=2 -o one.csv && cut -d, -f2- one.csv "
            ">$((n+=1)) || exit; done; "
            "cmp 1 2 && cmp 1 3");
    HAS(printed, "Used 1 of the 2 columns as series, and 55 of the 60 rows");
}

TEST(a_shape_that_does_not_fit_gets_the_one_found_and_the_one_wanted) {
    static const char *const lines[][2] = {
        {"inverse a=awkward7.mat:numpy_order",
         "its shape is (5, 2, 2), and it must be (n, n, pages)"},
        {"inverse a=sparse7.mat:v", "its shape is (1, 4), and it must be (n, n, pages)"},
        {"inverse a=awkward7.mat:doubtful", "(1, 1, 2, 2), so its pages could be 1 x 1 or larger"},
        {"quadform q=pages7.mat:Q w=awkward7.mat:rows",
         "its shape is (5, 16), and it must be (16, 1, pages) or (16, pages)"},
        {"quadform q=pages7.mat:Q w=pages7.mat:Q", "could be a matrix or several vectors"},
        {"quadform q=pages.npz:Q w=pages.npz:y",
         "its shape is (4, 3), and it must be (vectors, 16)"},
        {"gemm a=pages7.mat:A b=pages7.mat:Q", "their shapes are (16, 16, 1, 3) and (3, 3, 4)"},
        {"gemm a=awkward7.mat:grid b=awkward7.mat:other_grid", "laid out as those of"},
        {"expmv matrix=pages7.mat:B",
         "its shape is (3, 3, 1, 4), and it must be a matrix or a vector"},
        {"fit series=series.mat:wide", "its shape is (2, 60), and it must be (rows, columns)"},
        {"fit series=series.npz columns=c3", "its columns are named c1 to c2"},
        {"fit series=series.npz columns=c1,c2,c1", "names c1 twice"},
        {"fit series=series.npz returns=log", "is no price"},
        {"fit series=series.npz header=1", "only for CSV files"},
    };
    copy_files();
    refuses(lines, COUNT(lines));
}

TEST(messages_about_a_mat_file_count_from_1) {
    double inverses[3];
    copy_files();
    HOST(2, "gputune run inverse a=awkward7.mat:with_nan -o x.npy");
    HAS(complained, "awkward7.mat:with_nan: element (2, 1, 1, 3) is NaN");
    HOST(0, "gputune run inverse a=awkward7.mat:singular -o x.mat");
    HAS(printed, "as NaN: page 2\n");
    HOST(0, "gputune run inverse a=awkward7.mat:scalars -o x.npy");
    read_tail("x.npy", inverses, sizeof inverses);
    assert_memory_equal(inverses, ((double[]){0.5, 0.25, 0.125}), sizeof inverses);
}

TEST(two_arrays_of_one_file_are_two_cases) {
    copy_files();
    HOST(0, "mkdir -p folder && cp sparse7.mat folder/renamed.mat && gputune sweep inverse "
            "a=sparse7.mat:S,sparse7.mat:D --db two.db");
    write_file("folder/again.ini", "[again]\nop = inverse\na = renamed.mat:D\n");
    HOST(0, "gputune sweep folder/again.ini --db two.db");
    SELECTS("2", "two.db", "SELECT count(DISTINCT case_key) FROM results WHERE winner");
}

TEST(an_answer_never_replaces_the_file_that_it_came_from) {
    copy_files();
    HOST(2, "gputune run inverse a=pages7.mat:A -o ./pages7.mat");
    HAS(complained, "would replace a file that this command reads");
    HOST(0, "cmp pages7.mat $TEST_ROOT/tests/files/pages7.mat");
}

TEST(a_limit_on_a_files_size_leaves_the_old_answer) {
    need_matio();
    HOST(0, "gputune run gemm n=64 batch=4 -o c.mat && cp c.mat before");
    HOST(2, "ulimit -f 40; gputune run gemm n=64 batch=4 -o c.mat");
    HAS(complained, "File too large");
    HOST(0, "cmp c.mat before");
}

TEST(matio_and_hdf5_print_nothing) {
    need_matio();
    HOST(2, "head -c 3000 $TEST_ROOT/tests/files/pages73.mat >cut.mat && gputune run inverse "
            "a=cut.mat:A -o x.npy");
    assert_string_equal(printed, "");
    assert_ptr_equal(strchr(complained, '\n'), complained + strlen(complained) - 1);
}

#define LACKING "LD_LIBRARY_PATH=lacking:$LD_LIBRARY_PATH lacking/gputune"

TEST(only_mat_files_need_matio) {
    copy_files();
    HOST(1, "ldd $TEST_BUILD/gputune | grep -E 'matio|hdf5'");
    /* The loader gives up on a name when the first file that has it is no library. Some linkers
     * have it look beside the program before it looks on the path. */
    HOST(0, "mkdir -p lacking && cp $TEST_BUILD/gputune $TEST_BUILD/lib/lib*.so.* lacking && "
            "for n in 11 12 13 14; do echo >lacking/libmatio.so.$n; done");
    HOST(0, LACKING " run inverse a=pages.npz:A -o x.npz");
    HOST(2, LACKING " run inverse a=pages7.mat:A -o x.npz");
    HAS(complained, "apt install libmatio-dev");
    HOST(2, LACKING " run inverse a=pages.npz:A -o x.mat");
    HAS(complained, "apt install libmatio-dev");
}

static void write_config(void) {
#ifndef __FLT16_MAX__
    print_message("needs a compiler with _Float16:\n");
    skip();
#endif
    copy_files();
    write_file("apply.c", "void apply(long batch, long n, const double *a, const double *x, double "
                          "*y, _Float16 *copy) {\n"
                          "    for (long i = 0; i < batch * n; i++) y[i] = 0;\n"
                          "    for (long i = 0; i < batch * n * n; i++) {\n"
                          "        y[i / n] += a[i] * x[i / n / n * n + i % n];\n"
                          "        copy[i] = a[i];\n"
                          "    }\n"
                          "}\n");
    write_file("apply.ini", "[operation apply]\naxis.batch = 2\naxis.n = 2\n"
                            "input.a = f64[batch, n, n]\ninput.x = f64[batch, n]\n"
                            "output.products = f64[batch, n]\noutput.copy = f16[batch, n, n]\n"
                            "reference = plain\n[variant plain]\nsource = apply.c\n"
                            "call = apply(batch, n, a, x, products, copy)\n");
}

TEST(a_configs_operation_reads_pages_and_writes_every_output) {
    need_scipy();
    write_config();
    answers("apply", "pages.npz", "apply a=$f:B x=$f:y --plugin apply.ini");
    /* The matrices give the axes, which show that each page of y is a row of x. */
    answers("apply", "pages73.mat", "apply a=$f:B x=$f:y_pages --plugin apply.ini");
    HOST(0, "sed -i 's/^reference.*/&\\nexpect.products = out.mat:products/' apply.ini && gputune "
            "run apply "
            "a=pages7.mat:B x=pages.npz:y --plugin apply.ini -o again.npz");
    HOST(1, "sed -i 's/out.mat:products/pages.npz:y/' apply.ini && gputune run apply "
            "a=pages7.mat:B x=pages.npz:y --plugin apply.ini -o again.npz");
    HOST(2, "gputune run apply --plugin apply.ini -o out.npy");
    HAS(complained, "must end in one of: .npz, .mat");
}

TEST(a_configs_operation_refuses_a_shape_that_is_wrong_or_in_doubt) {
    static const char *const lines[][2] = {
        {"apply --plugin apply.ini a=pages7.mat:B x=pages7.mat:y",
         "pages7.mat:y: its shape is (3, 4), where x = f64[batch, n] (apply.ini:5) makes it f64[4, "
         "3], which in a .mat file is (4, 3)"},
        {"apply --plugin apply.ini a=awkward7.mat:numpy_order", "its shape is (5, 2, 2)"},
        {"apply --plugin apply.ini x=pages7.mat:y_pages",
         "(3, 1, 4), which could be read two ways"},
        {"apply --plugin apply.ini x=awkward7.mat:square_pages batch=3 n=3",
         "could be read two ways"},
    };
    write_config();
    refuses(lines, COUNT(lines));
    HOST(0, "gputune run apply --plugin apply.ini x=pages7.mat:y_pages n=3 -o out.npz");
    HAS(printed, "batch=4 n=3");
    HOST(0, "gputune run apply --plugin apply.ini a=awkward7.mat:grid -o out.npz");
    HAS(printed, "batch=6 n=2");
    HOST(0, "gputune run apply --plugin apply.ini a=sparse7.mat:S x=sparse7.mat:b -o out.npz");
    HAS(printed, "batch=1 n=4");
}

RUN_TESTS(CASE(a_limit_on_a_files_size_leaves_the_old_answer),
          CASE(quadform_runs_from_a_matlab_users_own_file),
          CASE(the_batches_take_pages_and_write_them),
          CASE(the_exponentials_take_dense_and_sparse_matrices),
          CASE(spmv_takes_sparse_and_dense_matrices), CASE(solve_takes_every_kind_of_matrix),
          CASE(fit_takes_a_series_from_each_column),
          CASE(a_shape_that_does_not_fit_gets_the_one_found_and_the_one_wanted),
          CASE(messages_about_a_mat_file_count_from_1), CASE(two_arrays_of_one_file_are_two_cases),
          CASE(an_answer_never_replaces_the_file_that_it_came_from),
          CASE(matio_and_hdf5_print_nothing), CASE(only_mat_files_need_matio),
          CASE(a_configs_operation_reads_pages_and_writes_every_output),
          CASE(a_configs_operation_refuses_a_shape_that_is_wrong_or_in_doubt))
