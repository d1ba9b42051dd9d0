/* Where an array is: a file, and in a .mat or .npz file perhaps a name, as in data.mat:Q. */
#pragma once

#include "harness/library/core/hash.h"

#include <limits.h>

typedef enum file_kind { OTHER_FILE, NPY_FILE, NPZ_FILE, MAT_FILE } file_kind;

typedef struct array_source {
    char path[PATH_MAX + 1]; /* a longer one is cut, and is still too long to open */
    const char *name;        /* within the text that was parsed; NULL if there is none */
    file_kind kind;          /* by the extension */
} array_source;

/* Text that is the path of an existing file is never split. */
array_source source_parse(const char *text);

/* Refuses more bytes than the limit, with a message that starts "`what` N bytes". */
gt_status source_check_bytes(const char *what, double bytes, gt_error *error);

/* Refuses a .mat or .npz file that is missing, or is past the limit as it stands. */
gt_status source_check_file(const array_source *source, gt_error *error);

/* The hash of any input file's content, and of the array's name if there is one. */
gt_status source_digest(const char *text, digest *out, gt_error *error);
