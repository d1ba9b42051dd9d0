/* A process that cleans up if this one is killed, which no signal handler can do for SIGKILL. */
#ifndef HARNESS_UTIL_JANITOR_H
#define HARNESS_UTIL_JANITOR_H

#include <gputune/status.h>
#include <sys/types.h>

typedef struct janitor {
    pid_t pid; /* 0 if there is none */
    int pipe;
} janitor;

/* If this process ends before janitor_stop, `clean` runs on `path` in a fork of it, made now. */
gt_status janitor_start(janitor *out, void (*clean)(const char *path), const char *path,
                        gt_error *error);

/* Ends it with nothing cleaned. Takes one that is zeroed. */
void janitor_stop(janitor *j);

#endif
