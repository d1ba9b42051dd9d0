/* An operation from a config is the equal of a built-in, in every command and in the library. */
#include "tests/support/npy.h"
#include "tests/support/own.h"

#include <cuda_runtime_api.h>

#define SLEEPY                                                                                     \
    "[variant mine]\nsource = mine.c\nparam.WAIT = 3000, 0\ncall = scale(n, alpha, x, y)\n"

/* The candidate that does not wait is the fastest by far. */
static void write_race(const char *rest) {
    write_scale(rest);
    write_file("plain.c",
               "#include <unistd.h>\nvoid scale(int n, float alpha, const float *x, float *y) {\n"
               "    usleep(3000);\n    for (int i = 0; i < n; i++) y[i] = alpha * x[i];\n}\n");
    write_file("mine.h", "typedef float real;\n");
    write_file("mine.c", "#include <unistd.h>\n#include \"mine.h\"\nstatic void scale(size_t n, "
                         "double alpha, const real x[restrict n], real *y) {\n"
                         "    if (WAIT) usleep(WAIT);\n    for (size_t i = 0; i < n; i++) y[i] = "
                         "alpha * x[i];\n}\n");
}

TEST(every_command_takes_it) {
    write_race(SLEEPY "[sizes]\nn = 4, 400\n");
    HOST(0, FRESH_OWN);
    HAS(printed, "scale n=400 alpha=2: the winner is mine, at ");
    HAS(printed, "\n  -DWAIT=0\n");
    HOST(0, "gputune list scale --plugin own.ini");
    HAS(printed, "WAIT = 3000, 0");
    HOST(0, "gputune table --db own.db -o t.json && gputune table --db own.db -o t.h && gputune "
            "report --db own.db -o r.html && grep -q WAIT=0 r.html");
    HOST(0, "gputune table --explain scale n=300 --table t.json --plugin own.ini");
    HAS(printed, "mine:WAIT=0");

    WRITE_DOUBLES("x.npy", "3,", 1, 2, 4);
    HOST(0, "gputune run scale x=x.npy alpha=0.5 --plugin own.ini --table t.json -o y.npy");
    HAS(printed, "scale n=3 alpha=0.5 x=x.npy: mine:WAIT=0 passed");
    float y[3];
    read_tail("y.npy", y, sizeof y);
    assert_memory_equal(y, ((float[]){0.5F, 1, 2}), sizeof y);
    HOST(2, "gputune run scale x=x.npy n=5 --plugin own.ini -o y.npy");
    HAS(complained, "x.npy is f64[3], where x = f32[n] (own.ini:4) makes it f32[5]");

    HOST(0, "gputune audit t.json --plugin own.ini --cases 2 --db audit.db");
    HOST(0,
         "gputune bench own.ini --variants mine:WAIT=3000 --db own.db --benchmark_min_time=0.01");
    HAS(printed, "mine:WAIT=3000");
    HOST(0, "gputune profile scale --plugin own.ini --variants mine --in-process --db own.db");
    HOST(0, "gputune compare own.db own.db");

    write_file("p.c", "#include \"t.h\"\n#include <stdio.h>\nint main(void) {\n    const "
                      "gputune_entry *e = gputune_lookup(\"scale\", \"n=300\");\n"
                      "    printf(\"%ld %ld %s\", gputune_param(e, \"WAIT\", 7), gputune_param(e, "
                      "\"WAI\", 7), e->variant);\n    return 0;\n}\n");
    HOST(0, "cc -std=c99 -pedantic -Wall -Wextra -Werror p.c -lm && ./a.out");
    assert_string_equal(printed, "0 7 mine");
}

/* Its variant has the name of one of the built-in matmul's, and its axis is near to one. */
TEST(it_takes_the_place_of_the_built_in_matmul_or_spmv) {
    static const char *const names[] = {"matmul", "spmv"};
    for (size_t i = 0; i < COUNT(names); i++) {
        write_race("[variant cublaslt]\nsource = mine.c\nparam.WAIT = 0\n"
                   "call = scale(n, alpha, x, y)\n");
        HOST(0, "sed -i 's/operation scale/operation %s/; s/alpha/per_rod/g' own.ini && " FRESH_OWN,
             names[i]);
        HAS(printed, "the winner is cublaslt");
        HOST(0, "gputune table --db own.db -o before.json");

        /* Without the config, the built-in has the name. */
        HOST(0, "gputune sweep gemm n=2 batch=1 --variants openblas --db own.db && gputune table "
                "--db own.db -o after.json && gputune table --db own.db -o t.h");
        HOST(0, "grep '\"op\": \"%s' before.json | sed 's/,$//' >line && grep -qFf line after.json",
             names[i]);
        HOST(0, "gputune table --explain gemm n=2 batch=1 --table after.json");
        HOST(0, "gputune table --explain %s --table after.json --plugin own.ini", names[i]);
        HAS(printed, "cublaslt:WAIT=0");
        HOST(0,
             "gputune table --explain gemm --table $TEST_ROOT/results/h100.json --plugin own.ini");
    }
    write_file("more.ini", "[variant mine]\noperation = spmv\nsource = more.c\ncall = more()\n");
    write_file("more.c", "void more(void) {}\n");
    HOST(2, "gputune list --plugin more.ini --plugin own.ini");
    HAS(complained, "already an operation named spmv");
}

static void measures(const char *words) {
    HOST(0, OWN);
    HAS(words[0] ? complained : printed, words[0] ? words : "(from the database)");
}

TEST(an_edit_makes_just_the_affected_results_stale) {
    write_race(SLEEPY);
    HOST(0, FRESH_OWN);
    edit_file("own.ini", "reference = plain", "# a comment\nflops = n\nreference   =   plain");
    edit_file("own.ini", "scale(n, alpha, x, y)", "scale(n,alpha,x,y)");
    measures("");
    HOST(0,
         "mkdir -p moved && cp own.ini *.c *.h moved && gputune sweep moved/own.ini --db own.db");
    HAS(printed, "(from the database)");
    edit_file("mine.h", "typedef", "/* edited */ typedef");
    measures("measuring 2 whose code has changed");
    edit_file("own.ini", "param.WAIT", "options = -O1\nparam.WAIT");
    measures("measuring 2 whose code has changed");
    edit_file("own.ini", "3000, 0", "3000, 0, 5000");
    measures("measuring 1 new, against 1");
    edit_file("own.ini", "3000, 0,", "3000,");
    HOST(0, OWN);
    SELECTS("0", "own.db", "SELECT count(*) FROM results WHERE is_current AND params = 'WAIT=0'");
    SELECTS("1", "own.db", "SELECT count(*) FROM results WHERE winner");
    edit_file("plain.c", "3000", "3001");
    measures("3 whose inputs or check have changed");
    edit_file("own.ini", "n = 100", "n = 200");
    HOST(0, OWN);
    SELECTS("2", "own.db", "SELECT count(*) FROM results WHERE winner");
}

TEST(a_library_that_is_linked_or_a_header_that_a_macro_names_is_tracked) {
    write_file("lib.c", "float gain(void) { return 1; }\n");
    write_file("gain.h", "#define MORE 0\n");
    write_file("mine.c",
               "#include HEADER\nfloat gain(void);\nvoid scale(int n, float alpha, const float *x, "
               "float *y) {\n"
               "    for (int i = 0; i < n; i++) y[i] = alpha * x[i] * gain() + MORE;\n}\n");
    write_scale("[variant mine]\nsource = mine.c\noptions = '-DHEADER=\"gain.h\"'\nlink = -L sub "
                "-lgain\ncall = scale(n, alpha, x, y)\n");
#define BUILD_LIBRARY "mkdir -p sub && cc -shared -fPIC lib.c -o sub/libgain.so && "
    HOST(0, "rm -f own.db; " BUILD_LIBRARY OWN);
    has_outcome("own.db", "mine", "ok", "");
    edit_file("gain.h", "0", "1");
    HOST(0, OWN);
    has_outcome("own.db", "mine", "wrong", "y[0]");
    edit_file("gain.h", "1", "0");
    HOST(0, OWN);
    edit_file("lib.c", "1", "2");
    HOST(0, BUILD_LIBRARY OWN);
    has_outcome("own.db", "mine", "wrong", "y[0]");
}

TEST(a_header_or_an_archive_that_the_environment_finds_is_tracked) {
    write_file("lib.c", "float gain(void) { return 1; }\n");
    HOST(0, "mkdir -p far && echo '#define MORE 0' >far/more.h");
    write_file(
        "mine.c",
        "#include <more.h>\nfloat gain(void);\nvoid scale(int n, float alpha, const float *x, "
        "float *y) {\n"
        "    for (int i = 0; i < n; i++) y[i] = alpha * x[i] * gain() + MORE;\n}\n");
    write_scale("[variant mine]\nsource = mine.c\nlink = -lfar\ncall = scale(n, alpha, x, y)\n");
#define BUILD_ARCHIVE "cc -c -fPIC lib.c && ar rcs far/libfar.a lib.o && "
#define FROM_FAR "CPATH=/absent:$PWD/far LIBRARY_PATH=$PWD/far "
    HOST(0, "rm -f own.db; " BUILD_ARCHIVE FROM_FAR OWN);
    has_outcome("own.db", "mine", "ok", "");
    edit_file("far/more.h", "0", "1");
    HOST(0, FROM_FAR OWN);
    has_outcome("own.db", "mine", "wrong", "y[0]");
    edit_file("far/more.h", "1", "0");
    HOST(0, FROM_FAR OWN);
    has_outcome("own.db", "mine", "ok", "");
    edit_file("lib.c", "1", "2");
    HOST(0, BUILD_ARCHIVE FROM_FAR OWN);
    has_outcome("own.db", "mine", "wrong", "y[0]");
}

/* Its filter is fixed, and its size shows only in n + N - 1. */
static void write_window(bool on_gpu) {
    write_file(
        on_gpu ? "w.cu" : "w.c",
        "#ifdef __CUDACC__\n#define RUNS __global__\n#else\n#define RUNS\n#endif\n"
        "RUNS void total(int size, const T *w, T *sum) { for (int i = 0; i < size; i++) *sum += "
        "w[i]; }\n"
        "RUNS void scale(int size, int taps, const T *sum, T *u, int *calls) {\n"
        "    for (int i = 0; i < size + taps - 1; i++) u[i] *= *sum;\n    *calls += ONE;\n}\n");
    write_file("own.ini", "[operation window]\naxis.n = 8\naxis.N = 3\naxis.T = f32, f64\nfixed.w "
                          "= T[N]\ninout.u = T[n + N - 1]\n"
                          "output.calls = i32[1] zeros\nreference = v\n[variant v]\nsource = "
                          "w.c\ndefine = T\nparam.ONE = 1\nscratch.sum = T[1] zeros\n"
                          "prepare.call = total(N, w, sum)\ncall = scale(n, N, sum, u, "
                          "calls)\n[both]\nT = f32, f64\nn = 5\nN = 4\n");
    if (!on_gpu) return;
    edit_file("own.ini", "w.c\n", "w.cu\n");
    edit_file("own.ini", "call = total(", "launch = total<<<1, 1>>>(");
    edit_file("own.ini", "call = scale(", "launch = scale<<<1, 1>>>(");
}

typedef struct window_data {
    double w[2], u[4];
    int32_t calls;
} window_data;

ON_BOTH(the_library_runs_the_winner_on_a_programs_own_pointers) {
    gt_registry *registry = NULL;
    gt_table *table = NULL;
    gt_case *spec = NULL;
    gt_tuned *plan = NULL;
    window_data data = {{1, 2}, {1, 2, 3, 4}, 9}, *at = &data;
    write_window(on_gpu);
    EITHER(0, FRESH_OWN " && gputune table --db own.db -o t.json");
    SELECTS("2", "own.db",
            "SELECT count(*) FROM results WHERE winner AND case_key LIKE 'window n=5 N=4 %%'");
    if (on_gpu) assert_int_equal(cudaMalloc((void **)&at, sizeof data), cudaSuccess);
    if (on_gpu)
        assert_int_equal(cudaMemcpy(at, &data, sizeof data, cudaMemcpyDefault), cudaSuccess);
    const gt_home home = on_gpu ? GT_DEVICE : GT_HOST;
    gt_operand operands[] = {gt_dense(GT_F64, home, 1, &(int64_t){2}, at->w),
                             gt_dense(GT_F64, home, 1, &(int64_t){4}, at->u),
                             gt_dense(GT_I32, home, 1, &(int64_t){1}, &at->calls)};
    OK(gt_registry_create(&registry, &why));
    OK(gt_registry_load_plugin(registry, "own.ini", &why));
    const gt_status loaded = gt_table_load(registry, "t.json", &table, &why);
    REQUIRE(loaded == GT_OK || loaded == GT_MISMATCH, "%s", why.message);
    OK(gt_case_parse(registry, "window", &spec, &why));
    OK(gt_tuned_create(registry, table, spec, operands, NULL, &plan, &why));
    for (int i = 0; i < 2; i++) OK(gt_tuned_prepare(plan, operands, &why));
    for (int i = 0; i < 2; i++) OK(gt_tuned_run(plan, operands, &why));
    if (on_gpu)
        assert_int_equal(cudaMemcpy(&data, at, sizeof data, cudaMemcpyDefault), cudaSuccess);
    HAS(gt_tuned_pick(plan)->entry, "T=f64");
    assert_memory_equal(data.u, ((double[]){9, 18, 27, 36}), sizeof data.u);
    assert_int_equal(data.calls, 1);
    OK(gt_tuned_destroy(plan, &why));
    operands[1].dtype = GT_F32;
    REFUSED(gt_tuned_create(registry, table, spec, operands, NULL, &plan, &why), GT_INVALID,
            "the operand is f32[4], where u = T[n + N - 1]");
    if (on_gpu) assert_int_equal(cudaFree(at), cudaSuccess);
    gt_case_free(spec);
    gt_table_free(table);
    gt_registry_free(registry);
}

TEST(a_variant_of_a_built_in_has_its_operands_and_its_check) {
    write_file("g.cpp", "#include <stdexcept>\ntemplate <class T> void multiply(long batch, int n, "
                        "const T *a, const T *b, T *c) {\n"
                        "    if (MODE == 2) throw std::runtime_error(\"a fit\");\n"
                        "    for (long at = 0; at < batch * n * n; at++) {\n        T sum = 0;\n"
                        "        for (int p = MODE; p < n; p++) sum += a[at / n * n + p] * b[at / "
                        "n / n * n * n + p * n + at % n];\n"
                        "        c[at] = sum;\n    }\n}\n");
    write_file("own.ini", "[variant mine]\noperation = gemm\nsource = g.cpp\nparam.MODE = "
                          "0..2\nrequire = n < 6\ncall = multiply<dtype>(batch, n, a, b, c)\n"
                          "[small]\nn = 4, 6\nbatch = 9\ndtype = c64\n");
    HOST(0, FRESH_OWN);
    SELECTS("ok wrong failed declined declined declined", "own.db",
            "SELECT status FROM results WHERE variant = 'mine' ORDER BY case_key, params");
    HAS(printed, "multiply<std::complex<float>> threw a fit");
    HAS(printed, "it requires n < 6");
}

/* Only the parity of U changes the code. */
TEST(candidates_with_the_same_code_run_once) {
    write_file("mine.c", "void scale(int n, float alpha, const float *x, float *y) {\n"
                         "    for (int i = 0; i < n; i++) y[i] = alpha * x[i] + U % 2;\n}\n");
    write_scale("[variant mine]\nsource = mine.c\nparam.U = 0..3\nparam.ROOM = 1, 2\nscratch.t = "
                "u8[ROOM]\ncall = scale(n, alpha, x, y)\n");
    HOST(0, FRESH_OWN);
#define OF_ROOM_1                                                                                  \
    "SELECT status, samples > 0 FROM results WHERE params LIKE '%%ROOM=1' AND is_current ORDER "   \
    "BY params"
    SELECTS("ok|1 wrong|0 skipped|0 wrong|0", "own.db", OF_ROOM_1);
    SELECTS("its code and launches are those of mine:U=0:ROOM=2", "own.db",
            "SELECT reason FROM results WHERE params = 'U=2:ROOM=2'");
    measures("");
    edit_file("own.ini", "0..3", "1..3");
    HOST(0, OWN);
    SELECTS("wrong|0 ok|1 wrong|0", "own.db", OF_ROOM_1);
}

/* Of 600 values, a search of 3 finds the one that works only if it is told. */
TEST(a_search_starts_from_the_nearest_size_and_from_old_winners) {
    write_scale("[variant mine]\nsource = plain.c\nparam.U = 0..599\ncall = scale(n, U == 377 || U "
                "== 511 ? alpha : U + 3, x, y)\n");
#define AT_SIZE "gputune sweep scale --plugin own.ini --db own.db "
#define WINNERS                                                                                    \
    "SELECT params FROM results WHERE is_current AND status = 'ok' AND variant = 'mine' AND "      \
    "case_key LIKE '%% n=%d %%'"
    HOST(0, "rm -f own.db; " AT_SIZE "n=10,20 --variants mine:U=511 && " AT_SIZE
            "n=1000,2000 --variants mine:U=377 && " AT_SIZE "n=5 --variants mine:U=511");
    HOST(0, AT_SIZE "n=1500 --variants mine --search 3");
    SELECTS("U=377", "own.db", WINNERS, 1500);
    edit_file("own.ini", "U + 3", "U + 4");
    HOST(0, AT_SIZE "n=20 --variants mine --search 3");
    SELECTS("U=511", "own.db", WINNERS, 20);
}

TEST(a_source_that_is_linked_and_a_reference_that_stands_in_are_tracked) {
    write_file("gain.h", "#define GAIN 2\n");
    write_file("more.c", "#include \"gain.h\"\nfloat gain(void) { return GAIN; }\n");
    write_file("mine.c",
               "float gain(void);\nvoid scale(int n, float alpha, const float *x, float *y) {\n    "
               "for (int i = 0; i < n; i++) y[i] = alpha * x[i] * gain();\n}\n");
    write_scale(
        "require = n < 5\n[variant second]\nsource = mine.c\nlink = more.c\ncall = scale(n, alpha, "
        "x, y)\n[variant third]\nsource = plain.c\ncall = scale(n, alpha, x, y)\n");
    edit_file("own.ini", "reference = plain", "");
    HOST(0, FRESH_OWN);
    has_outcome("own.db", "third", "wrong", "y[0]");
    edit_file("gain.h", "2", "1");
    HOST(0, OWN);
    SELECTS("ok", "own.db", "SELECT status FROM results WHERE variant = 'third'");
}

/* The candidate itself does the editing, and puts the text back. */
TEST(a_case_whose_code_is_edited_meanwhile_is_not_stored) {
    write_file("mine.h", " ");
    write_file("mine.c", "#include <stdio.h>\n#include \"mine.h\"\nvoid touch(void) { FILE *f = "
                         "fopen(\"mine.h\", \"w\"); fputs(\" \", f); fclose(f); }\n");
    write_scale("[variant mine]\nsource = mine.c\ncall = touch()\n");
    HOST(2, FRESH_OWN);
    HAS(complained, "was edited during the sweep");
    SELECTS("0", "own.db", "SELECT count(*) FROM results");
}

TEST(arrays_switches_and_options_reach_the_function_as_declared) {
    write_file("a.c", "typedef float row[100];\nvoid scale(int tile, const row x, row y) {\n#if "
                      "TWICE\n    for (int i = 0; i < tile; i++) y[i] = 2 * x[i];\n#endif\n}\n");
    write_file("a.cpp", "void scale(const float (&x)[100], float (&y)[100], const long &n) {\n    "
                        "for (int i = 0; i < n; i++) y[i] = 2 * x[i];\n}\n");
    write_scale("[variant c]\nsource = a.c\nparam.tile = 100\nparam.TWICE = false, true\ncall = "
                "scale(tile, x, y)\n"
                "[variant cpp]\nsource = a.cpp\nparam.WIDTH = 16, 4096\noptions = "
                "-falign-functions=WIDTH\ncall = scale(x, y, n)\n");
    HOST(0, FRESH_OWN);
    SELECTS("c|wrong c|ok cpp|ok cpp|ok", "own.db",
            "SELECT variant, status FROM results WHERE params != '' ORDER BY variant, params");
}

TEST(a_tables_winner_that_was_edited_since_is_passed_over) {
    write_race(SLEEPY);
    HOST(0, FRESH_OWN " && gputune table --db own.db -o t.json");
    edit_file("mine.c", "alpha * x[i]", "alpha * x[i] * (n < 500)");
    HOST(0, "gputune run scale --plugin own.ini --table t.json -o y.npy");
    HAS(complained, "t.json: the code of mine has changed since it was checked");
    HAS(printed, "plain passed");
    HOST(0, "gputune table --db own.db --plugin own.ini");
    HAS(complained, "the code of mine has changed since it was swept");
}

TEST(a_number_that_does_not_fit_its_type_is_declined) {
    write_scale("[variant mine]\nsource = plain.c\ncall = scale(n + (1 << 32), alpha, x, y)\n");
    HOST(0, FRESH_OWN);
    has_outcome("own.db", "mine", "declined", "is 4294967396, which does not fit in its type, int");
}

TEST(files_as_editors_save_them_give_the_same_results) {
    write_race(SLEEPY);
    HOST(0, FRESH_OWN);
    HOST(0, "mkdir -p 'a b' && cp mine.h 'a b' && for f in own.ini plain.c mine.c; do { printf "
            "'\\357\\273\\277'; sed 's/$/\\r/' $f; } >\"a b/$f\"; done && "
            "gputune sweep 'a b/own.ini' --db own.db && gputune sweep 'a b/own.ini' --db other.db");
    HAS(printed, "(from the database)");
    SELECTS("ok ok ok", "other.db", "SELECT status FROM results");
    HOST(
        0,
        "sed -E 's/= (.*)/= \"\\1\"/' own.ini >quoted.ini && gputune sweep quoted.ini --db own.db");
    HAS(printed, "(from the database)");
}

RUN_TESTS(CASE(every_command_takes_it), CASE(it_takes_the_place_of_the_built_in_matmul_or_spmv),
          CASE(an_edit_makes_just_the_affected_results_stale),
          CASE(a_library_that_is_linked_or_a_header_that_a_macro_names_is_tracked),
          CASE(a_header_or_an_archive_that_the_environment_finds_is_tracked),
          BOTH(the_library_runs_the_winner_on_a_programs_own_pointers),
          CASE(a_variant_of_a_built_in_has_its_operands_and_its_check),
          CASE(candidates_with_the_same_code_run_once),
          CASE(a_search_starts_from_the_nearest_size_and_from_old_winners),
          CASE(a_source_that_is_linked_and_a_reference_that_stands_in_are_tracked),
          CASE(a_case_whose_code_is_edited_meanwhile_is_not_stored),
          CASE(arrays_switches_and_options_reach_the_function_as_declared),
          CASE(a_tables_winner_that_was_edited_since_is_passed_over),
          CASE(a_number_that_does_not_fit_its_type_is_declined),
          CASE(files_as_editors_save_them_give_the_same_results))
