/* A compiled source, as the cache keeps it. */
#pragma once

#include "harness/library/compile/includes.h"

/* From NVRTC: the cubin; the linker's name for each of the source's names and then the compiler's
 * log, each ending in zero; and the cubin's length as a size_t. From a system compiler: its output
 * and then its log, in the same way. */
typedef struct binary {
    char *data; /* for free() */
    size_t bytes;
} binary;

/* The length of the code, which the text follows. */
size_t binary_code_bytes(binary compiled);

/* One of the texts, counting from 0. */
const char *binary_text(binary compiled, size_t index);

/* Makes one from code in a block from malloc, which it takes over. `texts` ends with NULL. */
gt_status binary_pack(char *code, size_t code_bytes, const char *const *texts, binary *out,
                      gt_error *error);

/* A compiler that refuses the source gives GT_FAILED, and its whole log in `*log`, for free(). */
typedef gt_status compiler(const void *job, binary *out, char **log, gt_error *error);

/* Takes it from the cache, or else has it compiled. `settings` covers all that matters but the
 * source. After a refusal the message has the log on one line, and `log`, unless NULL, the whole.
 */
gt_status binary_recall(const gt_source *source, digest settings, compiler *compile,
                        const void *job, binary *out, char **log, gt_error *error);

/* Through NVRTC. The candidate, unless NULL, gives macros. */
gt_status binary_compile(const gt_candidate *candidate, const gt_source *source, int capability,
                         binary *out, char **log, gt_error *error);

/* Loads what NVRTC made of a source with these names. The plan takes over `*compiled`. */
gt_status module_load(gt_plan *plan, const char *const *names, binary *compiled, gt_module **out,
                      gt_error *error);

/* Loads a kernel's code now, and allows it all the shared memory that the device does. */
gt_status kernel_make_ready(gt_kernel kernel, const char *name, gt_error *error);

/* Where a __constant__ or __device__ variable is. */
gt_status module_variable(const gt_module *module, const char *name, void **address, size_t *bytes,
                          gt_error *error);
