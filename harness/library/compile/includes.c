#include "harness/library/compile/includes.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The files found so far, in the order in which they are read. */
typedef struct include_list {
    const gt_source *source;
    char **paths;
    size_t count;
    source_hash hash;
    text_visitor *visit;
    void *context;
} include_list;

static void mix(source_hash *hash, const char *text, size_t bytes) {
    const digest pair[2] = {hash->text, text ? hash_bytes(text, bytes) : (digest){"absent"}};
    hash->text = hash_bytes(pair, sizeof pair);
}

/* Lists the file of that name in the first `shared` characters of `base`. The folder's path is made
 * canonical, so that a cycle of includes ends. */
static gt_status add_file(include_list *list, const char *base, int shared, const char *name,
                          int length, gt_error *error) {
    char joined[2 * PATH_MAX], folder[PATH_MAX], *path = NULL;
    snprintf(joined, sizeof joined, "%.*s/%.*s", name[0] == '/' ? 0 : shared, base, length, name);
    char *slash = strrchr(joined, '/');
    *slash = '\0';
    if (!realpath(joined[0] ? joined : "/", folder)) return GT_OK;
    char **grown = reallocarray(list->paths, list->count + 1, sizeof *grown);
    if (grown) list->paths = grown;
    if (!grown || asprintf(&path, "%s/%s", folder, slash + 1) < 0)
        return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    size_t place = 0;
    while (place < list->count && strcmp(list->paths[place], path) != 0) place++;
    if (place == list->count)
        list->paths[list->count++] = path;
    else
        free(path);
    return GT_OK;
}

/* The folder of an option such as "-Idir"; NULL for any other option. */
static const char *folder_in(const char *option) {
    static const char *const starts[] = {"--include-path=", "-I=", "-I"};
    option += strspn(option, " \t");
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
        if (strncmp(option, starts[i], strlen(starts[i])) == 0) return option + strlen(starts[i]);
    return NULL;
}

static bool folder_has(const char *folder, int folder_length, const char *name, int length) {
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%.*s/%.*s", folder_length, folder, length, name);
    return access(path, F_OK) == 0;
}

/* The same in each folder of a variable such as CPATH, where an empty one is the working folder.
 * Only files that exist count, so that the hash does not depend on folders that are not used. The
 * CUDA Toolkit's headers are left out, since its version stands for them. */
static gt_status add_from_variable(include_list *list, const char *variable, const char *name,
                                   int length, gt_error *error) {
    static const char TOOLKITS[] = "cuda_runtime.h";
    const char *next = getenv(variable);
    for (next = next && *next ? next : NULL; next;) {
        const int given = (int)strcspn(next, ":"), size = given ? given : 1;
        const char *folder = given ? next : ".";
        if (folder_has(folder, size, name, length) &&
            !folder_has(folder, size, TOOLKITS, sizeof TOOLKITS))
            GT_TRY(add_file(list, folder, size, name, length, error));
        next = next[given] ? next + given + 1 : NULL;
    }
    return GT_OK;
}

/* Lists every file that a "name" or a <name> could be. As for NVRTC, only the first kind may lie
 * beside the file that includes it, which for a source with no path is in the working folder. */
static gt_status add_include(include_list *list, const char *includer, const char *quoted,
                             gt_error *error) {
    const char *name = quoted + 1;
    const int length = (int)strcspn(name, quoted[0] == '"' ? "\"\n" : ">\n");
    if (quoted[0] == '"' || name[0] == '/')
        GT_TRY(add_file(list, includer, (int)(strrchr(includer, '/') - includer), name, length,
                        error));
    for (const char *const *each = list->source->folders; each && *each; each++)
        GT_TRY(add_file(list, *each, PATH_MAX, name, length, error));
    for (const char *const *each = list->source->options; each && *each; each++)
        if (folder_in(*each))
            GT_TRY(add_file(list, folder_in(*each), PATH_MAX, name, length, error));
    static const char *const variables[] = {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"};
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++)
        GT_TRY(add_from_variable(list, variables[i], name, length, error));
    return GT_OK;
}

/* Drops zero bytes, and joins a line that ends in a backslash to the next. */
static void join_lines(char *text, size_t bytes) {
    char *to = text;
    for (const char *from = text; from < text + bytes; from++) {
        if (from[0] == '\\' && from[1 + (from[1] == '\r')] == '\n')
            from += 1 + (from[1] == '\r');
        else if (*from)
            *to++ = *from;
    }
    *to = '\0';
}

static const char *past_blanks_and_comments(const char *at) {
    for (;;) {
        at += strspn(at, " \t\f\v");
        const char *end = strncmp(at, "/*", 2) == 0 ? strstr(at + 2, "*/") : NULL;
        if (!end) return at;
        at = end + 2;
    }
}

/* If an #include or a __has_include starts at `at`, where it names its file; otherwise NULL. */
static const char *operand_at(const char *at) {
    const bool is_test = strncmp(at, "__has_include", strlen("__has_include")) == 0;
    if (is_test)
        at += strlen("__has_");
    else if (at[0] == '#' || (at[0] == '%' && at[1] == ':'))
        at = past_blanks_and_comments(at + (at[0] == '#' ? 1 : 2));
    else
        return NULL;
    if (strncmp(at, "include", strlen("include")) != 0) return NULL;
    at += strlen("include");
    if (strncmp(at, "_next", strlen("_next")) == 0) at += strlen("_next");
    at = past_blanks_and_comments(at);
    return !is_test ? at : *at == '(' ? past_blanks_and_comments(at + 1) : NULL;
}

/* Hashes the text of the file at `path`, and lists those that it names. It changes the text. */
static gt_status scan(include_list *list, const char *path, char *text, size_t bytes,
                      gt_error *error) {
    mix(&list->hash, text, bytes);
    join_lines(text, bytes);
    if (list->visit) list->visit(text, list->context);
    for (const char *at = text; *at; at++) {
        const char *name = operand_at(at);
        if (!name) continue;
        if (name[0] == '"' || name[0] == '<') GT_TRY(add_include(list, path, name, error));
        if (isalpha((unsigned char)name[0]) || name[0] == '_') list->hash.is_complete = false;
    }
    return GT_OK;
}

static gt_status scan_file(include_list *list, const char *path, gt_error *error) {
    struct stat info;
    FILE *file = stat(path, &info) == 0 && S_ISREG(info.st_mode) ? fopen(path, "re") : NULL;
    if (!file) {
        mix(&list->hash, NULL, 0);
        return GT_OK;
    }
    list->hash.stamp = 31 * list->hash.stamp + file_stamp(&info);
    char *text = calloc(1, (size_t)info.st_size + 1);
    const gt_status status =
        text ? scan(list, path, text, fread(text, 1, (size_t)info.st_size, file), error)
             : GT_FAIL(error, GT_NO_MEMORY, "out of memory for %s", path);
    if (ferror(file)) list->hash.is_complete = false;
    fclose(file);
    free(text);
    return status;
}

/* Whether the option has files read that no text names, or its folder is in the next option. */
static bool hides_files(const char *option) {
    const char *folder = folder_in(option);
    if (folder) return !folder[0] || strpbrk(folder, " ,\"");
    return strncmp(option, "-D", 2) != 0 && (strstr(option, "include") || strstr(option, "pch"));
}

gt_status includes_hash(const gt_source *source, text_visitor *visit, void *context,
                        source_hash *out, gt_error *error) {
    include_list list = {
        .source = source, .hash.is_complete = true, .visit = visit, .context = context};
    const char *path = source->path && strchr(source->path, '/') ? source->path : "./";
    for (const char *const *name = source->names; name && *name; name++)
        mix(&list.hash, *name, strlen(*name));
    for (const char *const *option = source->options; option && *option; option++) {
        mix(&list.hash, *option, strlen(*option));
        if (hides_files(*option)) list.hash.is_complete = false;
    }
    char *text = strdup(source->text);
    gt_status status = text ? scan(&list, path, text, strlen(text), error)
                            : GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    for (size_t i = 0; i < list.count && status == GT_OK; i++)
        status = scan_file(&list, list.paths[i], error);
    for (size_t i = 0; i < list.count; i++) free(list.paths[i]);
    free(list.paths);
    free(text);
    *out = list.hash;
    return status;
}
