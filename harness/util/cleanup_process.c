#include "harness/util/cleanup_process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* Nothing is written to the pipe, so a read returns only once the parent has gone. */
static void await_parent(int pipe) {
    if (dup2(pipe, STDIN_FILENO) < 0) _exit(1);
    /* The parent's other pipes and sockets must close when it closes them. */
    if (syscall(SYS_close_range, STDIN_FILENO + 1, ~0U, 0) != 0)
        for (int file = (int)sysconf(_SC_OPEN_MAX); file > STDIN_FILENO; file--) close(file);
    if (read(STDIN_FILENO, &(char){0}, 1) != 0) _exit(1);
}

gt_status cleanup_process_start(cleanup_process *out, void (*clean)(const char *path),
                                const char *path, gt_error *error) {
    int ends[2] = {-1, -1};
    /* It is born with signals blocked, and put in a group of its own, so that what stops the whole
     * job spares it. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    const int cause = errno;
    if (child == 0) {
        close(ends[1]);
        await_parent(ends[0]);
        clean(path);
        _exit(0);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (ends[0] >= 0) close(ends[0]);
    if (child < 0) {
        if (ends[1] >= 0) close(ends[1]);
        return GT_FAIL(error, GT_FAILED, "cannot start a process to look after %s: %s", path,
                       strerror(cause));
    }
    (void)setpgid(child, child); /* if this fails, only a SIGKILL to the whole group stops it */
    *out = (cleanup_process){.pid = child, .pipe = ends[1]};
    return GT_OK;
}

void cleanup_process_stop(cleanup_process *j) {
    if (!j->pid) return;
    kill(j->pid, SIGKILL);
    while (waitpid(j->pid, NULL, 0) < 0 && errno == EINTR) continue;
    close(j->pipe);
    *j = (cleanup_process){0};
}
