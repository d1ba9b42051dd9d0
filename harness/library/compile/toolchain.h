/* Host code, compiled by the system's compilers into a shared library, and loaded. */
#pragma once

#include "harness/library/compile/binary.h"

typedef enum language { LANGUAGE_C, LANGUAGE_CXX, LANGUAGE_CUDA } language;

/* By the path's extension. False if it is not that of a source file. */
bool language_of(const char *path, language *out);

typedef struct host_source {
    gt_source source; /* with a path; its folders and options serve only to find what it includes */
    language language;
    const char *folder;                       /* where the compiler runs; it ends in '/' */
    const char *const *options, *const *link; /* for the command line; each may be NULL */
    digest libraries;                         /* of the files that `link` names */
    int capability;                           /* for CUDA */
} host_source;

/* The compilers are $CC, $CXX and $CUDA_HOME/bin/nvcc, or else cc, c++ and nvcc. A compiler that is
 * absent gives GT_DECLINED. `log` is as for binary_recall. */
gt_status toolchain_compile(const host_source *host, binary *out, char **log, gt_error *error);

/* The same for the preprocessor alone. The code is text, and a zero follows it. */
gt_status toolchain_preprocess(const host_source *host, binary *out, char **log, gt_error *error);

/* Gives a handle for dlclose. Each has static variables of its own, even for the same binary. */
gt_status host_library_open(binary compiled, void **out, gt_error *error);
