#include "harness/drivers/embedded/claim.h"

#include "harness/util/alloc.h"
#include "harness/util/clock.h"
#include "harness/util/output.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* A job that is cancelled is no fault of the candidate that was running, unless that has run for
 * this long. */
static const double HUNG_S = 30;
static const int cancellations[] = {SIGTERM, SIGHUP};

static claim *claims;
static pthread_mutex_t claims_lock = PTHREAD_MUTEX_INITIALIZER;

static void acquit(int number) {
    for (const claim *held = claims; held; held = held->next)
        if (held->process == getpid() && clock_now() - held->noted_at < HUNG_S) unlink(held->path);
    raise(number); /* SA_RESETHAND has put the default back */
}

/* A handler of the program's own stays. */
static void replace_handlers(void (*old)(int), void (*new)(int)) {
    for (size_t i = 0; i < sizeof cancellations / sizeof *cancellations; i++) {
        struct sigaction now;
        if (sigaction(cancellations[i], NULL, &now) == 0 && now.sa_handler == old)
            sigaction(cancellations[i],
                      &(struct sigaction){.sa_handler = new, .sa_flags = SA_RESETHAND}, NULL);
    }
}

static gt_status failed(const char *path, gt_error *error) {
    return GT_FAIL(error, errno == EINTR ? GT_DECLINED : GT_FAILED, "%s: %s", path,
                   strerror(errno));
}

/* The last holder deletes the file, so one that was waited for may no longer be the lock. */
static gt_status lock(const char *path, int *out, gt_error *error) {
    for (struct stat info = {0}; info.st_nlink == 0;) {
        *out = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
        if (*out < 0) return failed(path, error);
        const gt_status status =
            flock(*out, LOCK_EX) == 0 && fstat(*out, &info) == 0 ? GT_OK : failed(path, error);
        if (status != GT_OK || info.st_nlink == 0) close(*out);
        GT_TRY(status);
    }
    return GT_OK;
}

static gt_status refuse_nesting(const char *path, gt_error *error) {
    bool is_nested = false;
    pthread_mutex_lock(&claims_lock);
    for (const claim *held = claims; held; held = held->next)
        is_nested |= pthread_equal(held->thread, pthread_self()) && same_file(held->path, path);
    pthread_mutex_unlock(&claims_lock);
    if (!is_nested) return GT_OK;
    return GT_FAIL(error, GT_INVALID,
                   "a race cannot run inside another that has its name and its database");
}

gt_status claim_take(claim *out, const char *database, const char *op, claim_note *left,
                     gt_error *error) {
    *out = (claim){0};
    *left = (claim_note){0};
    if (!database) return GT_OK;
    GT_TRY(output_make_way(database, error));
    char *path = xformat("%s-%s.lock", database, op);
    gt_status status = refuse_nesting(path, error);
    if (status == GT_OK) status = lock(path, &out->file, error);
    if (status != GT_OK) {
        free(path);
        return status;
    }
    if (pread(out->file, left, sizeof *left, 0) != (ssize_t)sizeof *left) *left = (claim_note){0};
    left->candidate[sizeof left->candidate - 1] = left->revision[sizeof left->revision - 1] =
        left->label[sizeof left->label - 1] = left->fault[sizeof left->fault - 1] = '\0';
    out->path = path;
    out->process = getpid();
    out->thread = pthread_self();
    out->noted_at = clock_now();
    pthread_mutex_lock(&claims_lock);
    out->next = claims;
    claims = out;
    replace_handlers(SIG_DFL, acquit);
    pthread_mutex_unlock(&claims_lock);
    return GT_OK;
}

gt_status claim_write(claim *held, const claim_note *note, gt_error *error) {
    held->noted_at = clock_now();
    return !held->path || pwrite(held->file, note, sizeof *note, 0) == (ssize_t)sizeof *note
               ? GT_OK
               : failed(held->path, error);
}

void claim_release(claim *held, bool keeps_note) {
    if (!held->path) return;
    pthread_mutex_lock(&claims_lock);
    claim **link = &claims;
    while (*link != held) link = &(*link)->next;
    *link = held->next;
    if (!claims) replace_handlers(acquit, SIG_DFL);
    pthread_mutex_unlock(&claims_lock);
    if (!keeps_note) unlink(held->path);
    /* A process that a candidate forked may share the descriptor, and so outlast its closing. */
    (void)flock(held->file, LOCK_UN);
    close(held->file);
    free(held->path);
    *held = (claim){0};
}
