/* Runs and checks candidates inside the test's own process, as a worker would. */
#pragma once

#include "harness/worker/fixture.h"
#include "tests/support/test.h"

/* Opens a case such as "gemm n=4 data=host", with its first inputs in place. It stays open until
 * the next. */
fixture *open_fixture(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Calls `inspect` with the status of each matching candidate that does not decline; its message is
 * in `why`, and its outputs in b->inputs.answer. Returns how many there were. With data=host, only
 * the CPU's match. */
typedef void inspector(const fixture *b, const char *candidate, gt_status status,
                       const gt_verdict *verdict);
int try_each(fixture *b, const char *pattern, inspector *inspect);

/* The same wherever the data is: for those that match, and for every candidate. */
int try_anywhere(fixture *b, const char *pattern, inspector *inspect);
int try_all(fixture *b, inspector *inspect);

/* The case that was last opened, for messages. */
extern char case_text[1024];

inspector must_pass;
