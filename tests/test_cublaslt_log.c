/* Sweeps of the products in a cuBLASLt log. PyTorch 2.11 with cuBLAS 13.1 wrote the sample. */
#include "tests/support/shell.h"

#define SAMPLE "$TEST_ROOT/tests/files/cublaslt.log"
#define PREVIEW "gputune sweep matmul --variants cublaslt --dry-run --log "

TEST(each_of_pytorchs_calls_becomes_the_product_that_it_asked_for) {
    HOST(0, PREVIEW SAMPLE " | sed 's/^matmul //; s/:.*//'");
    assert_string_equal(printed,
                        "m=4 n=2304 k=768 dtype=bf16 transb=t bias=random\n"
                        "m=1 n=2304 k=768 dtype=bf16 transb=t\n"
                        "m=256 n=50257 k=768 dtype=bf16 transb=t\n"
                        "m=64 n=48 k=32 batch=12 dtype=f16\n"
                        "m=24 n=56 k=40 dtype=f32 transa=t\n"
                        "m=40 n=56 k=24 dtype=f64\n"
                        "m=32 n=2304 k=768 dtype=bf16 transb=t bias=random activation=gelu\n"
                        "m=32 n=2304 k=768 dtype=bf16 transb=t bias=random activation=relu\n"
                        "m=64 n=96 k=128 dtype=bf16 lda=256\n"
                        "m=64 n=96 k=128 dtype=bf16\n"
                        "m=32 n=2304 k=768 dtype=fp8 transb=t\n"
                        "m=128 n=256 k=64 dtype=tf32\n"
                        "12 cases, 12 candidates\n");
    HAS(complained, "left out 1 call: C_32F times C_32F into C_32F");
}

TEST(other_lines_and_other_ways_to_save_it_change_nothing) {
    HOST(0, PREVIEW SAMPLE
         " >plain && "
         "sed 's/^/epoch 3: /; p; s/Trace/Api/; s/desc=\\[[^]]*\\]/desc=0X1/g; s/$/\\r/' " SAMPLE
         " | gzip >noisy.gz && " PREVIEW "noisy.gz | cmp - plain");
    LACKS(complained, "damaged");
    HOST(0, "head -c -400 " SAMPLE " >cut.log && " PREVIEW "cut.log");
    HAS(complained, "left out 1 call: a line that is cut short");
}

TEST(row_major_matrices_keep_their_places) {
    write_file("rows.log",
               "[Trace][cublasLtMatmul] Adesc=[type=R_16F rows=2 cols=5 ld=8 order=ORDER_ROW] "
               "Bdesc=[type=R_16F rows=5 cols=3 ld=5] Ddesc=[type=R_16F rows=2 cols=3 ld=4 "
               "order=ORDER_ROW] computeDesc=[computeType=COMPUTE_32F]\n");
    HOST(0, PREVIEW "rows.log reuse=9");
    HAS(printed, "matmul m=2 n=3 k=5 dtype=f16 transb=t lda=8 ldc=4 reuse=9:");
}

TEST(a_log_without_shapes_and_a_wrong_command_are_explained) {
    HOST(2, "sed s/Trace/Api/ " SAMPLE " >api.log && " PREVIEW "api.log");
    HAS(complained, "CUBLASLT_LOG_LEVEL=2");
    HOST(2, "grep CCC " SAMPLE " >complex.log && " PREVIEW "complex.log");
    HAS(complained, "matmul has none of its products");
    HOST(2, PREVIEW "absent.log");
    HAS(complained, "absent.log: cannot open it");
    HOST(2, PREVIEW SAMPLE " m=3");
    HAS(complained, "only reuse, cache and data");
    HOST(2, "gputune sweep gemm --log " SAMPLE);
    HAS(complained, "--log gives cases of matmul");
}

#define SWEEP "gputune sweep matmul --log few.log --variants cublaslt,openblas --db few.db"

TEST(the_saving_is_each_products_gain_times_its_calls) {
    HOST(0, "(head -5 " SAMPLE " && grep CCC " SAMPLE ") >few.log && " SWEEP);
    HAS(printed, "There is no saving to give");
    /* As if cuBLASLt had taken 30 us for each, and the winner 10. */
    query("few.db", "UPDATE outcomes SET status = 'ok', cause = NULL, reason = '', score_s = "
                    "iif(status = 'ok', 10e-6, 30e-6)");
    HOST(0, SWEEP " | tr -s ' '");
    HAS(printed, "bias=random 3 30.0 us 10.0 us 60.0 us openblas\n"
                 "m=1 n=2304 k=768 dtype=bf16 transb=t 2 30.0 us 10.0 us 40.0 us openblas\n");
    HAS(printed,
        "would save 100 us of the 150 us that these take (67%). They are 5 of the log's 6");
}

RUN_TESTS(CASE(each_of_pytorchs_calls_becomes_the_product_that_it_asked_for),
          CASE(other_lines_and_other_ways_to_save_it_change_nothing),
          CASE(row_major_matrices_keep_their_places),
          CASE(a_log_without_shapes_and_a_wrong_command_are_explained),
          CASE(the_saving_is_each_products_gain_times_its_calls))
