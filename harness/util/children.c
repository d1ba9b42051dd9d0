#include "harness/util/children.h"

#include "harness/util/alloc.h"
#include "harness/util/clock.h"
#include "harness/util/interrupt.h"

#include <omp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

void *shared_alloc(size_t bytes) {
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

void shared_free(void *memory, size_t bytes) {
    if (memory) munmap(memory, bytes);
}

void children_run(int count, void (*job)(void *context), void *context, double until) {
    pid_t *children = xcalloc((size_t)count, sizeof *children);
    const pid_t parent = getpid();
    fflush(NULL);
    for (int i = 0; i < count; i++) {
        children[i] = fork();
        if (children[i] != 0) continue;
        setpgid(0, 0); /* so that the compilers that it starts can be stopped with it */
        if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent) job(context);
        _exit(0);
    }
    for (int i = 0; i < count; i++) {
        while (children[i] > 0 && waitpid(children[i], NULL, WNOHANG) == 0) {
            if (interrupt_signal() || clock_now() >= until) {
                kill(-children[i], SIGTERM); /* at which a compiler removes its temporary files */
                kill(children[i], SIGKILL);
            }
            usleep(500);
        }
    }
    free(children);
}

int core_count(void) { return omp_get_num_procs(); }
