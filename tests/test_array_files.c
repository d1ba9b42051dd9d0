/* The readers of .mat and .npz files, on those that tests/files/generate.py wrote. */
#include "tests/support/shell.h"

/* The text lasts until the next call. */
static const char *fixture(const char *file, const char *name) {
    static char source[4096];
    if (strstr(file, ".mat")) need_matio();
    snprintf(source, sizeof source, "%s/tests/files/%s%s%s", getenv("TEST_ROOT"), file,
             name ? ":" : "", name ? name : "");
    return source;
}

static gt_array_info read_all(const char *source, gt_pages pages, int count, gt_dtype dtype,
                              void *out) {
    gt_array_file *file = NULL;
    OK(gt_array_file_open(source, &file, &why));
    const gt_array_info info = *gt_array_file_info(file);
    REFUSED(gt_array_file_read(file, pages, 1, count, dtype, out, &why), GT_INVALID, "not so many");
    OK(gt_array_file_read(file, pages, 0, count, dtype, out, &why));
    gt_array_file_close(file);
    return info;
}

/* The status of opening a source and loading its data. */
static gt_status load(const char *source) {
    gt_array_file *file = NULL;
    GT_TRY(gt_array_file_open(source, &file, &why));
    const gt_status status = gt_array_file_read(file, GT_MATRIX_PAGES, 0, 0, GT_C128, NULL, &why);
    gt_array_file_close(file);
    return status;
}

static void counts_from_zero(const char *source, gt_dtype dtype) {
    double values[6];
    const gt_array_info info = read_all(source, GT_MATRIX_PAGES, 6, GT_F64, values);
    assert_int_equal(info.dtype, dtype);
    assert_string_equal(info.shape_text, "(2, 3)");
    assert_memory_equal(values, ((double[]){0, 1, 2, 3, 4, 5}), sizeof values);
}

TEST(every_class_reads_row_by_row) {
    static const char *const files[] = {"classes7.mat", "classes73.mat", "classes.npz"};
    static const char *const classes[][2] = {
        {"float64", "f64"}, {"float32", "f32"}, {"int8", "i8"},   {"uint8", "u8"},
        {"int16", "i16"},   {"uint16", "u16"},  {"int32", "i32"}, {"uint32", "u32"},
        {"int64", "i64"},   {"uint64", "u64"}};
    for (size_t f = 0; f < COUNT(files); f++) {
        double values[12];
        int64_t large = 0;
        for (size_t i = 0; i < COUNT(classes); i++)
            counts_from_zero(fixture(files[f], classes[i][0]), gt_dtype_named(classes[i][1]));
        read_all(fixture(files[f], "logical"), GT_MATRIX_PAGES, 6, GT_F64, values);
        for (int i = 0; i < 6; i++) NEAR(values[i], i % 2, 0);
        read_all(fixture(files[f], "complex"), GT_MATRIX_PAGES, 6, GT_C128, values);
        for (int i = 0; i < 12; i++) NEAR(values[i], i % 2 ? 1 - i : i / 2., 0);
        read_all(fixture(files[f], "large"), GT_MATRIX_PAGES, 1, GT_I64, &large);
        assert_int_equal(large, (INT64_C(1) << 62) + 1);
    }
    counts_from_zero(fixture("classes.npz", "fortran"), GT_I64);
    counts_from_zero(fixture("classes.npz", "big_endian"), GT_F64);
}

TEST(pages_keep_matlabs_order) {
    /* grid(i, j, k, l) is 12 i + 6 j + 3 k + l, counting from 0, and k changes first. */
    double values[24];
    read_all(fixture("awkward7.mat", "grid"), GT_MATRIX_PAGES, 24, GT_F64, values);
    assert_memory_equal(values, ((double[]){0, 6, 12, 18, 3, 9, 15, 21, 1}), 9 * sizeof *values);
    read_all(fixture("classes73.mat", "int8"), GT_VECTOR_PAGES, 6, GT_F64, values);
    assert_memory_equal(values, ((double[]){0, 3, 1, 4, 2, 5}), 6 * sizeof *values);
}

static gt_operand read_sparse(const char *source) {
    gt_array_file *file = NULL;
    gt_operand csr;
    OK(gt_array_file_open(source, &file, &why));
    OK(gt_array_file_read_sparse(file, &csr, &why));
    gt_array_file_close(file);
    return csr;
}

TEST(every_sparse_format_gives_the_same_sorted_rows) {
    static const struct {
        const char *file, *name;
        enum { REAL, COMPLEX, LOGICAL } kind;
    } sources[] = {
        {"csr.npz", NULL, REAL},        {"csc.npz", NULL, REAL},     {"coo.npz", NULL, REAL},
        {"bsr.npz", NULL, REAL},        {"dia.npz", NULL, REAL},     {"unsorted.npz", NULL, REAL},
        {"complex.npz", NULL, COMPLEX}, {"sparse7.mat", "S", REAL},  {"sparse7.mat", "C", COMPLEX},
        {"sparse7.mat", "L", LOGICAL},  {"sparse73.mat", "S", REAL}, {"sparse73.mat", "C", COMPLEX},
        {"boolean.npz", NULL, LOGICAL}};
    static const int32_t starts[] = {0, 2, 4, 6, 8}, columns[] = {0, 2, 1, 3, 0, 2, 2, 3};
    static const double entries[] = {4, 1, 5, 2, 3, 6, 7, 8};
    for (size_t s = 0; s < COUNT(sources); s++) {
        const char *source = fixture(sources[s].file, sources[s].name);
        const bool is_complex = sources[s].kind == COMPLEX;
        gt_operand csr = read_sparse(source);
        const double *values = csr.data[GT_VALUES];
        double dense[16][2], sum = 0;
        read_all(source, GT_MATRIX_PAGES, 16, GT_C128, dense);
        assert_int_equal(csr.dtype, is_complex ? GT_C128 : GT_F64);
        assert_memory_equal(csr.data[GT_ROW_STARTS], starts, sizeof starts);
        assert_memory_equal(csr.data[GT_COLUMNS], columns, sizeof columns);
        for (int64_t i = 0; i < 8; i++) {
            const double entry = sources[s].kind == LOGICAL ? 1 : entries[i];
            const double *element = dense[i / 2 * 4 + columns[i]];
            NEAR(values[is_complex ? 2 * i : i], entry, 0);
            if (is_complex) NEAR(values[2 * i + 1], -2 * entry, 0);
            assert_true(element[0] == entry && element[1] == (is_complex ? -2 * entry : 0));
            sum -= entry;
        }
        for (int i = 0; i < 16; i++) sum += fabs(dense[i][0]);
        NEAR(sum, 0, 0);
        gt_matrix_market_free(&csr);
    }
}

TEST(a_sparse_matrix_may_have_no_entries) {
    for (int i = 0; i < 2; i++) {
        gt_operand csr = read_sparse(fixture(i ? "sparse73.mat" : "sparse7.mat", "Z"));
        assert_true(csr.shape[0] == 4 && csr.shape[1] == 4 && csr.nonzeros == 0);
        gt_matrix_market_free(&csr);
    }
}

TEST(a_missing_or_wrong_name_lists_the_arrays) {
    REFUSED(
        load(fixture("pages7.mat", NULL)), GT_INVALID,
        "name one of its 7 arrays, as in pages7.mat:Q. It holds Q (16, 16, 1, 3), W (16, 1, 5), A");
    REFUSED(load(fixture("pages73.mat", "q")), GT_INVALID, "Q (16, 16, 1, 3), W (16, 1, 5)");
    REFUSED(load(fixture("pages.npz", NULL)), GT_INVALID, "Q (3, 16, 16), W (5, 16)");
    REFUSED(load(fixture("sparse7.mat", "A")), GT_INVALID,
            "no array of that name. It holds S (4, 4; sparse)");
    REFUSED(load(fixture("csr.npz", "A")), GT_INVALID, "leave out ':A'");
    OK(load(fixture("zeros.mat", NULL)));
    OK(load(fixture("zeros.npz", NULL)));
}

TEST(what_is_no_array_of_numbers_is_refused_as_what_it_is) {
    for (int i = 0; i < 2; i++) {
        const char *file = i ? "awkward73.mat" : "awkward7.mat";
        REFUSED(load(fixture(file, "record")), GT_INVALID, "record is a struct");
        REFUSED(load(fixture(file, "cells")), GT_INVALID, "cells is a cell array");
        REFUSED(load(fixture(file, "text")), GT_INVALID, "text is text");
        REFUSED(load(fixture(file, "empty")), GT_INVALID, "the array is empty");
    }
    REFUSED(load(fixture("awkward73.mat", "h5py_complex")), GT_INVALID, "named real and imag");
    REFUSED(load(fixture("awkward.npz", "pickled")), GT_INVALID, "pickled Python objects");
    REFUSED(load(fixture("awkward.npz", "text")), GT_INVALID, "its elements are 'U5'");
    REFUSED(load(fixture("awkward.npz", "empty")), GT_INVALID, "empty: its shape is (0, 3)");
    REFUSED(load(fixture("outside.npz", NULL)), GT_INVALID, "entry (3, 4) is outside its 4 x 4");
    REFUSED(load(fixture("version4.mat", NULL)), GT_INVALID, "save it with -v7");
    REFUSED(load(write_file("a.mat", "# Created by Octave\n")), GT_INVALID,
            "a.mat: not a .mat file");
    REFUSED(load(write_file("a.npz", "1, 2, 3\n")), GT_INVALID, "a.npz: not a .npz file");
    REFUSED(load("none.mat:Q"), GT_INVALID, "none.mat:Q: cannot open it: No such file");
}

TEST(a_truncated_or_altered_file_is_refused) {
    static const char *const files[] = {"pages5.mat", "pages7.mat", "pages73.mat", "pages.npz"};
    for (size_t i = 0; i < COUNT(files); i++) {
        char source[32];
        snprintf(source, sizeof source, "%s:y", files[i]);
        HOST(0, "head -c -9 %s >%s", fixture(files[i], NULL), files[i]);
        REFUSED(load(source), GT_INVALID, "truncated");
    }
    /* Only the checksums show these: the last byte of one, and a byte of uncompressed data. */
    HOST(0, "(head -c -1 %s; printf x) >altered.mat", fixture("pages7.mat", NULL));
    REFUSED(load("altered.mat:y_pages"), GT_INVALID, "damaged");
    HOST(0, "cat %s >altered.npz && printf x | dd of=altered.npz bs=1 seek=400 conv=notrunc",
         fixture("series.npz", NULL));
    REFUSED(load("altered.npz"), GT_INVALID, "damaged");
}

TEST(a_file_that_is_or_inflates_past_the_limit_is_refused) {
    REFUSED(load(fixture("awkward73.mat", "huge")), GT_INVALID,
            "inflates to 204800000000 bytes, and the limit for .mat and .npz files is 4294967296");
    REFUSED(load(fixture("awkward73.mat", "huge_sparse")), GT_INVALID, "inflates to 16000000040");
    HOST(2, "truncate -s 5G huge.npz && timeout 5 gputune run solve matrix=huge.npz -o x.npy");
    HAS(complained, "huge.npz: the file has 5368709120 bytes");
    HOST(2, "GPUTUNE_FILE_LIMIT=1e5 gputune run inverse a=%s -o x.npy", fixture("zeros.mat", NULL));
    HAS(complained, "the file inflates to 320");
    HOST(2, "GPUTUNE_FILE_LIMIT=1e5 gputune run inverse a=%s -o x.npy", fixture("zeros.npz", NULL));
    HAS(complained, "the file inflates to 320");
    HOST(2, "GPUTUNE_FILE_LIMIT=1G gputune run inverse a=%s -o x.npy", fixture("zeros.npz", NULL));
    HAS(complained, "must be a number of bytes");
}

TEST(a_path_may_have_colons_and_capitals) {
    HOST(0, "mkdir -p old.mat:1 && cp %s old.mat:1/12:30.MAT", fixture("classes7.mat", NULL));
    HOST(0, "cp %s old.mat:1/12:30.NPZ", fixture("classes.npz", NULL));
    counts_from_zero("old.mat:1/12:30.MAT:int8", GT_I8);
    counts_from_zero("old.mat:1/12:30.NPZ:int8", GT_I8);
    assert_false(gt_is_array_file(write_file("old.mat:1/A.mtx", "")));
}

TEST(a_file_that_changes_before_it_is_loaded_is_refused) {
    gt_array_file *file = NULL;
    double value = 0;
    HOST(0, "cp %s changing.npz", fixture("zeros.npz", NULL));
    OK(gt_array_file_open("changing.npz", &file, &why));
    HOST(0, "cp %s changing.npz", fixture("series.npz", NULL));
    REFUSED(gt_array_file_read(file, GT_MATRIX_PAGES, 0, 1, GT_F64, &value, &why), GT_INVALID,
            "the file changed");
    gt_array_file_close(file);
}

TEST(a_full_disk_is_reported) {
    static double zeros[10000];
    const gt_named_array array = {
        .name = "a", .array = gt_dense(GT_F64, GT_HOST, 1, &(int64_t){COUNT(zeros)}, zeros)};
    need_matio();
    for (int i = 0; i < 2; i++) {
        FILE *full = fopen("/dev/full", "we");
        REQUIRE(full, "cannot open /dev/full");
        REFUSED(gt_array_file_write(&array, 1, i ? ".mat" : ".npz", full, &why), GT_FAILED,
                "No space left");
        fclose(full);
    }
}

RUN_TESTS(CASE(every_class_reads_row_by_row), CASE(pages_keep_matlabs_order),
          CASE(every_sparse_format_gives_the_same_sorted_rows),
          CASE(a_sparse_matrix_may_have_no_entries), CASE(a_missing_or_wrong_name_lists_the_arrays),
          CASE(what_is_no_array_of_numbers_is_refused_as_what_it_is),
          CASE(a_truncated_or_altered_file_is_refused),
          CASE(a_file_that_is_or_inflates_past_the_limit_is_refused),
          CASE(a_path_may_have_colons_and_capitals),
          CASE(a_file_that_changes_before_it_is_loaded_is_refused), CASE(a_full_disk_is_reported))
