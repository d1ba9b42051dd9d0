/* A config's expressions mean what they would in C. */
#include "harness/definitions/language/expression.h"
#include "harness/util/alloc.h"
#include "tests/support/test.h"

static pool memory;

/* With n = 10, x = 2.5, T = f16 and twice = 2 * n. */
static gt_status evaluate(const char *text, scalar *out) {
    const scope *names = NULL;
    const expression *e = NULL;
    const scalar slots[] = {whole_scalar(10), real_scalar(2.5), scalar_of_text("f16")};
    pool_clear(&memory);
    for (int i = 0; i < 3; i++)
        OK(scope_add(&memory, &names, (scope){(const char *[]){"n", "x", "T"}[i], .slot = i},
                     &why));
    OK(expression_parse(&memory, "2 * n / (n - 10 + n / 10)", "c.ini:1", names, &e, &why));
    OK(scope_add(&memory, &names, (scope){"twice", .slot = -1, .meaning = e}, &why));
    OK(expression_parse(&memory, "n / (n - 10)", "c.ini:2", names, &e, &why));
    OK(scope_add(&memory, &names, (scope){"broken", .slot = -1, .meaning = e}, &why));
    GT_TRY(expression_parse(&memory, text, "c.ini:7", names, &e, &why));
    return expression_any(e, slots, out, &why);
}

static void gives(const char *text, scalar_kind kind, double expected) {
    scalar got = {0};
    OK(evaluate(text, &got));
    REQUIRE(got.kind == kind && scalar_real(got) == expected, "%s gives %.17g", text,
            scalar_real(got));
}

/* The compiler is the judge. */
#define AS_IN_C(e)                                                                                 \
    gives(#e, _Generic((e), double : REAL, float : REAL, default : WHOLE), (double)(e))

#pragma GCC diagnostic ignored "-Wparentheses"
/* NOLINTBEGIN: these are the expressions that are easy to get wrong */
TEST(operators_bind_and_round_as_in_c) {
    const int64_t n = 10;
    const double x = 2.5;
    AS_IN_C(1 + 2 * n - 3);
    AS_IN_C(n - 3 - 2);
    AS_IN_C(n / 4 * 4);
    AS_IN_C(-n / 4);
    AS_IN_C(-n % 4);
    AS_IN_C(n / x);
    AS_IN_C(1 << 2 + 1);
    AS_IN_C(n >> 1 < 6 == 1);
    AS_IN_C(n & 6 == 6);
    AS_IN_C(n ^ 3 | 16 & 17);
    AS_IN_C(~n + !n - -n);
    AS_IN_C(0 && 1 || n);
    AS_IN_C(n > 5 ? 1 : n > 2 ? 2 : 3);
    AS_IN_C(n < 5 ? 1 : n > 2 ? n > 20 ? 4 : 5 : 3);
    AS_IN_C((n > 5 ? 1 : 2.0) / 2);
    AS_IN_C((int)x * 2 + (double)n / 4);
    AS_IN_C((size_t)n * 0x1e + 010);
    AS_IN_C(1e-3 * 1.5f + .5 + 3ULL);
    AS_IN_C(sizeof(double) + sizeof(unsigned long long) + sizeof(int16_t));
    AS_IN_C(9007199254740993 - 9007199254740992);
    AS_IN_C(n >= 10 && n <= 10 && n != 11);
}
/* NOLINTEND */

TEST(functions_words_and_names_have_their_values) {
    gives("min(n, 3, 7) + max(n, 3)", WHOLE, 13);
    gives("min(n, x)", REAL, 2.5);
    gives("ceil_div(n, 3) + ceil_div(n, 5) + ceil_div(-n, 3)", WHOLE, 3);
    gives("ceil(x) + floor(x) + sqrt(4) + log2(8) + pow(2, 3) + abs(-n)", REAL, 28);
    gives("sizeof(T) + sizeof(c128) + sizeof(float4) + sizeof(__half2)", WHOLE, 38);
    gives("(T == f16) + (T != \"bf16\") + (T == 1) + true", WHOLE, 3);
    gives("100 / twice", WHOLE, 5);
}

TEST(an_operand_that_c_would_skip_may_have_a_fault) {
    gives("n == 10 || broken", WHOLE, 1);
    gives("n != 10 && broken", WHOLE, 0);
    gives("n == 10 ? 4 : broken", WHOLE, 4);
}

TEST(a_mistake_is_named_with_its_fix) {
    static const char *const mistakes[][2] = {
        {"1 + broken", "c.ini:2: 'n / (n - 10)' has a division by zero"},
        {"n % 0", "c.ini:7: 'n % 0' has a division by zero"},
        {"x / 0", "division by zero"},
        {"ceil_div(n, 0)", "division by zero"},
        {"n << 62", "overflows"},
        {"(-9223372036854775807 - 1) / -1", "overflows"},
        {"1 << 64", "shifts by"},
        {"x % 2", "cast it with (int)"},
        {"T + 1", "word"},
        {"sizeof(n)", "no type"},
        {"twise", "did you mean 'twice'"},
        {"ceildiv(n, 2)", "did you mean 'ceil_div'"},
        {"min(n)", "takes two arguments"},
        {"n = 3", "to compare, write =="},
        {"n > 1 and n < 3", "write &&"},
        {"2 ** n", "pow(a, b)"},
        {"(n + 1", "needs a ')'"},
        {"n + 1)", "needs a '('"},
        {"n ? 1", "the ':' of its '?'"},
        {"n +", "at its end"},
        {"(1, 2)", "an operator"},
        {"99999999999999999999", "fits in 64 bits"},
        {"4k", "no number"},
    };
    for (size_t i = 0; i < COUNT(mistakes); i++)
        REFUSED(evaluate(mistakes[i][0], &(scalar){0}), GT_INVALID, mistakes[i][1]);
}

static gt_status repeated(const char *before, const char *after, int count) {
    char *text = NULL;
    for (int i = 0; i <= 2 * count; i++)
        xappend(&text, "%s", i < count ? before : i == count ? "1" : after);
    const gt_status status = evaluate(text, &(scalar){0});
    free(text);
    return status;
}

TEST(nesting_and_length_have_limits) {
    OK(repeated("(1 + ", ")", DEEPEST_NESTING));
    REFUSED(repeated("(", ")", DEEPEST_NESTING + 1), GT_INVALID, "nest up to 64 deep");
    REFUSED(repeated("-", "", 5000), GT_INVALID, "nest up to 64 deep");
    REFUSED(repeated("0 ? 0 : ", "", 5000), GT_INVALID, "nest up to 64 deep");
    REFUSED(repeated("1 + ", "", 5000), GT_INVALID, "up to 4096 operations");
    pool_clear(&memory);
}

RUN_TESTS(CASE(operators_bind_and_round_as_in_c), CASE(functions_words_and_names_have_their_values),
          CASE(an_operand_that_c_would_skip_may_have_a_fault),
          CASE(a_mistake_is_named_with_its_fix), CASE(nesting_and_length_have_limits))
