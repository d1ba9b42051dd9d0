#include "harness/library/core/hash.h"

#define XXH_INLINE_ALL
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>
#include <zlib.h>

static digest in_hex(uint64_t hash) {
    digest out;
    snprintf(out.hex, sizeof out.hex, "%016" PRIx64, hash);
    return out;
}

digest hash_bytes(const void *data, size_t bytes) { return in_hex(XXH3_64bits(data, bytes)); }

digest hash_text(const char *text) { return hash_bytes(text, strlen(text)); }

gt_status hash_file(const char *path, digest *out, gt_error *error) {
    gzFile file = gzopen(path, "rbe");
    if (!file) return GT_FAIL(error, GT_INVALID, "%s: cannot open it: %s", path, strerror(errno));
    XXH3_state_t state;
    XXH3_INITSTATE(&state);
    XXH3_64bits_reset(&state);
    char block[1 << 16];
    int got = 0;
    while ((got = gzread(file, block, sizeof block)) > 0)
        XXH3_64bits_update(&state, block, (size_t)got);
    if (gzclose(file) != Z_OK || got < 0)
        return GT_FAIL(error, GT_INVALID,
                       "%s: cannot read it to the end: it is truncated or damaged", path);
    *out = in_hex(XXH3_64bits_digest(&state));
    return GT_OK;
}

digest hash_texts(digest before, const char *const *texts) {
    for (; texts && *texts; texts++) {
        const digest pair[] = {before, hash_text(*texts)};
        before = hash_bytes(pair, sizeof pair);
    }
    return before;
}
