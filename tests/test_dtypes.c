/* Element types: their values, random inputs, .npy files, and a sweep through to its table. */
#include "tests/support/npy.h"
#include "tests/support/shell.h"

#define WITH_PLUGIN                                                                                \
    "cc -shared -fPIC -I$TEST_BUILD/include $TEST_ROOT/tests/plugins/from_data.c -o p.so && "

static unsigned code_of(gt_dtype dtype, double value) {
    uint16_t code = 0;
    gt_element_put(&code, dtype, 0, value);
    return code;
}

static double value_of(gt_dtype dtype, unsigned code) {
    return gt_element_at(&(uint16_t){code}, dtype, 0);
}

TEST(narrow_floats_have_their_published_values) {
    static const struct {
        gt_dtype dtype;
        unsigned one, largest_code;
        double largest, least, roundoff;
    } facts[] = {{GT_F16, 0x3C00, 0x7BFF, 65504, 0x1p-24, 0x1p-11},
                 {GT_BF16, 0x3F80, 0x7F7F, 0x1.FEp127, 0x1p-133, 0x1p-8},
                 {GT_E4M3, 0x38, 0x7E, 448, 0x1p-9, 0x1p-4},
                 {GT_E5M2, 0x3C, 0x7B, 57344, 0x1p-16, 0x1p-3}};
    for (size_t i = 0; i < COUNT(facts); i++) {
        const gt_dtype dtype = facts[i].dtype;
        NEAR(value_of(dtype, facts[i].one), 1, 0);
        NEAR(value_of(dtype, facts[i].largest_code), facts[i].largest, 0);
        NEAR(value_of(dtype, 1), facts[i].least, 0);
        NEAR(gt_dtype_roundoff(dtype), facts[i].roundoff, 0);
        assert_true(isnan(value_of(dtype, code_of(dtype, NAN))) && isnan(value_of(dtype, 0xFFFF)));
        const double past = value_of(dtype, code_of(dtype, -1.25 * facts[i].largest)),
                     infinite = value_of(dtype, code_of(dtype, -INFINITY));
        assert_true(dtype == GT_E4M3 ? isnan(past) && isnan(infinite)
                                     : past == -INFINITY && infinite == past);
        /* Every value comes back, and a tie between neighbours goes to the even code. */
        for (unsigned code = 0; code < facts[i].largest_code; code++) {
            const double low = value_of(dtype, code),
                         middle = (low + value_of(dtype, code + 1)) / 2;
            assert_int_equal(code_of(dtype, low), code);
            assert_int_equal(code_of(dtype, middle), code + code % 2);
            assert_int_equal(code_of(dtype, nextafter(middle, 0)), code);
            assert_int_equal(code_of(dtype, nextafter(middle, INFINITY)), code + 1);
            NEAR(value_of(dtype, code_of(dtype, -low)), -low, 0);
        }
    }
}

TEST(integers_round_and_stop_at_their_limits) {
    assert_int_equal(code_of(GT_I8, -1e9), 0x80);
    assert_int_equal(code_of(GT_I8, 2.5), 2);
    assert_int_equal(code_of(GT_U8, -3), 0);
    assert_int_equal(code_of(GT_U16, INFINITY), 0xFFFF);
    NEAR(value_of(GT_I16, 0x8000), -32768, 0);
    int64_t widest = 0;
    gt_element_put(&widest, GT_I64, 0, 1e300);
    assert_true(widest == INT64_MAX);
}

TEST(random_inputs_fill_exactly_their_operand_and_span_its_range) {
    enum { N = 1000 };
    for (gt_dtype dtype = GT_I32; dtype <= GT_U64; dtype++) {
        static uint64_t values[N + 1];
        const size_t size = gt_dtype_size(dtype);
        memset(values, 0x55, sizeof values);
        const gt_operand operand = gt_dense(dtype, GT_HOST, 1, (int64_t[]){N}, values);
        gt_random_fill(&operand, gt_random_uniform, 1);
        double low = INFINITY, high = -INFINITY;
        for (int i = 0; i < N; i++) {
            low = fmin(low, gt_element_at(values, dtype, i));
            high = fmax(high, gt_element_at(values, dtype, i));
        }
        NEAR((high - low) / (gt_dtype_is_integer(dtype) ? ldexp(1, 8 * (int)size) : 2), 1, 0.02);
        assert_int_equal(((unsigned char *)values)[N * size], 0x55);
        assert_int_equal(gt_dtype_named(gt_dtype_name(dtype)), dtype);
    }
}

static gt_status read_one(const char *type, const void *stored, size_t bytes, gt_dtype dtype,
                          void *out) {
    char dictionary[96];
    gt_npy *file = NULL;
    snprintf(dictionary, sizeof dictionary,
             "{'descr': '%s', 'fortran_order': False, 'shape': (1,), }", type);
    OK(gt_npy_open(write_raw_npy("a.npy", dictionary, stored, bytes), &file, &why));
    const gt_status status = gt_npy_read(file, 0, 1, dtype, out, &why);
    gt_npy_close(file);
    return status;
}

TEST(npy_files_convert_exactly_or_say_why_not) {
    double real = 0;
    uint64_t whole = 0;
    static const char *const one_and_a_half[][2] = {
        {"<f2", "\x00\x3E"}, {">f2", "\x3E\x00"}, {"<V2", "\xC0\x3F"}, {"<f1", "\x3E"}};
    for (size_t i = 0; i < COUNT(one_and_a_half); i++) {
        OK(read_one(one_and_a_half[i][0], one_and_a_half[i][1], i < 3 ? 2 : 1, GT_F64, &real));
        NEAR(real, 1.5, 0);
    }
    OK(read_one("<i8", &(int64_t){INT64_MAX - 2}, 8, GT_U64, &whole));
    assert_true(whole == INT64_MAX - 2);
    OK(read_one("|V1", "\x3C", 1, GT_E4M3, &whole));
    NEAR(gt_element_at(&whole, GT_E4M3, 0), 1.5, 0);
    REFUSED(read_one("|V1", "\x3C", 1, GT_F32, &real), GT_INVALID, "may be e4m3 or e5m2");
    REFUSED(read_one("<u8", &(uint64_t){1ULL << 63}, 8, GT_I64, &whole), GT_INVALID,
            "outside the range of i64");
    REFUSED(read_one("|i1", "\xFF", 1, GT_U8, &whole), GT_INVALID, "outside the range of u8");
    REFUSED(read_one("<f8", &(double){0.5}, 8, GT_I32, &whole), GT_INVALID, "not whole");
    REFUSED(read_one("<f8", &(double){65520}, 8, GT_F16, &whole), GT_INVALID, "too large for f16");
    REFUSED(read_one("<f2", "\x00\x7C", 2, GT_F32, &real), GT_INVALID, "is infinite");
}

TEST(a_built_in_operation_takes_float16_files) {
    write_raw_npy("h.npy", "{'descr': '<f2', 'fortran_order': False, 'shape': (1, 1), }",
                  "\x00\x3E", 2);
    HOST(0, "gputune run gemm a=h.npy b=h.npy -o c.npy");
    float product = 0;
    read_tail("c.npy", &product, sizeof product);
    NEAR(product, 2.25, 0);
}

TEST(every_type_goes_through_a_sweep_a_table_a_report_and_a_file) {
    HOST(0, WITH_PLUGIN "gputune sweep sum1 dtype=f16,bf16,e4m3,e5m2,i8,i16,i32,i64,u8,u16,u32,u64 "
                        "--plugin p.so --db t.db && "
                        "gputune table --db t.db -o t.json && gputune report --db t.db -o t.html");
    SELECTS("loop|ok|12 short|wrong|12", "t.db",
            "SELECT variant, status, count(*) FROM results WHERE kind = 'cpu' GROUP BY 1, 2");
    HAS(read_file("t.html"), "dtype=e4m3");
    for (gt_dtype dtype = GT_I32; dtype <= GT_U64; dtype++) {
        HOST(0, "gputune run sum1 n=3 dtype=%s --table t.json --plugin p.so -o s.npy",
             gt_dtype_name(dtype));
        HAS(complained, gt_dtype_name(dtype));
        gt_npy *file = NULL;
        uint64_t read[3], stored[3];
        OK(gt_npy_open("s.npy", &file, &why));
        assert_int_equal(gt_npy_dtype(file),
                         dtype == GT_E4M3 || dtype == GT_E5M2 ? GT_UNKNOWN_DTYPE : dtype);
        OK(gt_npy_read(file, 0, 3, dtype, read, &why));
        gt_npy_close(file);
        read_tail("s.npy", stored, 3 * gt_dtype_size(dtype));
        assert_memory_equal(read, stored, 3 * gt_dtype_size(dtype));
    }
}

TEST(the_host_and_cuda_agree_on_the_types) {
    need_gpu();
    GPU(0, WITH_PLUGIN "gputune sweep sum1 n=999 dtype=f16,bf16,e4m3,e5m2,i8,u64 --variants kernel "
                       "--plugin p.so --db g.db");
    SELECTS("ok|6", "g.db", "SELECT status, count(*) FROM results GROUP BY 1");
}

TEST(an_unknown_type_is_refused) {
    HOST(2, WITH_PLUGIN "gputune sweep sum1 dtype=half --plugin p.so");
    HAS(complained, "sum1 dtype=half: operand a_rather_long_name_0 has an unknown element type; "
                    "the types are f16");
}

RUN_TESTS(CASE(narrow_floats_have_their_published_values),
          CASE(integers_round_and_stop_at_their_limits),
          CASE(random_inputs_fill_exactly_their_operand_and_span_its_range),
          CASE(npy_files_convert_exactly_or_say_why_not),
          CASE(a_built_in_operation_takes_float16_files),
          CASE(every_type_goes_through_a_sweep_a_table_a_report_and_a_file),
          CASE(the_host_and_cuda_agree_on_the_types), CASE(an_unknown_type_is_refused))
