/* Hashes as 16 hex digits. They are stored in databases, so the function (XXH3, 64 bits) must never
 * change. */
#ifndef HARNESS_UTIL_HASH_H
#define HARNESS_UTIL_HASH_H

#include <gputune/status.h>

typedef struct digest {
    char hex[17];
} digest;

digest hash_text(const char *text);

/* A gzipped file hashes as what it holds. */
gt_status hash_file(const char *path, digest *out, gt_error *error);

#endif
