/* solve, expm and expmv on complex files, against answers that are known in closed form. */
#include "tests/support/fixture.h"
#include "tests/support/matrix.h"
#include "tests/support/npy.h"
#include "tests/support/shell.h"

#include <complex.h>

#define BANNER "%%MatrixMarket matrix "
#define COMPLEXES(...) ((const double complex[]){__VA_ARGS__})

/* `want` is by rows. */
static void answer_is(int rows, int columns, const double complex *want, double slack) {
    gt_operand got;
    double complex *dense = calloc((size_t)rows * (size_t)columns, sizeof *dense);
    OK(gt_matrix_market_read("out.mtx", &got, &why));
    assert_true(got.dtype == GT_C128 && got.shape[0] == rows && got.shape[1] == columns);
    const int32_t *starts = got.data[GT_ROW_STARTS], *indices = got.data[GT_COLUMNS];
    for (int row = 0; row < rows; row++)
        for (int32_t i = starts[row]; i < starts[row + 1]; i++)
            dense[row * columns + indices[i]] = ((double complex *)got.data[GT_VALUES])[i];
    for (int i = 0; i < rows * columns; i++) NEAR(cabs(dense[i] - want[i]), 0, slack);
    gt_matrix_market_free(&got);
    free(dense);
}

/* A is [2 i; 1 3-i], and its determinant is 6 - 3i. */
static void write_system(void) {
    write_file("a.mtx",
               BANNER "coordinate complex general\n2 2 4\n1 1 2 0\n1 2 0 1\n2 1 1 0\n2 2 3 -1\n");
    write_raw_npy("a.npy", "{'descr': '<c16', 'fortran_order': False, 'shape': (2, 2), }",
                  COMPLEXES(2, I, 1, 3 - I), 4 * sizeof(double complex));
    write_file("b.mtx", BANNER "array complex general\n2 2\n0 1\n0 0\n0 0\n6 -3\n");
}

ON_BOTH(solve_takes_a_complex_matrix_or_right_hand_side) {
    const double complex det = 6 - 3 * I;
    write_system();
    for (int is_dense = 0; is_dense < 2; is_dense++) {
        EITHER(0, "gputune run solve matrix=a.%s rhs=b.mtx -o out.mtx", is_dense ? "npy" : "mtx");
        answer_is(2, 2, COMPLEXES((3 - I) * I / det, -I, -I / det, 2), 1e-7);
    }
    EITHER(0, "gputune run solve matrix=a.mtx rhs=%s dtype=f32 -o out.mtx",
           write_array_file("real.mtx", 2, 1, BY_ROWS(0, 1)));
    answer_is(2, 1, COMPLEXES(-I / det, 2 / det), 1e-3);
    EITHER(0, "gputune run solve matrix=%s rhs=b.mtx -o out.mtx",
           write_coordinate_file("real.mtx", 2, BY_ROWS(2, 0, 1, 3)));
    answer_is(2, 2, COMPLEXES(I / 2, 0, -I / 6, 2 - I), 1e-7);
    EITHER(0, "gputune run solve matrix=a.mtx guess=%s -o out.mtx",
           write_array_file("real.mtx", 2, 1, BY_ROWS(1, 1.1)));
    answer_is(2, 1, COMPLEXES(1, 1), 1e-7);
}

ON_BOTH(cg_takes_a_hermitian_matrix_and_not_a_complex_symmetric_one) {
    write_file("h.mtx", BANNER "coordinate complex hermitian\n2 2 3\n1 1 3 0\n2 1 1 1\n2 2 3 0\n");
    write_file("s.mtx", BANNER "coordinate complex symmetric\n2 2 3\n1 1 3 0\n2 1 1 1\n2 2 3 0\n");
    assert_true(try_each(open_fixture("solve matrix=h.mtx data=%s", HOME), "cg-*", must_pass) >= 4);
    assert_int_equal(try_each(open_fixture("solve matrix=s.mtx data=%s", HOME), "cg-*", must_pass),
                     0);
}

ON_BOTH(young1c_is_solved) {
    enum { ROWS = 841 };
    static double complex ones[ROWS];
    for (int i = 0; i < ROWS; i++) ones[i] = 1;
    EITHER(0, "gputune run solve matrix=%s -o out.mtx", need_data("matrices/young1c.mtx"));
    answer_is(ROWS, 1, ones, 1e-5);
}

/* For a Pauli matrix P, exp(-i t P) is cos(t) - i sin(t) P. */
ON_BOTH(time_evolves_by_a_real_or_a_complex_hamiltonian) {
    const double c = cos(1.5), s = sin(1.5);
    write_coordinate_file("x.mtx", 2, BY_ROWS(0, 1, 1, 0));
    write_file("y.mtx", BANNER "coordinate complex hermitian\n2 2 1\n2 1 0 1\n");
    write_file("v.mtx", BANNER "array complex general\n2 1\n0 1\n0 0\n");
    EITHER(0, "gputune run expm matrix=x.mtx time=1.5 -o out.mtx");
    answer_is(2, 2, COMPLEXES(c, -I * s, -I * s, c), 1e-11);
    EITHER(0, "gputune run expm matrix=y.mtx time=3 scale=0.5 held=dense dtype=f32 -o out.mtx");
    answer_is(2, 2, COMPLEXES(c, -s, s, c), 2e-5);
    EITHER(0, "gputune run expmv matrix=x.mtx v=v.mtx time=-1.5 -o out.mtx");
    answer_is(2, 1, COMPLEXES(I * c, -s), 1e-11);
    EITHER(0, "gputune run expmv matrix=x.mtx v=%s time=1.5 -o out.mtx",
           write_array_file("up.mtx", 2, 1, BY_ROWS(1, 0)));
    answer_is(2, 1, COMPLEXES(c, -I * s), 1e-11);
    EITHER(0, "gputune run expmv matrix=x.mtx v=v.mtx time=0 -o out.mtx");
    answer_is(2, 1, COMPLEXES(I, 0), 1e-15);
}

ON_BOTH(the_exponential_takes_a_complex_matrix_or_vector) {
    write_coordinate_file("x.mtx", 2, BY_ROWS(0, 1, 1, 0));
    write_file("v.mtx", BANNER "array complex general\n2 1\n0 1\n0 0\n");
    write_file("t.mtx", BANNER "coordinate complex general\n2 2 3\n1 1 1 2\n1 2 0 1\n2 2 1 2\n");
    const double complex e = cexp(1 + 2 * I);
    EITHER(0, "gputune run expm matrix=t.mtx -o out.mtx");
    answer_is(2, 2, COMPLEXES(e, I * e, 0, e), 1e-11);
    EITHER(0, "gputune run expmv matrix=x.mtx v=v.mtx -o out.mtx");
    answer_is(2, 1, COMPLEXES(I * cosh(1), I * sinh(1)), 1e-11);
}

TEST(a_generated_matrix_is_not_made_complex) {
    write_system();
    HOST(2, "gputune run solve matrix=rod n=2 rhs=b.mtx -o out.mtx");
    HAS(complained, "a complex vector needs a matrix from a file, and rod is a generator");
    HOST(2, "gputune run expmv n=4 time=1 -o out.mtx");
    HAS(complained, "time needs a matrix from a file");
}

RUN_TESTS(BOTH(solve_takes_a_complex_matrix_or_right_hand_side),
          BOTH(cg_takes_a_hermitian_matrix_and_not_a_complex_symmetric_one),
          BOTH(young1c_is_solved), BOTH(time_evolves_by_a_real_or_a_complex_hamiltonian),
          BOTH(the_exponential_takes_a_complex_matrix_or_vector),
          CASE(a_generated_matrix_is_not_made_complex))
