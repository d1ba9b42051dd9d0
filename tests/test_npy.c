/* The .npy reader, and batches that come from files. */
#include "tests/support/npy.h"
#include "tests/support/shell.h"

#define DICTIONARY(type, order, shape)                                                             \
    "{'descr': '" type "', 'fortran_order': " order ", 'shape': (" shape "), }"

static void reads_as_count_from_zero(const char *path, gt_dtype natural, int count) {
    gt_npy *file = NULL;
    double values[12];
    OK(gt_npy_open(path, &file, &why));
    assert_int_equal(gt_npy_layout(file)->dtype, natural);
    OK(gt_npy_read(file, 0, count, GT_F64, values, &why));
    for (int i = 0; i < count; i++) NEAR(values[i], i, 0);
    REFUSED(gt_npy_read(file, 1, count, GT_F64, values, &why), GT_INVALID, "not so many");
    gt_npy_close(file);
}

TEST(fortran_order_reads_as_c_order) {
    const float stored[] = {0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11};
    reads_as_count_from_zero(
        write_raw_npy("f.npy", DICTIONARY("<f4", "True", "2, 3, 2"), stored, sizeof stored), GT_F32,
        12);
}

TEST(byte_order_integers_and_spelling_do_not_matter) {
    reads_as_count_from_zero(write_raw_npy("a.npy", DICTIONARY(">f4", "False", "3,"),
                                           "\0\0\0\0\x3F\x80\0\0\x40\0\0\0", 12),
                             GT_F32, 3);
    reads_as_count_from_zero(
        write_raw_npy("a.npy", DICTIONARY(">i2", "False", "3L,"), "\0\0\0\1\0\2", 6), GT_F64, 3);
    reads_as_count_from_zero(
        write_raw_npy("a.npy", "{\"shape\":( 3 ),\"fortran_order\":False,\"descr\":\"|u1\"}",
                      "\0\1\2", 3),
        GT_F64, 3);

    gt_npy *file = NULL;
    float value[2];
    OK(gt_npy_open(write_raw_npy("a.npy", DICTIONARY("<i4", "False", "1,"), &(int32_t){-7}, 4),
                   &file, &why));
    OK(gt_npy_read(file, 0, 1, GT_C64, value, &why));
    assert_memory_equal(value, ((float[]){-7, 0}), sizeof value);
    gt_npy_close(file);
}

TEST(a_bad_file_is_refused_with_its_cause) {
    static const char *const headers[][2] = {
        {DICTIONARY("<f8", "False", "3,"),
         "truncated: it holds 16 bytes of data, and its header promises 24"},
        {DICTIONARY("<f8", "False", "99999999999999999999, 99999999999"), "truncated"},
        {DICTIONARY("<f8", "False", "1,"), "something follows the array"},
        {DICTIONARY("<f8", "False", "-2,"), "not a list of sizes"},
        {DICTIONARY("<f8", "False", "1, 1, 1, 1, 2"), "more than 4 dimensions"},
        {DICTIONARY("<f16", "False", "1,"), "its elements are 'f16'"},
        {DICTIONARY("|O", "False", "2,"), "its elements are 'O'"},
        {DICTIONARY("<f8", "Maybe", "2,"), "no 'fortran_order'"},
        {"{'descr': [('a', '<f8')], 'fortran_order': False, 'shape': (2,), }", "it holds records"},
        {"{'descr': '<f8', 'fortran_order': False, 'shape': (2", "not a list of sizes"},
    };
    gt_npy *file = NULL;
    for (size_t i = 0; i < COUNT(headers); i++)
        REFUSED(
            gt_npy_open(write_raw_npy("a.npy", headers[i][0], (double[]){1, 2}, 16), &file, &why),
            GT_INVALID, headers[i][1]);
    REFUSED(
        gt_npy_open(write_raw_npy("a.npy", DICTIONARY("<f8", "False", "0, 2"), "", 0), &file, &why),
        GT_INVALID, "the array is empty");
    REFUSED(gt_npy_open(write_file("a.npy", "PK\3\4 and so on"), &file, &why), GT_INVALID,
            "a.npy: it is a .npz archive");
    REFUSED(gt_npy_open(write_file("a.npy", "1, 2, 3, 4, 5, 6"), &file, &why), GT_INVALID,
            "not a NumPy");
    REFUSED(gt_npy_open(write_file("a.npy", "\x93NUMPY\1\1\x7F\x7F{'descr'"), &file, &why),
            GT_INVALID, "ends inside its header");
    REFUSED(gt_npy_open(write_file("a.npy", ""), &file, &why), GT_INVALID, "empty");
}

TEST(run_multiplies_files_and_writes_what_numpy_would) {
    const float by_columns[] = {1, 3, 2, 4};
    write_raw_npy("a.npy", DICTIONARY("<f4", "True", "1, 2, 2"), by_columns, sizeof by_columns);
    WRITE_DOUBLES("b.npy", "2, 2", 5, 6, 7, 8);
    HOST(0, "gputune run gemm a=a.npy b=b.npy -o c.npy && wc -c <c.npy && head -c 192 c.npy | tail "
            "-c +11");
    HAS(printed, "224\n{'descr': '<f8', 'fortran_order': False, 'shape': (1, 2, 2, ), }");
    double c[4];
    read_tail("c.npy", c, sizeof c);
    assert_memory_equal(c, ((double[]){19, 22, 43, 50}), sizeof c);
}

TEST(run_gives_the_chain_of_complex_files) {
    /* P = A B = diag(2i, 4), x = (2, 8), y = (i, 1): z = (-i)(-i) + 2 = 1. */
    write_raw_npy("a.npy", DICTIONARY("<c8", "False", "1, 2, 2"), (float[]){0, 0, 0, 1, 1, 0, 0, 0},
                  32);
    WRITE_DOUBLES("b.npy", "1, 2, 2", 0, 4, 2, 0);
    WRITE_DOUBLES("x.npy", "1, 2, 1", 2, 8);
    write_raw_npy("y.npy", DICTIONARY("<c16", "False", "1, 2"), (double[]){0, 1, 1, 0}, 32);
    HOST(0, "gputune run chain a=a.npy b=b.npy x=x.npy y=y.npy -o z.npy");
    double z[2];
    read_tail("z.npy", z, sizeof z);
    NEAR(z[0], 1, 1e-15);
    NEAR(z[1], 0, 1e-15);
}

TEST(run_names_singular_members_and_writes_them_as_nan) {
    WRITE_DOUBLES("a.npy", "3, 2, 2", 2, 0, 0, 4, 1, 2, 2, 4, 1, 0, 0, 1);
    HOST(0, "gputune run inverse a=a.npy -o inv.npy");
    HAS(printed, "as NaN: member 1\n");
    double x[12];
    read_tail("inv.npy", x, sizeof x);
    assert_true(x[0] == 0.5 && x[3] == 0.25 && isnan(x[4]) && isnan(x[7]) && x[8] == 1 &&
                x[9] == 0);
}

TEST(a_sweep_takes_its_sizes_from_the_files) {
    WRITE_DOUBLES("a.npy", "3, 2, 2", 2, 0, 0, 4, 1, 2, 2, 4, 1, 0, 0, 1);
    HOST(0, "gputune sweep inverse a=a.npy dtype=f64,c64 --db files.db && gputune table --db "
            "files.db --format csv");
    HAS(printed, ",2,3,f64,general,a.npy,");
    HAS(printed, ",2,3,c64,general,a.npy,");
    SELECTS("1.0 1.0", "files.db",
            "SELECT value FROM metrics JOIN results USING (outcome_id) WHERE winner AND name = "
            "'flagged'");
}

TEST(files_that_make_no_batch_exit_2_with_the_cause) {
    WRITE_DOUBLES("square.npy", "1, 2, 2", 1, 2, 3, 4);
    WRITE_DOUBLES("two.npy", "2, 1, 1", 1, 2);
    WRITE_DOUBLES("oblong.npy", "1, 1, 2", 1, 2);
    WRITE_DOUBLES("nan.npy", "1, 2, 2", 1, 2, NAN, 4);
    WRITE_DOUBLES("huge.npy", "1, 1, 1", 1e300);
    write_raw_npy("complex.npy", DICTIONARY("<c8", "False", "1, 1, 1"), (float[]){1, 1}, 8);
    static const char *const lines[][2] = {
        {"gemm a=square.npy", "b= is missing"},
        {"chain x=two.npy", "a= is missing"},
        {"gemm a=square.npy b=two.npy",
         "two.npy has batch=2 and n=1, but square.npy has batch=1 and n=2"},
        {"inverse a=oblong.npy", "its shape is (1, 1, 2)"},
        {"inverse a=square.npy n=3", "square.npy has n=2, not 3"},
        {"inverse a=nan.npy", "nan.npy: element [0, 1, 0] is NaN"},
        {"inverse a=huge.npy dtype=f32", "too large for f32"},
        {"inverse a=complex.npy dtype=f32", "cannot be read as f32"},
        {"inverse a=square.npy structure=hpd", "member 0 is not Hermitian"},
    };
    for (size_t i = 0; i < COUNT(lines); i++) {
        HOST(2, "gputune run %s -o never.npy", lines[i][0]);
        HAS(complained, lines[i][1]);
    }
}

RUN_TESTS(CASE(fortran_order_reads_as_c_order),
          CASE(byte_order_integers_and_spelling_do_not_matter),
          CASE(a_bad_file_is_refused_with_its_cause),
          CASE(run_multiplies_files_and_writes_what_numpy_would),
          CASE(run_gives_the_chain_of_complex_files),
          CASE(run_names_singular_members_and_writes_them_as_nan),
          CASE(a_sweep_takes_its_sizes_from_the_files),
          CASE(files_that_make_no_batch_exit_2_with_the_cause))
