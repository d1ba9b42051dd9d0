#include "variants/fit/own/loss.h"

#include "variants/fit/own/purity.h"
#include "variants/fit/own/source.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* `exported` is the address of a pointer of any type. */
static gt_status load(own_loss *loss, own_program program, const char *symbol, void *exported,
                      gt_error *error) {
    gt_source source;
    GT_TRY(own_source(program, loss->path, loss->plain ? loss->plain->parameters : 0, 0, &source,
                      error));
    const gt_status status = gt_compile_for_host(&source, &loss->libraries[program], error);
    free((char *)source.text);
    if (status != GT_OK) return status == GT_FAILED ? GT_INVALID : status;
    const void *found = dlsym(loss->libraries[program], symbol);
    memcpy(exported, &found, sizeof found);
    return found ? GT_OK : GT_FAIL(error, GT_INVALID, "its library has no %s", symbol);
}

/* Each parameter names two of the output's columns. */
static gt_status check_names(const own_plain *plain, gt_error *error) {
    static const char *const taken[] = {"column", "start", "loss", "status", NULL};
    for (int i = 0; i < plain->parameters; i++) {
        const char *name = plain->name(i);
        bool is_taken = false;
        for (const char *const *each = taken; *each; each++) is_taken |= strcmp(name, *each) == 0;
        for (int j = 0; j < plain->parameters; j++) {
            const size_t length = strlen(plain->name(j));
            is_taken |=
                strncmp(name, plain->name(j), length) == 0 && strcmp(name + length, "_se") == 0;
        }
        if (is_taken)
            return GT_FAIL(error, GT_INVALID,
                           "the output has a column named %s already: rename that parameter", name);
    }
    return GT_OK;
}

static gt_status open_file(const char *path, own_loss *out, gt_error *error) {
    struct stat info;
    out->path = realpath(path, NULL);
    if (!out->path || stat(out->path, &info) != 0)
        return GT_FAIL(error, GT_INVALID, "%s", strerror(errno));
    if (!S_ISREG(info.st_mode) || info.st_size > GT_MOST_CODE_BYTES)
        return GT_FAIL(error, GT_INVALID, "a loss is a file of C or C++, of up to 1 MiB");
    GT_TRY(load(out, OWN_PLAIN, "gt_plain", &out->plain, error));
    GT_TRY(check_names(out->plain, error));
    GT_TRY(own_must_be_pure(out->plain, error));
    return load(out, OWN_HOST, "gt_host", &out->host, error);
}

gt_status own_loss_open(const char *path, own_loss *out, gt_error *error) {
    const gt_status status = open_file(path, out, error);
    return status == GT_OK ? GT_OK : GT_CONTEXT(error, status, "loss=%s", path);
}

void own_loss_close(own_loss *loss) {
    for (int i = 0; i < 2; i++)
        if (loss->libraries[i]) dlclose(loss->libraries[i]);
    free(loss->path);
    *loss = (own_loss){0};
}
