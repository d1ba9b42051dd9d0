/* Google Benchmark 1.7 to 1.9, for C. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What the library puts after each name. */
#define SHIM_SUFFIX "/manual_time"

typedef struct shim_summary {
    double flops, bytes; /* of one iteration */
    double median_s;
    bool ends_all;       /* no more benchmarks are to run */
    const char *failure; /* NULL if all went well */
} shim_summary;

/* Each repetition calls these in turn, once but for `iterate`. The benchmark chooses its own number
 * of iterations, because the library's search for one has no limit on wall time. That number must
 * be the same each time: the library's aggregates assume it. */
typedef struct shim_steps {
    int64_t (*begin)(void *context);  /* the iterations; 0 after a failure */
    double (*iterate)(void *context); /* seconds; NaN after a failure */
    shim_summary (*end)(void *context);
} shim_steps;

/* Gives the first flag that the library does not know, or NULL. A bad value ends the program, with
 * a message and status 2. */
const char *shim_start(char *const *flags, int count);

/* --benchmark_filter */
const char *shim_filter(void);

void shim_add_context(const char *name, const char *value);
void shim_register(const char *name, const shim_steps *steps, void *context);

/* Runs them, and ends the library. */
void shim_run(void);

#ifdef __cplusplus
}
#endif
