#include "harness/worker/process.h"

#include "harness/util/clock.h"
#include "harness/util/interrupt.h"
#include "harness/util/units.h"
#include "harness/worker/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Between fork and exec, so only calls that are safe there. */
static _Noreturn void become_worker(int socket, pid_t parent, char *const *arguments) {
    /* It dies with the program, and leaves Ctrl-C to it. What a variant prints must not reach the
     * results. */
    signal(SIGINT, SIG_IGN);
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent &&
        dup2(STDERR_FILENO, STDOUT_FILENO) >= 0 && dup2(socket, WORKER_SOCKET) >= 0 &&
        fcntl(WORKER_SOCKET, F_SETFD, 0) == 0)
        execv("/proc/self/exe", arguments);
    _exit(127);
}

gt_status process_start(process *out, const strings *plugins, gt_error *error) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return GT_FAIL(error, GT_FAILED, "cannot start a worker: %s", strerror(errno));
    /* A pthreads OpenBLAS then spins for 2^22 cycles after its work, not for a tenth of a second.
     */
    setenv("OPENBLAS_THREAD_TIMEOUT", "22", 0);
    char **arguments = xcalloc(plugins->count + 3, sizeof *arguments);
    arguments[0] = "gputune";
    arguments[1] = WORKER_COMMAND;
    for (size_t i = 0; i < plugins->count; i++) arguments[i + 2] = plugins->items[i];
    const pid_t parent = getpid(), child = fork();
    if (child == 0) become_worker(ends[1], parent, arguments);
    const int cause = errno;
    free(arguments);
    close(ends[1]);
    if (child < 0) {
        close(ends[0]);
        return GT_FAIL(error, GT_FAILED, "cannot start a worker: %s", strerror(cause));
    }
    *out = (process){.pid = child, .socket = ends[0]};
    return GT_OK;
}

void process_start_here(process *out, const gt_registry *registry, embedder *owner) {
    *out = (process){.pid = getpid(), .here = worker_create(registry, owner), .embedder = owner};
}

/* Gives it `grace` seconds to leave by itself, and returns how it ended. */
static int reap(process *worker, double grace) {
    int ending = 0;
    close(worker->socket);
    const double until = clock_now() + grace;
    pid_t done = 0;
    while ((done = waitpid(worker->pid, &ending, WNOHANG)) == 0 && clock_now() < until)
        usleep(1000);
    if (done == 0) {
        kill(worker->pid, SIGKILL);
        while (waitpid(worker->pid, &ending, 0) < 0 && errno == EINTR) continue;
    }
    worker->pid = 0;
    return ending;
}

static answer await_reply(int socket, const request *asked, double timeout, wait_watcher *watcher) {
    /* Short waits, so that a signal which lands just before one is not missed for long. */
    static const double SLICE_S = 0.25;
    const double until = clock_now() + timeout;
    struct pollfd watched = {.fd = socket, .events = POLLIN};
    while (!interrupt_signal()) {
        if (watcher) watcher->notice(watcher, asked);
        const double left = until - clock_now();
        if (poll(&watched, 1, (int)ceil(1e3 * fmax(0, fmin(left, SLICE_S)))) > 0) return ANSWERED;
        if (left <= 0) return TIMED_OUT;
    }
    return INTERRUPTED;
}

answer process_ask(process *worker, const request *asked, size_t text_bytes, double timeout,
                   wait_watcher *watcher, reply *out) {
    if (worker->here) {
        const embedder *owner = worker->embedder;
        worker_answer(worker->here, asked, out);
        if (owner && (owner->has_stopped || owner->has_faulted)) return INTERRUPTED;
        return out->fatal ? CRASHED : ANSWERED;
    }
    const bool sent =
        send(worker->socket, asked, offsetof(request, text) + text_bytes, MSG_NOSIGNAL) >= 0;
    const answer waited = sent ? await_reply(worker->socket, asked, timeout, watcher) : CRASHED;
    const bool replied =
        waited == ANSWERED && recv(worker->socket, out, sizeof *out, 0) == (ssize_t)sizeof *out;
    if (replied && !out->fatal) return ANSWERED;

    const int ending = reap(worker, waited == ANSWERED && !replied ? 2 : 0);
    out->status = GT_FAILED;
    if (interrupt_signal()) return GT_FAIL(&out->error, INTERRUPTED, "interrupted");
    if (waited == TIMED_OUT)
        return GT_FAIL(&out->error, TIMED_OUT, "stopped after %s; --timeout allows longer",
                       say_time(timeout).text);
    if (replied) return CRASHED;
    if (WIFSIGNALED(ending) && WTERMSIG(ending) == SIGKILL)
        return GT_FAIL(&out->error, KILLED,
                       "the worker was killed, as happens when the host runs out of memory");
    if (WIFSIGNALED(ending))
        return GT_FAIL(&out->error, CRASHED, "the worker died of signal %d (%s)", WTERMSIG(ending),
                       strsignal(WTERMSIG(ending)));
    return GT_FAIL(&out->error, CRASHED, "the worker exited with status %d", WEXITSTATUS(ending));
}

void process_stop(process *worker) {
    if (worker->here)
        (void)worker_destroy(worker->here, NULL); /* as with another process, its results are in */
    else if (worker->pid)
        reap(worker, 10);
    *worker = (process){0};
}
