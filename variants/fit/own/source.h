/* The three programs that are made of a user's loss. See kernels/fit/own/interface.h. */
#pragma once

#include <gputune/compile.h>

typedef enum own_program { OWN_PLAIN, OWN_HOST, OWN_BY_WARPS, OWN_BY_THREADS } own_program;

/* What each of the last two calls its kernel, which takes an own_fits. */
#define OWN_KERNEL "gt_fit"

/* `path` is absolute, and must outlive `out`, whose text is for free(). The plain program is made
 * before the count of parameters is known, and ignores it. Only a kernel heeds `method`. */
gt_status own_source(own_program program, const char *path, int parameters, int method,
                     gt_source *out, gt_error *error);
