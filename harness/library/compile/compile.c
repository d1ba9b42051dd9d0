/* From a source to a binary, through the cache or NVRTC. It needs no GPU. */
#include "harness/library/compile/binary.h"

#include "harness/library/compile/cache.h"
#include "harness/library/compile/compile_log.h"
#include "harness/library/compile/includes.h"
#include "harness/library/core/candidate.h"

#include <argz.h>
#include <ctype.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <nvrtc.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Strings one after another, as argz.h keeps them. */
typedef struct word_list {
    char *text;
    size_t bytes;
    bool lacks_memory;
} word_list;

__attribute__((format(printf, 2, 3))) static void add_word(word_list *list, const char *format,
                                                           ...) {
    char *word = NULL;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&word, format, arguments) < 0) word = NULL;
    va_end(arguments);
    list->lacks_memory |= !word || argz_add(&list->text, &list->bytes, word) != 0;
    free(word);
}

static gt_status checked(nvrtcResult code, gt_error *error) {
    return code == NVRTC_SUCCESS
               ? GT_OK
               : GT_FAIL(error, GT_FAILED, "NVRTC: %s", nvrtcGetErrorString(code));
}

/* The source's own options come after the defaults, which they override. */
static gt_status list_options(const gt_candidate *candidate, const gt_source *source,
                              int capability, word_list *out, gt_error *error) {
    add_word(out, "--gpu-architecture=sm_%d", capability);
    for (int i = 0, count = variant_param_count(candidate->variant); i < count; i++) {
        const gt_param *param = &candidate->variant->params[i];
        const size_t start = out->bytes + strlen("-D");
        add_word(out, "-D%s=%s", param->name, param->values[candidate->choice[i]]);
        for (char *c = out->text + start; !out->lacks_memory && *c != '='; c++)
            *c = isalnum((unsigned char)*c) ? (char)toupper((unsigned char)*c) : '_';
    }
    for (const char *const *each = source->folders; each && *each; each++)
        add_word(out, "-I%s", *each);
    for (const char *const *each = source->options; each && *each; each++)
        add_word(out, "%s", *each);
    /* The Toolkit's headers lie beside NVRTC's folder. */
    Dl_info nvrtc;
    const char *slash =
        dladdr(nvrtcGetErrorString(NVRTC_SUCCESS), &nvrtc) ? strrchr(nvrtc.dli_fname, '/') : NULL;
    for (int i = 0; slash && i < 2; i++)
        add_word(out, "-I%.*s/../include%s", (int)(slash - nvrtc.dli_fname), nvrtc.dli_fname,
                 i ? "/cccl" : "");
    return out->lacks_memory ? GT_FAIL(error, GT_NO_MEMORY, "out of memory") : GT_OK;
}

/* The compiler's log on one line, from its first error on. */
static gt_status explain(nvrtcProgram program, gt_error *error) {
    size_t size = 0, used = 0;
    GT_TRY(checked(nvrtcGetProgramLogSize(program, &size), error));
    char *log = calloc(1, size + 1);
    if (!log) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    const gt_status status = checked(nvrtcGetProgramLog(program, log), error);
    const char *from = strstr(log, "error") ? strstr(log, "error") : log;
    while (from > log && from[-1] != '\n') from--;
    for (; *from; from++)
        if (!isspace((unsigned char)*from) || (from[1] && !isspace((unsigned char)from[1])))
            log[used++] = (char)(isspace((unsigned char)*from) ? ' ' : *from);
    if (status == GT_OK) gt_error_set(error, "it does not compile: %.*s", (int)used, log);
    free(log);
    return GT_FAILED;
}

static gt_status collect(nvrtcProgram program, const word_list *names, binary *out,
                         gt_error *error) {
    size_t cubin_bytes = 0;
    GT_TRY(checked(nvrtcGetCUBINSize(program, &cubin_bytes), error));
    if (cubin_bytes == 0)
        return GT_FAIL(error, GT_FAILED,
                       "its options give no machine code: leave out those for intermediate code, "
                       "such as -dlto");
    *out = (binary){malloc(cubin_bytes), cubin_bytes};
    if (!out->data) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    GT_TRY(checked(nvrtcGetCUBIN(program, out->data), error));
    int failed = 0;
    for (const char *name = NULL, *lowered = NULL;
         (name = argz_next(names->text, names->bytes, name));) {
        GT_TRY(checked(nvrtcGetLoweredName(program, name, &lowered), error));
        failed |= argz_add(&out->data, &out->bytes, lowered);
    }
    failed |= argz_append(&out->data, &out->bytes, (const char *)&cubin_bytes, sizeof cubin_bytes);
    return failed ? GT_FAIL(error, GT_NO_MEMORY, "out of memory") : GT_OK;
}

const char *binary_names(binary compiled) {
    size_t cubin_bytes = 0;
    memcpy(&cubin_bytes, compiled.data + compiled.bytes - sizeof cubin_bytes, sizeof cubin_bytes);
    return compiled.data + cubin_bytes;
}

/* What one compilation is given. */
typedef struct request {
    const char *title;
    const gt_source *source;
    word_list options, names;
} request;

static gt_status build(nvrtcProgram program, const request *r, binary *out, gt_error *error) {
    for (const char *name = NULL; (name = argz_next(r->names.text, r->names.bytes, name));)
        GT_TRY(checked(nvrtcAddNameExpression(program, name), error));
    const size_t count = argz_count(r->options.text, r->options.bytes);
    char **options = calloc(count + 1, sizeof *options);
    if (!options) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    argz_extract(r->options.text, r->options.bytes, options);
    const nvrtcResult code = nvrtcCompileProgram(program, (int)count, (const char *const *)options);
    free(options);
    return code == NVRTC_SUCCESS ? collect(program, &r->names, out, error)
                                 : explain(program, error);
}

static gt_status run_nvrtc(const request *r, binary *out, gt_error *error) {
    nvrtcProgram program = NULL;
    GT_TRY(checked(nvrtcCreateProgram(&program, r->source->text, r->title, 0, NULL, NULL), error));
    const gt_status status = build(program, r, out, error);
    const nvrtcResult destroyed = nvrtcDestroyProgram(&program);
    return status == GT_OK ? checked(destroyed, error) : status;
}

static gt_status log_hash(digest hash, gt_error *error) {
    const char *path = getenv(COMPILE_LOG_VARIABLE);
    if (!path) return GT_OK;
    const int log = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    const bool is_written = log >= 0 && dprintf(log, "%s\n", hash.hex) > 0;
    if (log >= 0 && close(log) == 0 && is_written) return GT_OK;
    return GT_FAIL(error, GT_FAILED, "cannot write " COMPILE_LOG_VARIABLE "=%s: %s", path,
                   strerror(errno));
}

static gt_status compile_or_recall(const request *r, binary *out, gt_error *error) {
    source_hash before, after;
    int version[2];
    GT_TRY(includes_hash(r->source, &before, error));
    GT_TRY(log_hash(before.text, error));
    GT_TRY(checked(nvrtcVersion(&version[0], &version[1]), error));
    const digest parts[] = {before.text, hash_bytes(r->options.text, r->options.bytes),
                            hash_bytes(version, sizeof version)},
                 key = hash_bytes(parts, sizeof parts);
    out->data = before.is_complete ? cache_read(key, &out->bytes) : NULL;
    if (out->data) return GT_OK;

    GT_TRY(run_nvrtc(r, out, error));
    /* Files that a macro or an option names were not hashed, so the binary's hash covers them. */
    if (!before.is_complete) return log_hash(hash_bytes(out->data, out->bytes), error);
    /* A header that was edited meanwhile would put a new binary under the old key. */
    GT_TRY(includes_hash(r->source, &after, error));
    if (strcmp(before.text.hex, after.text.hex) == 0) cache_write(key, out->data, out->bytes);
    return GT_OK;
}

gt_status binary_compile(const gt_candidate *candidate, const gt_source *source, int capability,
                         binary *out, gt_error *error) {
    request r = {.title = candidate->variant->name, .source = source};
    *out = (binary){0};
    for (const char *const *name = source->names; name && *name; name++)
        add_word(&r.names, "&%s", *name);
    r.options.lacks_memory = r.names.lacks_memory;
    gt_status status = list_options(candidate, source, capability, &r.options, error);
    if (status == GT_OK) status = compile_or_recall(&r, out, error);
    free(r.options.text);
    free(r.names.text);
    if (status == GT_OK) return GT_OK;
    free(out->data);
    *out = (binary){0};
    return status;
}

gt_status gt_compile_module(const gt_candidate *candidate, const gt_source *source, int capability,
                            void **cubin, gt_error *error) {
    binary compiled;
    const gt_status status = binary_compile(candidate, source, capability, &compiled, error);
    *cubin = compiled.data;
    return status;
}

gt_status gt_compile(const gt_candidate *candidate, const char *source, int capability,
                     void **cubin, gt_error *error) {
    return gt_compile_module(candidate, &(gt_source){.text = source}, capability, cubin, error);
}
