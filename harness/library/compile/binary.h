/* A compiled source, as the cache keeps it. */
#pragma once

#include <gputune/compile.h>

/* The cubin, then the linker's name for each of the source's names, each ending in zero, and then
 * the cubin's length as a size_t. */
typedef struct binary {
    char *data; /* for free() */
    size_t bytes;
} binary;

gt_status binary_compile(const gt_candidate *candidate, const gt_source *source, int capability,
                         binary *out, gt_error *error);

/* The first of the linker's names. */
const char *binary_names(binary compiled);
