/* A lock file beside the database, for one operation. It lets one process race at a time, and holds
 * the name of the candidate that is running, so that the next process knows what ended this one. */
#pragma once

#include <gputune/variant.h>
#include <pthread.h>

/* Fixed sizes, since it is written to the file as it is. */
typedef struct claim_note {
    char candidate[GT_CANDIDATE_NAME_SIZE]; /* empty between candidates */
    char revision[32], label[256], fault[256];
} claim_note;

typedef struct claim {
    char *path; /* NULL if none is held */
    int file;
    pid_t process; /* so that a fork of it leaves the file alone */
    pthread_t thread;
    struct claim *next; /* among those that this process holds */
    double noted_at;
} claim;

/* Waits for the lock, and gives what an earlier process left. It gives GT_DECLINED if a signal ends
 * the wait. With a NULL database there is nothing to claim, and the other calls do nothing. */
gt_status claim_take(claim *out, const char *database, const char *op, claim_note *left,
                     gt_error *error);

gt_status claim_write(claim *held, const claim_note *note, gt_error *error);

/* Deletes the file, unless its note is to be kept for the next process. */
void claim_release(claim *held, bool keeps_note);
