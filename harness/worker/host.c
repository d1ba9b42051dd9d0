#include "harness/worker/host.h"

#include "harness/util/clock.h"

#include <dirent.h>
#include <limits.h>
#include <malloc.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef __x86_64__
#include <cpuid.h>
#include <immintrin.h>
#endif

/* Finds the first line that starts with `key`, and gives what follows it and any colon. */
static bool read_field(const char *path, const char *key, char *value, size_t size) {
    FILE *file = fopen(path, "re");
    char line[512];
    bool found = false;
    while (file && !found && fgets(line, sizeof line, file))
        found = strncmp(line, key, strlen(key)) == 0;
    if (file) fclose(file);
    if (!found) return false;
    const char *start = line + strlen(key) + strspn(line + strlen(key), " \t:");
    snprintf(value, size, "%.*s", (int)strcspn(start, "\n"), start);
    return true;
}

/* NaN if there is none. */
static double read_number(const char *path, const char *key) {
    char text[64], *end = NULL;
    if (!read_field(path, key, text, sizeof text)) return NAN;
    const double value = strtod(text, &end);
    return end == text ? NAN : value;
}

#ifdef __SANITIZE_ADDRESS__
size_t __sanitizer_get_current_allocated_bytes(void);
size_t host_heap_bytes(void) { return __sanitizer_get_current_allocated_bytes(); }
#else
size_t host_heap_bytes(void) {
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}
#endif

void host_volunteer_for_oom(void) {
    FILE *file = fopen("/proc/self/oom_score_adj", "we");
    if (!file) return;
    fputs("1000", file);
    fclose(file);
}

/* The least limit in the files of that name, from a group up to the root. It changes `group`. */
static double least_limit(const char *root, const char *tree, char *group, const char *name) {
    double least = INFINITY;
    for (char *end = strchr(group, '\0'); end; end = strrchr(group, '/')) {
        char path[2 * PATH_MAX];
        *end = '\0';
        snprintf(path, sizeof path, "%s%s%s/%s", root, tree, group, name);
        least = fmin(least, read_number(path, ""));
    }
    return least;
}

/* Each line is ID:CONTROLLERS:GROUP. Version 2 of cgroups names no controllers. */
double host_cgroup_limit(const char *membership, const char *root) {
    FILE *file = fopen(membership, "re");
    char line[PATH_MAX];
    double least = INFINITY;
    while (file && fgets(line, sizeof line, file)) {
        char *group = line;
        line[strcspn(line, "\n")] = '\0';
        (void)strsep(&group, ":");
        const char *controllers = strsep(&group, ":");
        if (group && !controllers[0])
            least = fmin(least, least_limit(root, "", group, "memory.max"));
        else if (group && strstr(controllers, "memory"))
            least = fmin(least, least_limit(root, "/memory", group, "memory.limit_in_bytes"));
    }
    if (file) fclose(file);
    return least;
}

size_t host_free_bytes(void) {
    /* fmin passes over NaN. A limit counts whole, because much of what counts against it is file
     * cache. */
    double bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    bytes = fmin(bytes, 1024 * read_number("/proc/meminfo", "MemAvailable"));
    return (size_t)fmin(bytes, host_cgroup_limit("/proc/self/cgroup", "/sys/fs/cgroup"));
}

double host_pace(void) {
    enum { NUMBERS = 16 };
    char text[32];
    double began = 0;
    for (int i = -NUMBERS / 4; i < NUMBERS; i++) { /* the first few fetch the code */
        if (i == 0) began = clock_now();
        snprintf(text, sizeof text, "%.17g", 1 / (i + 4.1));
    }
    return clock_now() - began;
}

static bool has_other_running_thread(void) {
    DIR *threads = opendir("/proc/self/task");
    int running = 0;
    for (struct dirent *each = NULL; threads && running < 2 && (each = readdir(threads));) {
        char path[sizeof each->d_name + 32], line[512];
        snprintf(path, sizeof path, "/proc/self/task/%s/stat", each->d_name);
        if (each->d_name[0] == '.' || !read_field(path, "", line, sizeof line)) continue;
        const char *name_end = strrchr(line, ')');
        running += name_end && strncmp(name_end, ") R", 3) == 0;
    }
    if (threads) closedir(threads);
    return running > 1;
}

void host_await_idle_threads(void) {
    static const double LONGEST_S = 0.2;
    static int give_ups; /* some never sleep, as with OMP_WAIT_POLICY=active */
    const double until = clock_now() + LONGEST_S;
    while (give_ups < 3 && has_other_running_thread()) {
        if (clock_now() < until) continue;
        give_ups++;
        return;
    }
    if (give_ups < 3) give_ups = 0;
}

#ifdef __x86_64__
__attribute__((target("clflushopt"))) void host_evict(const void *memory, size_t bytes) {
    /* Of an operand larger than any cache, only the part touched last can still be there. */
    enum { LINE = 64, LARGEST_CACHE = 512 << 20 };
    unsigned a = 0, b = 0, c = 0, d = 0;
    if (!bytes || !__get_cpuid_count(7, 0, &a, &b, &c, &d) || !(b & bit_CLFLUSHOPT)) return;
    for (size_t i = bytes > LARGEST_CACHE ? bytes - LARGEST_CACHE : 0; i < bytes; i += LINE)
        _mm_clflushopt((char *)memory + i);
    _mm_mfence();
}
#else
void host_evict(const void *memory, size_t bytes) { (void)memory, (void)bytes; }
#endif
