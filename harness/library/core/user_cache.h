/* The user's cache folder: $GPUTUNE_CACHE, or else gputune/ under $XDG_CACHE_HOME or ~/.cache. */
#pragma once

#include <limits.h>
#include <stdbool.h>

/* The path of a file in it. False if none of those variables is set, or the path is too long. */
bool user_cache_path(const char *name, const char *extension, char out[PATH_MAX]);
