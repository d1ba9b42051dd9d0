#include "harness/library/core/architectures.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

const char built_architectures[] = ARCHITECTURES;

/* Machine code also runs on the later cards of its major version. The last architecture has PTX,
 * which runs on any later card. The suffix a ties both to one capability, and f to one major. */
gpu_code architectures_code_for(const char *architectures, int capability) {
    bool has_ptx = false;
    for (char *end = NULL;; architectures = end + strspn(end, "af")) {
        const long built = strtol(architectures, &end, 10);
        if (end == architectures) return has_ptx ? PTX_ONLY : NO_CODE;
        if (*end == 'a' ? built == capability
                        : built <= capability && built / 10 == capability / 10)
            return MACHINE_CODE;
        has_ptx = built < capability && *end != 'a' && *end != 'f';
    }
}
