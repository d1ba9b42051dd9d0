/* Hashes as 16 hex digits. They are stored in databases, so the function (XXH3, 64 bits) must never
 * change. */
#pragma once

#include <gputune/status.h>
#include <stddef.h>

typedef struct digest {
    char hex[17];
} digest;

digest hash_bytes(const void *data, size_t bytes);
digest hash_text(const char *text);

/* Goes on from `before`. `texts` ends with NULL, and may be NULL. */
digest hash_texts(digest before, const char *const *texts);

/* A gzipped file hashes as what it holds. */
gt_status hash_file(const char *path, digest *out, gt_error *error);
