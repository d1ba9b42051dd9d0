/* A process that cleans up if this one is killed, which no signal handler can do for SIGKILL. */
#pragma once

#include <gputune/status.h>
#include <sys/types.h>

typedef struct cleanup_process {
    pid_t pid; /* 0 if there is none */
    int pipe;
} cleanup_process;

/* If this process ends before cleanup_process_stop, `clean` runs on `path` in a fork of it, made
 * now. */
gt_status cleanup_process_start(cleanup_process *out, void (*clean)(const char *path),
                                const char *path, gt_error *error);

/* Ends it with nothing cleaned. Takes one that is zeroed. */
void cleanup_process_stop(cleanup_process *j);
