/* Tells Python when code that it has loaded is out of date. */
#include "harness/binding/binding.h"

#include "harness/library/compile/includes.h"

#include <stdlib.h>

gt_status binding_source_version(const char *path, const char *text, uint64_t *out,
                                 gt_error *error) {
    source_hash hash;
    GT_TRY(includes_hash(&(gt_source){.text = text, .path = path}, NULL, NULL, &hash, error));
    *out = hash.is_complete ? strtoull(hash.text.hex, NULL, 16) : 0;
    return GT_OK;
}
