#include "variants/fit/own/source.h"

#include <gputune/text.h>
#include <stdio.h>
#include <stdlib.h>

/* Appends a file to the text of that name, for which there is no terminating zero yet. */
#define EMBED(name, path) #name ":\n.ascii \"#line 1 \\\"" path "\\\"\\n\"\n.incbin \"" path "\"\n"
#define END ".byte 0\n"

/* Each label starts a text that runs on to the next END. */
// clang-format off
__asm__(".pushsection .rodata\n"
        EMBED(own_common, "kernels/fit/status.h")
        EMBED(own_interface, "kernels/fit/own/interface.h")
        EMBED(own_prelude, "kernels/fit/own/prelude.cuh") END
        EMBED(own_real, "kernels/fit/own/real.cuh")
        EMBED(own_functions, "kernels/fit/own/functions.cuh") END
        EMBED(own_language, "kernels/fit/own/language.cuh")
        EMBED(own_rows, "kernels/fit/own/rows.cuh") END
        EMBED(own_optimisers, "kernels/fit/own/objective.cuh")
        EMBED(own_quadratic, "kernels/fit/own/quadratic.cuh")
        EMBED(own_descent, "kernels/fit/own/descent.cuh")
        EMBED(own_roaming, "kernels/fit/own/roaming.cuh")
        EMBED(own_kinks, "kernels/fit/own/kinks.cuh")
        EMBED(own_evolution, "kernels/fit/own/evolution.cuh")
        EMBED(own_endings, "kernels/fit/own/endings.cuh")
        EMBED(own_errors, "kernels/fit/own/errors.cuh")
        EMBED(own_search, "kernels/fit/own/search.cuh") END
        EMBED(own_plain_entry, "kernels/fit/own/plain.cuh") END
        EMBED(own_host_entry, "kernels/fit/own/host.cuh") END
        EMBED(own_device_entry, "kernels/fit/own/device.cuh") END
        EMBED(own_model, "kernels/fit/own/model.cuh") END
        ".popsection");
// clang-format on

extern __attribute__((visibility("hidden"))) const char own_common[], own_real[], own_language[],
    own_optimisers[], own_plain_entry[], own_host_entry[], own_device_entry[], own_model[];

/* Otherwise the first error of a file that ends too soon would be in our code. */
#define AFTER_THE_LOSS "#line 1 \"the loss may lack a last brace or semicolon\"\nnamespace gt {}\n"
#define DOUBLE_AS_REAL "typedef double real;\ninline double value_of(double a) { return a; }\n"
#define EXPORT(type, name, from)                                                                   \
    "extern \"C\" __attribute__((visibility(\"default\"))) const " type " " name " = gt::" from    \
    "<gt_model>::exported;"
#define KERNEL(team)                                                                               \
    "extern \"C\" __global__ void __launch_bounds__(32) " OWN_KERNEL "(own_fits gt_fits) {"        \
    " gt::fit_by_teams<gt_model, gt::" team ">(gt_fits); }"

static const char *const host_options[] = {"-std=gnu++17",    "-O2",
                                           "-fmax-errors=1",  "-Werror=return-type",
                                           "-fno-math-errno", NULL},
                         *const device_options[] = {"-std=c++17", "-default-device", NULL};

/* The prelude has what a loss needs of these. */
static const char *const c_headers[] = {"math.h",  "cmath",     "float.h",   "cfloat", "stdlib.h",
                                        "cstdlib", "stdbool.h", "algorithm", NULL};

/* The compiler's messages name the user's own file and line. */
static gt_status copy_loss(const char *path, FILE *to, gt_error *error) {
    gt_lines *lines = NULL;
    char *line = NULL;
    GT_TRY(gt_lines_open(path, &lines, error));
    fputs("#line 1 \"", to);
    for (const unsigned char *c = (const unsigned char *)path; *c; c++) fprintf(to, "\\%03o", *c);
    fputs("\"\n", to);
    gt_status status = GT_OK;
    while ((status = gt_lines_next(lines, &line, error)) == GT_OK && line)
        fprintf(to, "%s\n", line);
    gt_lines_close(lines);
    return status;
}

gt_status own_source(own_program program, const char *path, int parameters, int method,
                     gt_source *out, gt_error *error) {
    static const char *const parts[][2] = {
        [OWN_PLAIN] = {own_plain_entry, EXPORT("own_plain", "gt_plain", "plain")},
        [OWN_HOST] = {own_host_entry, EXPORT("own_host", "gt_host", "host")},
        [OWN_BY_WARPS] = {own_device_entry, KERNEL("warp")},
        [OWN_BY_THREADS] = {own_device_entry, KERNEL("alone")},
    };
    const bool is_plain = program == OWN_PLAIN, is_for_host = program <= OWN_HOST;
    char *text = NULL;
    size_t bytes = 0;
    FILE *to = open_memstream(&text, &bytes);
    if (!to) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    fprintf(to, "#define GT_PARAMETERS %d\n#define GT_METHOD %d\n%s%s%s%s%s",
            is_plain ? 0 : parameters, method, own_common, is_plain ? DOUBLE_AS_REAL : own_real,
            own_language, is_plain ? "" : own_optimisers, parts[program][0]);
    gt_status status = copy_loss(path, to, error);
    fprintf(to, "\n" AFTER_THE_LOSS "%s%s\n", own_model, parts[program][1]);
    if (ferror(to) | fclose(to)) status = GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    if (status != GT_OK) free(text);
    *out = (gt_source){.text = status == GT_OK ? text : NULL,
                       .options = is_for_host ? host_options : device_options,
                       .path = path,
                       .empty_headers = c_headers};
    return status;
}
