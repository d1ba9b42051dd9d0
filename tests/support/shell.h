/* Runs the program as a user would, and reads its database. */
#pragma once

#include "tests/support/test.h"

/* What the last command printed. */
extern char *printed, *complained;

/* Runs a shell command and requires its exit status. HOST hides any GPU from it, and EITHER does
 * unless `on_gpu`. */
#define HOST(status, ...) shell_at(__FILE__, __LINE__, false, (status), __VA_ARGS__)
#define GPU(status, ...) shell_at(__FILE__, __LINE__, true, (status), __VA_ARGS__)
#define EITHER(status, ...) shell_at(__FILE__, __LINE__, on_gpu, (status), __VA_ARGS__)
void shell_at(const char *file, int line, bool with_gpu, int status, const char *format, ...)
    __attribute__((format(printf, 5, 6)));

/* Begins a sweep of the test plugin's operation. */
#define RIG "gputune sweep --plugin $RIGGED rig "

/* Columns joined by '|' and rows by ' '. The text lasts until the next call. */
const char *query(const char *database, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
#define SELECTS(expected, ...) assert_string_equal(query(__VA_ARGS__), (expected))

/* Requires the status of a variant that has one candidate, and some words in its reason. */
void has_outcome(const char *database, const char *variant, const char *status, const char *reason);

/* Writes the name of a Python that has SciPy to the file "python", or else skips the test. */
void need_scipy(void);
