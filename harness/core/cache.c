#include "harness/core/cache.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && value[0] ? value : NULL;
}

static bool path_of(digest key, char path[PATH_MAX]) {
    static const char *const places[][2] = {
        {"GPUTUNE_CACHE", ""}, {"XDG_CACHE_HOME", "/gputune"}, {"HOME", "/.cache/gputune"}};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++)
        if (variable(places[i][0]))
            return snprintf(path, PATH_MAX, "%s%s/%s.kernel", variable(places[i][0]), places[i][1],
                            key.hex) < PATH_MAX;
    return false;
}

/* A file is the data, then the data's hash. */
void *cache_read(digest key) {
    char path[PATH_MAX];
    struct stat info;
    FILE *file = path_of(key, path) ? fopen(path, "re") : NULL;
    if (!file) return NULL;
    const size_t size = fstat(fileno(file), &info) == 0 ? (size_t)info.st_size : 0;
    char *data = size > sizeof(digest) ? malloc(size) : NULL;
    const bool is_whole =
        data && fread(data, 1, size, file) == size &&
        memcmp(data + size - sizeof(digest), gt_hash_bytes(data, size - sizeof(digest)).hex,
               sizeof(digest)) == 0;
    fclose(file);
    if (is_whole) return data;
    free(data);
    return NULL;
}

void cache_write(digest key, const void *data, size_t bytes) {
    char path[PATH_MAX], draft[PATH_MAX + 8];
    if (!path_of(key, path)) return;
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        (void)mkdir(path, 0700); /* if it neither exists nor can be made, mkstemp fails */
        *slash = '/';
    }
    snprintf(draft, sizeof draft, "%s.XXXXXX", path);
    const int file = mkstemp(draft);
    if (file < 0) return;
    const digest sum = gt_hash_bytes(data, bytes);
    const bool written =
        write(file, data, bytes) == (ssize_t)bytes && write(file, &sum, sizeof sum) == sizeof sum;
    if (close(file) != 0 || !written || rename(draft, path) != 0) unlink(draft);
}
