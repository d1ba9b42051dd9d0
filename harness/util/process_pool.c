#include "harness/util/process_pool.h"

#include "harness/util/alloc.h"
#include "harness/util/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STREAMS = 2, CHUNK = 1 << 16, SLICE_MS = 250 };

typedef struct member {
    pid_t pid;
    bool is_mid_line[STREAMS];
} member;

typedef struct process_pool {
    int count, started;
    const char *noun;
    pool_job *job;
    void *context;
    member *members;
    struct pollfd *pipes; /* each member's standard output, then its standard error */
} process_pool;

/* With too few cores for two each, or where the kernel refuses, the jobs share them all. */
static void take_cores(int index, int count) {
    cpu_set_t all, own;
    if (sched_getaffinity(0, sizeof all, &all) != 0 || CPU_COUNT(&all) < 2 * count) return;
    CPU_ZERO(&own);
    for (int cpu = 0, seen = 0, each = CPU_COUNT(&all) / count; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &all) && seen++ / each == index) CPU_SET(cpu, &own);
    (void)sched_setaffinity(0, sizeof own, &own);
}

static _Noreturn void work(const process_pool *c, int out, int err) {
    static char buffer[CHUNK]; /* so that what is printed between flushes stays together */
    gt_error error = {""};
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || dup2(out, STDOUT_FILENO) < 0 ||
        dup2(err, STDERR_FILENO) < 0 || setvbuf(stdout, buffer, _IOFBF, sizeof buffer) != 0)
        _exit(GT_FAILED);
    take_cores(c->started, c->count);
    const gt_status status = c->job(c->started, c->context, &error);
    if (status != GT_OK) fprintf(stderr, "%s\n", error.message);
    _exit(fflush(stdout) == 0 ? (int)status : GT_FAILED);
}

static gt_status start_next(process_pool *c, gt_error *error) {
    int ends[STREAMS][2] = {{-1, -1}, {-1, -1}};
    const pid_t child =
        pipe2(ends[0], O_CLOEXEC) == 0 && pipe2(ends[1], O_CLOEXEC) == 0 ? fork() : -1;
    if (child == 0) work(c, ends[0][1], ends[1][1]);
    const int cause = errno;
    for (int i = 0; i < STREAMS; i++) {
        if (ends[i][1] >= 0) close(ends[i][1]);
        if (ends[i][0] >= 0 && child < 0) close(ends[i][0]);
        c->pipes[STREAMS * c->started + i] = (struct pollfd){.fd = ends[i][0], .events = POLLIN};
    }
    if (child < 0)
        return GT_FAIL(error, GT_FAILED, "cannot start a process for %s %d: %s", c->noun,
                       c->started, strerror(cause));
    c->members[c->started++].pid = child;
    return GT_OK;
}

/* False at the pipe's end. */
static bool pass_on(process_pool *c, int pipe_index) {
    char text[CHUNK];
    const ssize_t length = read(c->pipes[pipe_index].fd, text, sizeof text);
    FILE *to = pipe_index % STREAMS ? stderr : stdout;
    bool *is_mid_line = &c->members[pipe_index / STREAMS].is_mid_line[pipe_index % STREAMS];
    for (ssize_t i = 0; i < length; i++) {
        if (!*is_mid_line && text[i] != '\n') fprintf(to, "%s %d: ", c->noun, pipe_index / STREAMS);
        fputc(text[i], to);
        *is_mid_line = text[i] != '\n';
    }
    fflush(to);
    return length > 0 || (length < 0 && errno == EINTR);
}

static void listen_to_all(process_pool *c, bool must_stop) {
    bool were_told = false;
    for (int open = STREAMS * c->started; open > 0;) {
        for (int i = 0; i < c->started && !were_told && (must_stop || interrupt_signal()); i++)
            kill(c->members[i].pid, SIGTERM);
        were_told = must_stop || interrupt_signal();
        if (poll(c->pipes, (nfds_t)STREAMS * (nfds_t)c->started, SLICE_MS) <= 0) continue;
        for (int i = 0; i < STREAMS * c->started; i++) {
            if (!c->pipes[i].revents || pass_on(c, i)) continue;
            close(c->pipes[i].fd);
            c->pipes[i].fd = -1;
            open--;
        }
    }
}

static gt_status status_of(pid_t pid) {
    int ending = 0;
    while (waitpid(pid, &ending, 0) < 0)
        if (errno != EINTR) return GT_FAILED;
    const int code = WIFEXITED(ending) ? WEXITSTATUS(ending) : GT_FAILED;
    return code == GT_OK || code == GT_WRONG ? (gt_status)code : GT_FAILED;
}

static gt_status collect(const process_pool *c, gt_error *error) {
    char *wrong = NULL, *failed = NULL;
    for (int i = 0; i < c->started; i++) {
        const gt_status status = status_of(c->members[i].pid);
        char **list = status == GT_WRONG ? &wrong : &failed;
        if (status != GT_OK) xappend(list, "%s%s %d", *list ? ", " : "", c->noun, i);
    }
    const gt_status worst =
        failed  ? GT_FAIL(error, GT_FAILED, "%s did not finish", failed)
        : wrong ? GT_FAIL(error, GT_WRONG, "a case has no correct candidate on %s", wrong)
                : GT_OK;
    free(wrong);
    free(failed);
    return worst;
}

gt_status process_pool_run(int count, const char *noun, pool_job *job, void *context,
                           gt_error *error) {
    process_pool c = {count,
                      0,
                      noun,
                      job,
                      context,
                      xcalloc((size_t)count, sizeof(member)),
                      xcalloc((size_t)count, STREAMS * sizeof(struct pollfd))};
    gt_status status = GT_OK;
    fflush(NULL); /* or each child would print again what is waiting */
    while (status == GT_OK && c.started < count) status = start_next(&c, error);
    listen_to_all(&c, status != GT_OK);
    const gt_status worst = collect(&c, status == GT_OK ? error : NULL);
    free(c.members);
    free(c.pipes);
    return status == GT_OK ? worst : status;
}
