/* matmul as its users meet it: files, operands of a program's own, and tables. */
#include "tests/support/fixture.h"
#include "tests/support/npy.h"
#include "tests/support/shell.h"
#include "tests/support/table.h"

static void write_factors(void) {
    WRITE_DOUBLES("a.npy", "2, 3", 1, 2, 3, -4, -5, -6);
    WRITE_DOUBLES("b.npy", "3, 2", 1, 0, 0, 1, 2, -1);
    WRITE_DOUBLES("at.npy", "3, 2", 1, -4, 2, -5, 3, -6);
    WRITE_DOUBLES("bt.npy", "2, 3", 1, 0, 2, 0, 1, -1);
    WRITE_DOUBLES("bias.npy", "2,", 0.5, 2);
}

#define ANSWER_IS(type, ...)                                                                       \
    do {                                                                                           \
        const type want[] = {__VA_ARGS__};                                                         \
        type got[COUNT(want)];                                                                     \
        read_tail("c.npy", got, sizeof got);                                                       \
        for (size_t i = 0; i < COUNT(want); i++) assert_true(got[i] == want[i]);                   \
    } while (0)

ON_BOTH(files_give_their_product_however_they_are_stored) {
    write_factors();
    EITHER(0, "gputune run matmul a=a.npy b=b.npy -o c.npy");
    ANSWER_IS(double, 7, -1, -16, 1);
    EITHER(0, "gputune run matmul a=at.npy transa=t b=bt.npy transb=t lda=5 ldc=3 dtype=bf16 "
              "bias=bias.npy activation=relu -o c.npy && head -c 128 c.npy | tail -c 118");
    HAS(printed, "'<f4'");
    HAS(printed, "(2, 2");
    ANSWER_IS(float, 7.5F, 1, 0, 3);
}

TEST(one_matrix_serves_a_whole_batch_and_a_vector_is_one_line) {
    write_factors();
    WRITE_DOUBLES("many.npy", "2, 1, 3", 1, 2, 3, -4, -5, -6);
    WRITE_DOUBLES("v.npy", "3,", 1, 0, 2);
    HOST(0, "gputune run matmul a=many.npy b=b.npy -o c.npy");
    ANSWER_IS(double, 7, -1, -16, 1);
    HOST(0, "gputune run matmul a=a.npy b=v.npy -o c.npy");
    ANSWER_IS(double, 7, -16);
}

TEST(a_file_keeps_its_own_type) {
    const uint16_t halves[] = {0x3C00, 0x4000}; /* 1 and 2 */
    write_raw_npy("h.npy", "{'descr': '<f2', 'fortran_order': False, 'shape': (2,), }", halves,
                  sizeof halves);
    assert_string_equal(
        gt_case_text(open_fixture("matmul a=h.npy b=h.npy data=host")->spec, "dtype"), "f16");
    HOST(0, "gputune run matmul a=h.npy b=h.npy -o c.npy");
    ANSWER_IS(uint16_t, 0x4500); /* 5 */
}

TEST(matlabs_pages_give_the_answer_of_numpys) {
    need_matio();
    HOST(0, "cp $TEST_ROOT/tests/files/pages7.mat $TEST_ROOT/tests/files/pages.npz . && "
            "gputune run matmul a=pages7.mat:B b=pages7.mat:B -o matlab.npy && "
            "gputune run matmul a=pages.npz:B b=pages.npz:B -o numpy.npy && "
            "cmp matlab.npy numpy.npy");
}

TEST(a_grid_of_pages_is_not_paired_between_matlab_and_numpy) {
    need_matio();
    WRITE_DOUBLES("line.npy", "4, 1, 1", 1, 2, 3, 4);
    WRITE_DOUBLES("grid.npy", "2, 2, 1, 1", 1, 2, 3, 4);
    WRITE_DOUBLES("one.npy", "1, 1", 1);
    HOST(0, "gputune run matmul a=line.npy b=one.npy -o line.mat && "
            "gputune run matmul a=line.npy b=line.mat -o c.npy");
    ANSWER_IS(double, 1, 4, 9, 16);
    HOST(2, "gputune run matmul a=grid.npy b=line.mat -o never.npy");
    HAS(complained, "MATLAB orders pages otherwise");
}

TEST(bad_input_is_refused_with_its_cause) {
    static const char *const lines[][2] = {
        {"a=a.npy", "b= is missing"},
        {"a=a.npy b=bt.npy", "which would fit with transb=t"},
        {"a=a.npy b=b.npy k=4", "has k=3, not 4"},
        {"a=a.npy b=b.npy bias=a.npy", "a vector of n=2"},
        {"a=two.npy b=three.npy", "the batches of two.npy and three.npy differ"},
        {"a=down.npy b=two.npy", "the batches of down.npy and two.npy differ"},
        {"a=large.npy b=large.npy dtype=fp8", "too large for e4m3"},
        {"a=nan.npy b=large.npy", "is NaN"},
        {"k=64 lda=60", "lda=60 is less than the row's length, k=64"},
        {"m=1073741824 n=1073741824 batch=1073741824", "overflows"},
        {"dtype=c64", "unknown dtype"}};
    write_factors();
    WRITE_DOUBLES("two.npy", "2, 1, 1", 1, 2);
    WRITE_DOUBLES("down.npy", "2, 1, 1, 1", 1, 2);
    WRITE_DOUBLES("three.npy", "3, 1, 1", 1, 2, 3);
    WRITE_DOUBLES("large.npy", "1, 1", 1000);
    WRITE_DOUBLES("nan.npy", "1, 1", NAN);
    for (size_t i = 0; i < COUNT(lines); i++) {
        HOST(2, "gputune run matmul %s -o never.npy", lines[i][0]);
        HAS(complained, lines[i][1]);
    }
    HOST(0, "! gputune run matmul a=large.npy b=large.npy dtype=f16 -o never.npy");
    HAS(complained, "1e+06, too large for f16");
    HOST(1, "test -e never.npy");
}

static gt_status create(const char *text, const gt_operand *operands, const gt_table *table,
                        gt_tuned **plan) {
    gt_case *spec = NULL;
    OK(gt_case_parse(builtins(), text, &spec, &why));
    const gt_status status = gt_tuned_create(builtins(), table, spec, operands, NULL, plan, &why);
    gt_case_free(spec);
    return status;
}

TEST(a_programs_operands_give_the_sizes_but_for_rows_with_gaps) {
    float a[] = {1, 2, 3, NAN}, b[] = {1, 0, 0, 1, 2, -1}, c[] = {0, 0, 42};
    gt_operand operands[] = {gt_dense(GT_F32, GT_HOST, 2, (int64_t[]){1, 4}, a),
                             gt_dense(GT_F32, GT_HOST, 2, (int64_t[]){3, 2}, b),
                             gt_dense(GT_F32, GT_HOST, 1, (int64_t[]){0}, NULL),
                             gt_dense(GT_F32, GT_HOST, 2, (int64_t[]){1, 3}, c)};
    const gt_table *table = table_of(
        builtins(), ENTRY("matmul", "", "'dtype': 'f32'", "", CHOICE("openblas", "", 1), ""));
    gt_tuned *plan = NULL;
    REFUSED(create("matmul", operands, table, &plan), GT_INVALID,
            "operand b has the shape (3, 2); with m=1 n=3 k=4 transa=n transb=n it must be (4, 3)");
    OK(create("matmul k=3 lda=4 n=2 ldc=3", operands, table, &plan));
    OK(gt_tuned_prepare(plan, operands, &why));
    OK(gt_tuned_run(plan, operands, &why));
    OK(gt_tuned_destroy(plan, &why));
    assert_true(c[0] == 7 && c[1] == -1 && c[2] == 42);
    operands[3].dtype = GT_F16;
    REFUSED(create("matmul", operands, table, &plan), GT_INVALID, "all are f64, f32, f16 or bf16");
}

static const char *first_pick(const gt_table *table, const char *axes) {
    const fixture *f = open_fixture("matmul %s k=16 data=host", axes);
    gt_pick pick;
    gt_metrics features = {0};
    OK(f->inputs.op->observe(f->spec, f->arena.operands, &features, &why));
    return gt_table_lookup(table, f->spec, &features, &pick, 1) ? pick.candidate.variant->name : "";
}

TEST(a_table_keeps_misaligned_sizes_apart_from_their_neighbours) {
    const gt_table *table = table_of(
        builtins(),
        JOINED(ENTRY("matmul", "", "'n': 1001", "'aligned': 0", CHOICE("ragged", "", 1), ""),
               ENTRY("matmul", "", "'n': 64", "'aligned': 1", CHOICE("cublas", "", 1), "")));
    assert_string_equal(first_pick(table, "n=1000"), "cublas");
    assert_string_equal(first_pick(table, "n=63"), "ragged");
    assert_string_equal(first_pick(table, "n=64 ldc=65 bias=random activation=gelu"), "ragged");
    assert_string_equal(first_pick(table, "n=64 dtype=f64"), "");
}

TEST(a_table_tells_a_misaligned_output_from_misaligned_factors) {
    const gt_table *table = table_of(
        builtins(),
        JOINED(ENTRY("matmul", "", "'n': 1001", "'aligned_c': 0", CHOICE("ragged", "", 1), ""),
               ENTRY("matmul", "", "'n': 64", "'aligned_c': 1", CHOICE("cublas", "", 1), "")));
    assert_string_equal(first_pick(table, "n=1000 lda=17"), "cublas");
    assert_string_equal(first_pick(table, "n=64 ldc=65"), "ragged");
}

/* By its sizes alone, the case is nearer to the first entry: 16 times against 32. */
TEST(a_table_prefers_an_entry_with_as_much_work) {
    const gt_table *table =
        table_of(builtins(), JOINED(ENTRY("matmul", "", "'m': 16, 'n': 16, 'k': 16",
                                          "'terms': 4096", CHOICE("cublas", "", 1), ""),
                                    ENTRY("matmul", "", "'m': 512, 'n': 16, 'k': 16",
                                          "'terms': 131072", CHOICE("ragged", "", 1), "")));
    assert_string_equal(first_pick(table, "m=64 n=64"), "ragged");
    assert_string_equal(first_pick(table, "m=64 n=16"), "cublas");
}

TEST(an_algorithm_of_another_cublas_is_passed_over) {
    const fixture *f = open_fixture("matmul data=host");
    gt_candidate own;
    gt_pick pick;
    OK(gt_registry_find_candidate(builtins(), f->inputs.op, "cublaslt-search", &own, &why));
    const char *const versions[] = {gt_candidate_text(&own, "cublas"), "11.0.1"};
    for (size_t i = 0; i < COUNT(versions); i++) {
        char entry[512];
        snprintf(entry, sizeof entry,
                 ENTRY("matmul", "", "", "", CHOICE("cublaslt-search", "cublas=%s:suggestion=3", 1),
                       CHOICE("cublaslt", "", 2)),
                 versions[i]);
        assert_int_equal(gt_table_lookup(table_of(builtins(), entry), f->spec, NULL, &pick, 1), 1);
        assert_string_equal(pick.candidate.variant->name, i ? "cublaslt" : "cublaslt-search");
    }
    HOST(2, "gputune run matmul --variant cublaslt-search:cublas=11.0.1 -o never.npy");
    HAS(complained, versions[0]);
}

RUN_TESTS(CASE(an_algorithm_of_another_cublas_is_passed_over),
          BOTH(files_give_their_product_however_they_are_stored),
          CASE(one_matrix_serves_a_whole_batch_and_a_vector_is_one_line),
          CASE(a_file_keeps_its_own_type), CASE(matlabs_pages_give_the_answer_of_numpys),
          CASE(a_grid_of_pages_is_not_paired_between_matlab_and_numpy),
          CASE(bad_input_is_refused_with_its_cause),
          CASE(a_programs_operands_give_the_sizes_but_for_rows_with_gaps),
          CASE(a_table_tells_a_misaligned_output_from_misaligned_factors),
          CASE(a_table_prefers_an_entry_with_as_much_work),
          CASE(a_table_keeps_misaligned_sizes_apart_from_their_neighbours))
