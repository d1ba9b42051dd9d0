/* The hash of a kernel's source together with every file that it may include. NVRTC does not say
 * which files it reads, so the text is searched for them. */
#ifndef HARNESS_LIBRARY_COMPILE_INCLUDES_H
#define HARNESS_LIBRARY_COMPILE_INCLUDES_H

#include "harness/library/core/hash.h"

#include <stdbool.h>

typedef struct source_hash {
    digest text;
    bool is_complete; /* false if a macro names a file, which only the compiler can then find */
} source_hash;

/* Conditions are not evaluated, so a file counts even under an #if that is false. One that cannot
 * be read counts as absent, and changes the hash when it appears. */
gt_status includes_hash(const char *source, source_hash *out, gt_error *error);

#endif
