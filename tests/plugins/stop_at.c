/* For LD_PRELOAD. It sends the signal $SIGNAL to the process group at the call that $STOP_AT names,
 * so that a test can interrupt a write at a known point. With $NO_TMPFILE, it plays a file system
 * that has no unnamed files. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved names */
#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

/* $SKIP such calls pass first. The program's helpers lead no session, and are left alone. */
static void reach(const char *call) {
    static long seen;
    const char *wanted = getenv("STOP_AT"), *skip = getenv("SKIP"), *number = getenv("SIGNAL");
    if (wanted && number && strcmp(wanted, call) == 0 && getpgrp() == getsid(0) &&
        seen++ == (skip ? strtol(skip, NULL, 10) : 0))
        kill(0, (int)strtol(number, NULL, 10));
}

int fsync(int file) {
    reach("sync");
    return REAL(fsync)(file);
}

int fdatasync(int file) {
    reach("sync");
    return REAL(fdatasync)(file);
}

int rename(const char *from, const char *to) {
    reach("rename");
    return REAL(rename)(from, to);
}

int linkat(int from_folder, const char *from, int to_folder, const char *to, int flags) {
    reach("link");
    return REAL(linkat)(from_folder, from, to_folder, to, flags);
}

int open(const char *path, int flags, ...) {
    const int is_unnamed = (flags & O_TMPFILE) == O_TMPFILE;
    va_list arguments;
    va_start(arguments, flags);
    const mode_t mode = is_unnamed || (flags & O_CREAT) ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    if (is_unnamed && getenv("NO_TMPFILE")) return errno = EOPNOTSUPP, -1;
    return REAL(open)(path, flags, mode);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
