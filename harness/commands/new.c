/* The plugin that this writes is the one in docs/examples/plugin, under another name. */
#include "harness/commands/command.h"
#include "harness/library/core/registry.h"

#include "harness/commands/skeleton.h"
#include "harness/library/compile/toolchain.h"
#include "harness/library/core/embed.h"

#include <ctype.h>
#include <dlfcn.h>
#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

EMBED(example_source, "docs/examples/plugin/axpy.c");
EMBED(example_config, "docs/examples/plugin/axpy.ini");
EMBED(example_makefile, "docs/examples/plugin/Makefile");

#define EXAMPLE_NAME "axpy"
#define EXAMPLE_PREFIX "/usr/local"

typedef struct copy {
    const char *text, *name, *prefix;
} copy;

static gt_status write_copy(FILE *file, const void *context, gt_error *error) {
    (void)error;
    const copy *c = context;
    for (const char *at = c->text; *at;) {
        const bool is_name = strncmp(at, EXAMPLE_NAME, strlen(EXAMPLE_NAME)) == 0,
                   is_prefix = strncmp(at, EXAMPLE_PREFIX, strlen(EXAMPLE_PREFIX)) == 0;
        if (is_name || is_prefix)
            fputs(is_name ? c->name : c->prefix, file);
        else
            fputc(*at, file);
        at += is_name ? strlen(EXAMPLE_NAME) : is_prefix ? strlen(EXAMPLE_PREFIX) : 1;
    }
    return GT_OK;
}

/* The folder above the library's, which holds the headers too, whether installed or just built. For
 * free(). */
static char *own_prefix(void) {
    Dl_info library;
    char *path = dladdr(dlsym(RTLD_NEXT, "gt_registry_create"), &library)
                     ? realpath(library.dli_fname, NULL)
                     : NULL;
    char *prefix = xstrdup(path ? dirname(dirname(path)) : EXAMPLE_PREFIX);
    free(path);
    return prefix;
}

static gt_status write_files(const char *name, const char *prefix, gt_error *error) {
    const char *const files[][3] = {{example_source, name, ".c"},
                                    {example_config, name, ".ini"},
                                    {example_makefile, "Makefile", ""}};
    gt_status status = GT_OK;
    for (size_t i = 0; i < sizeof files / sizeof *files && status == GT_OK; i++) {
        char *path = xformat("%s/%s%s", name, files[i][1], files[i][2]);
        status = output_write(path, write_copy, &(copy){files[i][0], name, prefix}, error);
        if (status == GT_OK) puts(path);
        free(path);
    }
    return status;
}

static gt_status run(const invocation *call, gt_error *error) {
    if (call->word_count != 1)
        return GT_FAIL(error, GT_INVALID, "new needs one name, as in: %s", call->command->example);
    const char *name = call->words[0];
    language written_in = LANGUAGE_C;
    const bool is_source = language_of(name, &written_in);
    if (is_source && written_in == LANGUAGE_CUDA)
        return skeleton_write(call->registry, name, error);
    if (is_source)
        return GT_FAIL(error, GT_INVALID,
                       "new drafts a config only from a .cu file. For %s, write one with the key "
                       "`call`, as docs/own-kernels.md shows",
                       name);
    bool is_plain = isalpha((unsigned char)*name) && strlen(name) < 64;
    for (const char *c = name; *c; c++)
        is_plain = is_plain && (isalnum((unsigned char)*c) || strchr("-_", *c));
    if (!is_plain)
        return GT_FAIL(
            error, GT_INVALID,
            "'%s' cannot be a name: use a letter, then up to 62 letters, digits, '-' and '_'",
            name);
    if (registry_name_is_taken(call->registry, name))
        return GT_FAIL(error, GT_INVALID,
                       "there is already an operation named %s; choose another name", name);
    if (mkdir(name, 0777) != 0)
        return GT_FAIL(error, GT_INVALID, "cannot make the folder %s: %s", name, strerror(errno));
    char *prefix = own_prefix();
    const gt_status status = write_files(name, prefix, error);
    free(prefix);
    if (status == GT_OK)
        fprintf(stderr, "Next: cd %s && make && gputune sweep %s.ini --plugin %s.so\n", name, name,
                name);
    return status;
}

const command new_command = {
    .name = "new",
    .summary = "write a config for your kernel, or a working plugin to start from",
    .usage = "gputune new NAME.cu\n       gputune new NAME",
    .details =
        "With NAME.cu, reads the signature of the kernel in that file, and writes NAME.ini to fill "
        "in.\n\n"
        "With NAME, makes that folder, with a plugin's source, its Makefile and a config. The "
        "plugin adds "
        "the\noperation NAME, with a loop on the CPU and a kernel whose block size is tuned.",
    .example = "gputune new blur.cu",
    .run = run,
};
