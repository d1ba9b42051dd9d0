#include "harness/library/core/user_cache.h"

#include <stdio.h>
#include <stdlib.h>

bool user_cache_path(const char *name, const char *extension, char out[PATH_MAX]) {
    static const char *const places[][2] = {
        {"GPUTUNE_CACHE", ""}, {"XDG_CACHE_HOME", "/gputune"}, {"HOME", "/.cache/gputune"}};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        const char *base = getenv(places[i][0]);
        if (base && base[0])
            return snprintf(out, PATH_MAX, "%s%s/%s%s", base, places[i][1], name, extension) <
                   PATH_MAX;
    }
    return false;
}
