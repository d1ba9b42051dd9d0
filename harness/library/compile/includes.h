/* The hash of a kernel's source, with its names and options, and every file that it may include.
 * NVRTC does not say which files it reads, so the text is searched for them. */
#pragma once

#include "harness/library/core/hash.h"

#include <gputune/compile.h>
#include <sys/stat.h>

typedef struct source_hash {
    digest text;
    uint64_t stamp;   /* changes whenever one of the files is written, even back to what it was */
    bool is_complete; /* false if a macro or an option names a file that only the compiler can find
                       */
} source_hash;

static inline uint64_t file_stamp(const struct stat *info) {
    return (uint64_t)info->st_ctim.tv_sec * 1000000000U + (uint64_t)info->st_ctim.tv_nsec;
}

/* Conditions are not evaluated, so a file counts even under an #if that is false. One that cannot
 * be read counts as absent, and changes the hash when it appears. The Toolkit's own headers
 * are not read, since NVRTC's version stands for them. `visit`, unless NULL, is shown each text. */
typedef void text_visitor(const char *text, void *context);
gt_status includes_hash(const gt_source *source, text_visitor *visit, void *context,
                        source_hash *out, gt_error *error);
