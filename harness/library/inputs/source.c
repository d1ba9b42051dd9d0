#include "harness/library/inputs/source.h"

#include <gputune/text.h>

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

static file_kind kind_of(const char *path) {
    static const char *const extensions[] = {
        [NPY_FILE] = ".npy", [NPZ_FILE] = ".npz", [MAT_FILE] = ".mat"};
    const char *dot = strrchr(path, '.');
    for (file_kind kind = NPY_FILE; dot && kind <= MAT_FILE; kind++)
        if (strcasecmp(dot, extensions[kind]) == 0) return kind;
    return OTHER_FILE;
}

static bool is_container(file_kind kind) { return kind == NPZ_FILE || kind == MAT_FILE; }

static array_source split_at(const char *text, const char *end) {
    array_source out = {.name = end[0] && end[1] ? end + 1 : NULL};
    snprintf(out.path, sizeof out.path, "%.*s", (int)(end - text), text);
    out.kind = kind_of(out.path);
    return out;
}

static bool is_file(const char *path) {
    struct stat info;
    return stat(path, &info) == 0 && S_ISREG(info.st_mode);
}

/* Folders and names may have colons too, so the split is the first that leaves a file. */
array_source source_parse(const char *text) {
    array_source out = split_at(text, text + strlen(text));
    for (const char *colon = strchr(text, ':'); colon && !is_file(out.path);
         colon = strchr(colon + 1, ':')) {
        const array_source split = split_at(text, colon);
        if (is_container(split.kind)) out = split;
    }
    return out;
}

gt_status source_check_bytes(const char *what, double bytes, gt_error *error) {
    double limit = 0x1p32;
    const char *given = getenv("GPUTUNE_FILE_LIMIT");
    if (given && given[0] && !(gt_text_number(given, &limit) && limit > 0 && limit <= 0x1p53))
        return GT_FAIL(error, GT_INVALID,
                       "GPUTUNE_FILE_LIMIT is '%.40s', and must be a number of bytes, such as 2e10",
                       given);
    if (bytes <= limit) return GT_OK;
    return GT_FAIL(error, GT_INVALID,
                   "%s %.0f bytes, and the limit for .mat and .npz files is %.0f; set "
                   "GPUTUNE_FILE_LIMIT to allow more",
                   what, bytes, limit);
}

gt_status source_check_file(const array_source *source, gt_error *error) {
    struct stat info;
    if (!is_container(source->kind)) return GT_OK;
    if (stat(source->path, &info) != 0)
        return GT_FAIL(error, GT_INVALID, "cannot open it: %s", strerror(errno));
    if (info.st_size == 0) return GT_FAIL(error, GT_INVALID, "the file is empty");
    return source_check_bytes("the file has", (double)info.st_size, error);
}

gt_status source_digest(const char *text, digest *out, gt_error *error) {
    const array_source source = source_parse(text);
    if (source_check_file(&source, error) != GT_OK)
        return GT_CONTEXT(error, GT_INVALID, "%s", text);
    GT_TRY(hash_file(source.path, out, error));
    *out = hash_texts(*out, (const char *const[]){source.name, NULL});
    return GT_OK;
}
