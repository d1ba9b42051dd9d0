#include "harness/race/sources.h"

#include "harness/library/compile/compile_log.h"
#include "harness/util/alloc.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static gt_status log_failed(gt_error *error) {
    return GT_FAIL(error, GT_FAILED, "cannot keep the log of compiled kernels: %s",
                   strerror(errno));
}

gt_status sources_open_log(int *log, gt_error *error) {
    const int file = memfd_create("compile_log", MFD_CLOEXEC);
    if (file < 0) return log_failed(error);
    /* Workers inherit this copy, which their socket must not replace. */
    *log = fcntl(file, F_DUPFD, WORKER_SOCKET + 1);
    char *path = xformat("/proc/self/fd/%d", *log);
    const gt_status status =
        *log >= 0 && setenv(COMPILE_LOG_VARIABLE, path, 1) == 0 ? GT_OK : log_failed(error);
    free(path);
    close(file);
    return status;
}

void sources_close_log(int *log) {
    if (*log <= 0) return;
    unsetenv(COMPILE_LOG_VARIABLE);
    close(*log);
    *log = 0;
}

gt_status sources_collect(int log, request_kind kind, answer got, const reply *said,
                          digest *fingerprint, gt_error *error) {
    if (!log) return GT_OK;
    const off_t bytes = lseek(log, 0, SEEK_END);
    if (bytes < 0) return log_failed(error);
    const bool has_failed = kind == ASK_CREATE && (got == ANSWERED || got == CRASHED) &&
                            (said->status == GT_FAILED || said->status == GT_INVALID);
    if (bytes == 0 && !has_failed) return GT_OK;

    /* What prepare compiles is hashed together with the fingerprint of create. */
    const size_t before = kind == ASK_PREPARE ? strlen(fingerprint->hex) : 0;
    char *lines = xcalloc(before + (size_t)bytes + 1, 1);
    memcpy(lines, fingerprint->hex, before);
    const gt_status status =
        pread(log, lines + before, (size_t)bytes, 0) == bytes && ftruncate(log, 0) == 0
            ? GT_OK
            : log_failed(error);
    if (kind == ASK_CREATE || kind == ASK_PREPARE) *fingerprint = hash_text(lines);
    free(lines);
    return status;
}
