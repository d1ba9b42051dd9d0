#include "harness/library/core/copy_threads.h"

#include <limits.h>
#include <linux/futex.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef __x86_64__
#include <emmintrin.h>
#endif

/* Twelve threads come near to filling PCIe 5, and more gain nothing. */
enum { MOST_THREADS = 12, PIECE_BYTES = 64 << 10, STOPPING = -1 };

/* A thread with nothing to do looks for work for this long before it sleeps. That spans the gaps
 * between the chunks of one transfer, where waking it again would cost more than a chunk takes. */
static const double SPIN_S = 300e-6;

/* A copy is cut into pieces, and a thread claims one by counting `unclaimed` down. Only then does
 * it read `to`, `from` and `bytes`, which stay as they are until `unfinished` is zero. */
struct copy_threads {
    atomic_int unclaimed; /* or STOPPING; threads sleep on it while it is zero */
    atomic_int unfinished, sleepers;
    char *to;
    const char *from;
    size_t bytes;
    pid_t process;
    int started;
    pthread_t ids[MOST_THREADS];
};

static int smaller(int a, int b) { return a < b ? a : b; }

int copy_threads_advised(size_t bytes) {
    const int useful =
        bytes / PIECE_BYTES < MOST_THREADS ? (int)(bytes / PIECE_BYTES) : MOST_THREADS;
    /* New threads inherit the affinity, which OMP_PROC_BIND may have narrowed to one core. */
    cpu_set_t allowed;
    const int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                                          : omp_get_num_procs();
    return smaller(smaller(cores, omp_get_max_threads()), useful);
}

#ifdef __x86_64__
/* Leaves the core to its other hardware thread for a moment. */
static void relax(void) { _mm_pause(); }

/* By non-temporal stores, which bypass the cache and need not read the lines that they replace.
 * memcpy uses them only for copies far larger than a piece. */
static void copy_piece(char *to, const char *from, size_t bytes) {
    enum { LINE = 64, PREFETCH_AHEAD = 2048 };
    const size_t to_line = -(uintptr_t)to % LINE;
    size_t at = to_line < bytes ? to_line : bytes;
    memcpy(to, from, at);
    for (; at + LINE <= bytes; at += LINE) {
        if (at + PREFETCH_AHEAD < bytes) _mm_prefetch(from + at + PREFETCH_AHEAD, _MM_HINT_T1);
        for (size_t i = 0; i < LINE; i += sizeof(__m128i))
            _mm_stream_si128((__m128i *)(to + at + i),
                             _mm_loadu_si128((const __m128i *)(from + at + i)));
    }
    memcpy(to + at, from + at, bytes - at);
    _mm_sfence(); /* such stores are not otherwise ordered before the piece is counted as done */
}
#else
static void relax(void) {}
static void copy_piece(char *to, const char *from, size_t bytes) { memcpy(to, from, bytes); }
#endif

/* Copies pieces until none is left to claim. */
static void take_part(copy_threads *t) {
    for (int left = atomic_load(&t->unclaimed); left > 0;) {
        if (!atomic_compare_exchange_weak(&t->unclaimed, &left, left - 1)) continue;
        const size_t start = (size_t)(left - 1) * PIECE_BYTES, rest = t->bytes - start;
        copy_piece(t->to + start, t->from + start, rest < PIECE_BYTES ? rest : PIECE_BYTES);
        atomic_fetch_sub(&t->unfinished, 1);
        left = atomic_load(&t->unclaimed);
    }
}

/* The kernel puts a thread to sleep only if `unclaimed` is still zero, so no waking is missed. */
static void await_work(copy_threads *t, double spin_s) {
    const double until = omp_get_wtime() + spin_s;
    while (atomic_load(&t->unclaimed) == 0 && omp_get_wtime() < until) relax();
    if (atomic_load(&t->unclaimed) != 0) return;
    atomic_fetch_add(&t->sleepers, 1);
    syscall(SYS_futex, &t->unclaimed, FUTEX_WAIT_PRIVATE, 0, NULL, NULL, 0);
    atomic_fetch_sub(&t->sleepers, 1);
}

static void announce(copy_threads *t, int unclaimed) {
    atomic_store(&t->unclaimed, unclaimed);
    if (atomic_load(&t->sleepers) > 0)
        syscall(SYS_futex, &t->unclaimed, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

static void *serve(void *context) {
    copy_threads *t = context;
    for (await_work(t, 0); atomic_load(&t->unclaimed) != STOPPING; await_work(t, SPIN_S))
        take_part(t);
    return NULL;
}

static gt_status stop(void *resource, gt_error *error) {
    copy_threads *t = resource;
    int failure = 0;
    announce(t, STOPPING);
    for (int i = 0; i < t->started && t->process == getpid() && !failure; i++)
        failure = pthread_join(t->ids[i], NULL);
    if (failure) return GT_FAIL(error, GT_FAILED, "pthread_join: %s", strerror(failure));
    free(t);
    return GT_OK;
}

gt_status copy_threads_create(resources *owned, int count, copy_threads **out, gt_error *error) {
    copy_threads *t = malloc(sizeof *t);
    if (!t) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    *t = (copy_threads){.process = getpid()};
    GT_TRY(resources_own(owned, t, stop, error));

    /* The program's signals are for its own threads. A fault in its memory still reaches its
     * handler. */
    sigset_t blocked, before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    while (t->started < smaller(count, MOST_THREADS) - 1 &&
           pthread_create(&t->ids[t->started], NULL, serve, t) == 0)
        t->started++;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    *out = t;
    return GT_OK;
}

void copy_threads_expect(copy_threads *threads, size_t bytes) {
    if (bytes > PIECE_BYTES) announce(threads, 0);
}

void copy_threads_copy(copy_threads *threads, void *to, const void *from, size_t bytes) {
    if (bytes <= PIECE_BYTES) {
        memcpy(to, from, bytes);
        return;
    }
    const int pieces = (int)((bytes + PIECE_BYTES - 1) / PIECE_BYTES);
    threads->to = to;
    threads->from = from;
    threads->bytes = bytes;
    atomic_store(&threads->unfinished, pieces);
    announce(threads, pieces);
    take_part(threads);

    /* A thread that is this late with its piece has lost its core, and may need this one. */
    const double until = omp_get_wtime() + SPIN_S;
    while (atomic_load(&threads->unfinished) > 0)
        if (omp_get_wtime() < until)
            relax();
        else
            sched_yield();
}
