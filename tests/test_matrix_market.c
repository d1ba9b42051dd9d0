#include "tests/support/shell.h"

#define BANNER "%%MatrixMarket matrix "
#define VECTOR "%%MatrixMarket vector "

/* Compares with a dense matrix given by rows; a complex entry is two numbers. */
static void reads_as(const char *path, int rows, int columns, const double *expected,
                     size_t count) {
    gt_operand m;
    OK(gt_matrix_market_read(path, &m, &why));
    const int reals = m.dtype == GT_C128 ? 2 : 1;
    assert_int_equal(m.shape[0], rows);
    assert_int_equal(m.shape[1], columns);
    assert_int_equal(count, rows * columns * reals);
    double dense[32] = {0};
    const int32_t *starts = m.data[GT_ROW_STARTS], *indices = m.data[GT_COLUMNS];
    for (int row = 0; row < rows; row++) {
        for (int i = starts[row]; i < starts[row + 1]; i++) {
            assert_true(i == starts[row] || indices[i] > indices[i - 1]);
            for (int part = 0; part < reals; part++)
                dense[(row * columns + indices[i]) * reals + part] =
                    ((double *)m.data[GT_VALUES])[i * reals + part];
        }
    }
    for (size_t i = 0; i < count; i++) NEAR(dense[i], expected[i], 0);
    gt_matrix_market_free(&m);
}

#define FILE_READS_AS(path, rows, columns, ...)                                                    \
    reads_as((path), (rows), (columns), (double[]){__VA_ARGS__}, COUNT(((double[]){__VA_ARGS__})))
#define READS_AS(text, ...) FILE_READS_AS(write_file("m.mtx", (text)), __VA_ARGS__)

TEST(a_stored_triangle_is_mirrored) {
    READS_AS(BANNER "coordinate real symmetric\n3 3 4\n1 1 4\n2 1 -1\n2 2 5\n3 3 6\n", 3, 3, 4, -1,
             0, -1, 5, 0, 0, 0, 6);
    READS_AS(BANNER "coordinate real symmetric\n2 2 2\n1 2 3\n2 2 1\n", 2, 2, 0, 3, 3, 1);
}

TEST(a_mirror_keeps_its_sign_or_conjugate) {
    READS_AS(BANNER "coordinate real skew-symmetric\n3 3 2\n2 1 7\n3 2 -2\n", 3, 3, 0, -7, 0, 7, 0,
             2, 0, -2, 0);
    READS_AS(BANNER "coordinate complex hermitian\n2 2 2\n1 1 5 0\n2 1 1 2\n", 2, 2, 5, 0, 1, -2, 1,
             2, 0, 0);
    READS_AS(BANNER "coordinate complex symmetric\n2 2 1\n2 1 1 2\n", 2, 2, 0, 0, 1, 2, 1, 2, 0, 0);
    READS_AS(BANNER "coordinate complex skew-symmetric\n2 2 1\n2 1 1 2\n", 2, 2, 0, 0, -1, -2, 1, 2,
             0, 0);
}

TEST(arrays_are_read_by_columns) {
    READS_AS(BANNER "array real general\n2 3\n1\n2\n3\n4\n5\n6\n", 2, 3, 1, 3, 5, 2, 4, 6);
    READS_AS(BANNER "array integer symmetric\n3 3\n1\n2\n3\n4\n5\n6\n", 3, 3, 1, 2, 3, 2, 4, 5, 3,
             5, 6);
    READS_AS(BANNER "array real skew-symmetric\n3 3\n1\n2\n3\n", 3, 3, 0, -1, -2, 1, 0, -3, 2, 3,
             0);
    READS_AS(BANNER "array complex hermitian\n2 2\n1 0\n2 3\n4 0\n", 2, 2, 1, 0, 2, -3, 2, 3, 4, 0);
}

TEST(patterns_are_ones_and_duplicates_are_summed) {
    READS_AS(BANNER "coordinate pattern general\n2 2 2\n2 2\n1 2\n", 2, 2, 0, 1, 0, 1);
    READS_AS(BANNER "coordinate real general\n2 2 4\n1 2 1.5\n1 1 2\n1 2 0.25\n1 1 -3\n", 2, 2, -1,
             1.75, 0, 0);
}

TEST(unsigned_integers_are_read) {
    READS_AS(BANNER "coordinate unsigned-integer symmetric\n2 2 2\n1 1 4294967296\n2 1 3\n", 2, 2,
             4294967296, 3, 3, 0);
    READS_AS(BANNER "array unsigned-integer general\n2 1\n7\n0\n", 2, 1, 7, 0);
}

TEST(a_vector_is_one_column) {
    READS_AS(VECTOR "array real general\n3\n1.5\n0\n-2\n", 3, 1, 1.5, 0, -2);
    READS_AS(VECTOR "coordinate real general\n3 2\n3 -2\n1 1.5\n", 3, 1, 1.5, 0, -2);
    READS_AS(VECTOR "coordinate pattern\n3 1\n2\n", 3, 1, 0, 1, 0);
    READS_AS(VECTOR "coordinate complex general\n2 1\n2 3 4\n", 2, 1, 0, 0, 3, 4);
    READS_AS(VECTOR "array real general\n2 1\n1.5\n-2\n", 2, 1, 1.5, -2);
    READS_AS(VECTOR "coordinate real general\n2 1 1\n2 1 5\n", 2, 1, 0, 5);
    write_file("a.mtx", BANNER "coordinate unsigned-integer general\n2 2 2\n1 1 2\n2 2 4\n");
    HOST(0, "gputune run solve matrix=a.mtx rhs=%s -o x.mtx",
         write_file("b.mtx", VECTOR "array real general\n2\n1\n8\n"));
    gt_operand x;
    OK(gt_matrix_market_read("x.mtx", &x, &why));
    NEAR(gt_real_at(x.data[GT_VALUES], false, 0), 0.5, 1e-8);
    NEAR(gt_real_at(x.data[GT_VALUES], false, 1), 2, 1e-8);
    gt_matrix_market_free(&x);
}

TEST(explicit_zeros_are_kept) {
    gt_operand m;
    OK(gt_matrix_market_read(
        write_file("m.mtx", BANNER "coordinate real symmetric\n2 2 2\n1 1 1\n2 1 0\n"), &m, &why));
    assert_int_equal(m.nonzeros, 3);
    gt_matrix_market_free(&m);
}

TEST(layout_does_not_matter) {
    READS_AS("\xEF\xBB\xBF\r\n  %%matrixMARKET Matrix\tCoordinate REAL General\r\n% note\r\n\r\n "
             "2\t2  3 \r\n1 1 3.\r\n\r\n% more\r\n2 1 -.5E1 % why\r\n2 2 +2.5D-1",
             2, 2, 3, 0, -5, 0.25);
    READS_AS(BANNER "coordinate real general\r1 1 1\r1 1 2\r", 1, 1, 2);
}

TEST(gzip_is_read_and_its_truncation_noticed) {
    HOST(0, "(echo '%%%%MatrixMarket matrix coordinate real general'; echo 1 1 90000; yes '1 1 "
            "0.5' | head -n 90000) | gzip >m.gz; head -c 600 m.gz >cut.gz");
    FILE_READS_AS("m.gz", 1, 1, 45000);
    gt_operand m;
    REFUSED(gt_matrix_market_read("cut.gz", &m, &why), GT_INVALID, "truncated");
}

TEST(a_bad_file_is_refused_with_its_line_and_cause) {
    static const char *const files[][2] = {
        {"", "m.mtx: the file is empty"},
        {"1 1 1\n1 1 1\n", "m.mtx:1: not a Matrix Market file"},
        {VECTOR "coordinate real general\n3\n", "must be 'LENGTH ENTRIES'"},
        {VECTOR "coordinate real general\n3 1\n4 1.5\n", "the row is '4'"},
        {VECTOR "array real symmetric\n3\n", "not square"},
        {BANNER "coordinate real symetric\n", "did you mean 'symmetric'"},
        {BANNER "array pattern general\n1 1\n", "cannot have the field 'pattern'"},
        {BANNER "coordinate real general\n", "ends before the line of sizes"},
        {BANNER "coordinate real general\n2 2\n", "ROWS COLUMNS ENTRIES"},
        {BANNER "coordinate real general\n2 -2 1\n", "number of columns is '-2'"},
        {BANNER "coordinate real general\n99999999999999999999 2 1\n", "number of rows"},
        {BANNER "coordinate real general\n2000000000 2000000000 1\n1 1 1\n", "rows empty"},
        {BANNER "array real general\n2000000000 2000000000\n1\n", "truncated: it holds 1 of the"},
        {BANNER "coordinate real symmetric\n2 3 1\n", "not square"},
        {BANNER "coordinate real general\n2 2 3\n1 1 1\n",
         "truncated: it holds 1 of the 3 entries"},
        {BANNER "coordinate real general\n2 2 2\n1 1 1\n2 2",
         "m.mtx:4: the banner calls for 3 numbers"},
        {BANNER "coordinate real general\n2 2 1\n1 1 1\n2 2 1\n",
         "m.mtx:4: there are more than the 1 entries"},
        {BANNER "coordinate real general\n2 2 1\n0 1 1\n", "m.mtx:3: the row is '0'"},
        {BANNER "coordinate real general\n2 2 1\n1 3 1\n", "the column is '3'"},
        {BANNER "coordinate real general\n2 2 1\n1 2 nan\n", "entry (1, 2) is NaN"},
        {BANNER "coordinate real general\n2 2 1\n1 2 1e999\n", "entry (1, 2) is infinite"},
        {BANNER "coordinate real general\n2 2 2\n1 2 1e308\n1 2 1e308\n", "sum to infinity"},
        {BANNER "coordinate real general\n2 2 1\n1 2 1,5\n", "decimal mark"},
        {BANNER "coordinate real symmetric\n2 2 2\n1 2 1\n2 1 1\n", "holds both (1, 2) and (2, 1)"},
        {BANNER "coordinate real skew-symmetric\n2 2 1\n1 1 1\n", "must be zero"},
        {BANNER "coordinate complex hermitian\n2 2 1\n1 1 1 1\n", "must be real"},
    };
    gt_operand m;
    for (size_t i = 0; i < COUNT(files); i++)
        REFUSED(gt_matrix_market_read(write_file("m.mtx", files[i][0]), &m, &why), GT_INVALID,
                files[i][1]);
    HOST(0, "iconv -t UTF-16 %s >wide.mtx", write_file("m.mtx", VECTOR "array real\n1\n1\n"));
    REFUSED(gt_matrix_market_read("wide.mtx", &m, &why), GT_INVALID, "UTF-16");
    REFUSED(gt_matrix_market_read("absent.mtx", &m, &why), GT_INVALID,
            "absent.mtx: cannot open it");
}

TEST(what_is_written_reads_back_exactly) {
    double values[] = {0.1, -1e-300, 1.0 / 3, 4, 5, 6};
    const gt_operand dense = gt_dense(GT_F64, GT_HOST, 2, (int64_t[]){2, 3}, values);
    FILE *file = fopen("w.mtx", "we");
    OK(gt_matrix_market_write(&dense, file, &why));
    fclose(file);
    reads_as("w.mtx", 2, 3, values, COUNT(values));
}

static void matches_index_row(char *row) {
    enum { FILE_NAME = 0, ROWS = 6, COLUMNS = 7, NONZEROS = 9, NORM = 17, SUM = 18, USED };
    const char *cells[USED];
    for (int i = 0; i < USED; i++) cells[i] = strsep(&row, "\t");
    char name[256], *imaginary = NULL;
    snprintf(name, sizeof name, "matrices/%s", cells[FILE_NAME]);
    gt_operand m;
    OK(gt_matrix_market_read(need_data(name), &m, &why));
    const int reals = m.dtype == GT_C128 ? 2 : 1;
    long double squares = 0, sums[2] = {0, 0};
    for (int64_t i = 0; i < m.nonzeros * reals; i++) {
        const long double value = ((double *)m.data[GT_VALUES])[i];
        squares += value * value;
        sums[reals == 2 && i % 2] += value;
    }
    const double norm = strtod(cells[NORM], NULL), sum = strtod(cells[SUM], &imaginary);
    assert_int_equal(m.shape[0], strtol(cells[ROWS], NULL, 10));
    assert_int_equal(m.shape[1], strtol(cells[COLUMNS], NULL, 10));
    assert_int_equal(m.nonzeros, strtol(cells[NONZEROS], NULL, 10));
    NEAR(sqrt((double)squares), norm, 1e-13 * norm);
    NEAR((double)sums[0], sum, 1e-13 * norm);
    NEAR((double)sums[1], strtod(imaginary, NULL), 1e-13 * norm);
    gt_matrix_market_free(&m);
}

TEST(public_matrices_match_their_index) {
    char *index = strdup(read_file(need_data("matrices/INDEX.tsv"))), *rest = index;
    int matrices = 0;
    strsep(&rest, "\n");
    for (char *row = NULL; (row = strsep(&rest, "\n")) && *row; matrices++) matches_index_row(row);
    free(index);
    assert_true(matrices >= 18);
}

RUN_TESTS(CASE(a_stored_triangle_is_mirrored), CASE(a_mirror_keeps_its_sign_or_conjugate),
          CASE(arrays_are_read_by_columns), CASE(patterns_are_ones_and_duplicates_are_summed),
          CASE(unsigned_integers_are_read), CASE(a_vector_is_one_column),
          CASE(explicit_zeros_are_kept), CASE(layout_does_not_matter),
          CASE(gzip_is_read_and_its_truncation_noticed),
          CASE(a_bad_file_is_refused_with_its_line_and_cause),
          CASE(what_is_written_reads_back_exactly), CASE(public_matrices_match_their_index))
