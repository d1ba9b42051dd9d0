#include "harness/library/compile/binary.h"

#include "harness/library/compile/cache.h"
#include "harness/library/compile/compile_log.h"

#include <argz.h>
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

size_t binary_code_bytes(binary compiled) {
    size_t bytes = 0;
    memcpy(&bytes, compiled.data + compiled.bytes - sizeof bytes, sizeof bytes);
    return bytes;
}

const char *binary_text(binary compiled, size_t index) {
    const char *text = compiled.data + binary_code_bytes(compiled);
    for (; index > 0; index--) text += strlen(text) + 1;
    return text;
}

gt_status binary_pack(char *code, size_t code_bytes, const char *const *texts, binary *out,
                      gt_error *error) {
    int failed = 0;
    out->data = code;
    out->bytes = code_bytes;
    for (; *texts; texts++) failed |= argz_add(&out->data, &out->bytes, *texts);
    failed |= argz_append(&out->data, &out->bytes, (const char *)&code_bytes, sizeof code_bytes);
    return failed ? GT_FAIL(error, GT_NO_MEMORY, "out of memory") : GT_OK;
}

/* The log on one line, from its first error on. */
static void explain(const char *log, gt_error *error) {
    char line[sizeof error->message];
    /* The linker's own "error:" comes after the line that says what it lacks. */
    const char *from = strstr(log, "undefined reference");
    if (!from) from = strstr(log, "error:") ? strstr(log, "error:") : log;
    size_t used = 0;
    while (from > log && from[-1] != '\n') from--;
    for (; *from && used < sizeof line; from++)
        if (!isspace((unsigned char)*from) || (from[1] && !isspace((unsigned char)from[1])))
            line[used++] = (char)(isspace((unsigned char)*from) ? ' ' : *from);
    gt_error_set(error, "it does not compile: %.*s", (int)used, line);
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

static gt_status recall(const gt_source *source, digest settings, compiler *compile,
                        const void *job, binary *out, char **log, gt_error *error) {
    source_hash before, after;
    GT_TRY(includes_hash(source, NULL, NULL, &before, error));
    GT_TRY(log_hash(before.text, error));
    const digest parts[] = {before.text, settings}, key = hash_bytes(parts, sizeof parts);
    out->data = before.is_complete ? cache_read(key, &out->bytes) : NULL;
    if (out->data) return GT_OK;

    GT_TRY(compile(job, out, log, error));
    /* Files that a macro or an option names were not hashed, so the code's hash covers them. */
    if (!before.is_complete) return log_hash(hash_bytes(out->data, binary_code_bytes(*out)), error);
    /* A header that was edited meanwhile would put a new binary under the old key. */
    GT_TRY(includes_hash(source, NULL, NULL, &after, error));
    if (strcmp(before.text.hex, after.text.hex) == 0) cache_write(key, out->data, out->bytes);
    return GT_OK;
}

gt_status binary_recall(const gt_source *source, digest settings, compiler *compile,
                        const void *job, binary *out, char **log, gt_error *error) {
    char *refusal = NULL;
    *out = (binary){0};
    const gt_status status = recall(source, settings, compile, job, out, &refusal, error);
    if (refusal) explain(refusal, error);
    if (log)
        *log = refusal;
    else
        free(refusal);
    if (status == GT_OK) return GT_OK;
    free(out->data);
    *out = (binary){0};
    return status;
}
