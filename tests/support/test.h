/* cmocka, and what the tests share. tests/run.sh starts each program in an empty folder, with the
 * built programs on PATH. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

/* cmocka 2 deprecates macros whose successors cmocka 1 lacks. */
#define CMOCKA_DISABLE_DEPRECATION_WARNINGS
#define CMOCKA_DISABLE_DEPRECTATION_WARNINGS /* as 2.0.1 spells it */
#include <cmocka.h>
#include <gputune/gputune.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define TEST(name) static void name(void **state __attribute__((unused)))
#define CASE(name) cmocka_unit_test(name)
#define RUN_TESTS(...)                                                                             \
    int main(void) {                                                                               \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                           \
        if (getenv("TEST_ONLY")) cmocka_set_test_filter(getenv("TEST_ONLY"));                      \
        return cmocka_run_group_tests(tests, NULL, NULL);                                          \
    }
/* A test that runs twice, with `on_gpu` false and true. */
#define ON_BOTH(name)                                                                              \
    static void name(bool on_gpu);                                                                 \
    TEST(name##_on_the_cpu) { name(false); }                                                       \
    TEST(name##_on_the_gpu) {                                                                      \
        need_gpu();                                                                                \
        name(true);                                                                                \
    }                                                                                              \
    static void name(bool on_gpu)
#define BOTH(name) CASE(name##_on_the_cpu), CASE(name##_on_the_gpu)

#define HOME (on_gpu ? "device" : "host")

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* Ends the test as failed. */
_Noreturn void fail_at(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
#define REQUIRE(condition, ...) ((condition) ? (void)0 : fail_at(__FILE__, __LINE__, __VA_ARGS__))

/* For a call that writes to `why`. */
extern gt_error why;
#define OK(call) REQUIRE((call) == GT_OK, "%s: %s", #call, why.message)
#define REFUSED(call, status, words)                                                               \
    do {                                                                                           \
        why.message[0] = '\0';                                                                     \
        assert_int_equal((call), (status));                                                        \
        HAS(why.message, (words));                                                                 \
    } while (0)

#define CUDA(call) assert_int_equal((call), cudaSuccess)

#define HAS(text, words) REQUIRE(strstr((text), (words)), "expected '%s' in:\n%s", (words), (text))
#define LACKS(text, words)                                                                         \
    REQUIRE(!strstr((text), (words)), "did not expect '%s' in:\n%s", (words), (text))
#define NEAR(value, expected, slack)                                                               \
    REQUIRE(fabs((value) - (expected)) <= (slack), "%s is %.17g, not %.17g", #value,               \
            (double)(value), (double)(expected))

/* Without them, cg-graph, bicgstab-graph and mixed decline. */
#define HAS_LOOPING_GRAPHS (CUDART_VERSION >= 12040)

/* Each skips the test, saying why, if what it needs is absent. */
void need_gpu(void);
void need_looping_graphs(void); /* and so a GPU */
void need_matio(void);
void need_libcsv(void);
const char *need_data(const char *name);

/* The path of a file in tests/faults. It lasts for three more calls. */
const char *fault_file(const char *name);

double to_tf32(double value);

const gt_registry *builtins(void);

/* Returns `path`. */
const char *write_file(const char *path, const char *text);

/* The text lasts until the next call. */
const char *read_file(const char *path);
