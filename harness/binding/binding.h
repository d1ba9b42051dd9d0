/* What the Python package calls besides the public interface; python/gputune/_native.py mirrors it.
 * Definitions go in, and results come out, as JSON. None of it is public. */
#pragma once

#include "harness/worker/embedder.h"

/* The tasks that Python performs: those of an embedder, and these. */
typedef enum python_task {
    PYTHON_RUN = EMBEDDER_TASKS,
    PYTHON_CHECK,   /* of the latest run. Gives error and tolerance. */
    PYTHON_COMPILE, /* name: the candidates that are about to be tried, one to a line */
    PYTHON_CULPRIT  /* name and message: one that must not run, and why */
} python_task;

/* Python reads a task's arguments here, and writes its results. */
typedef struct mailbox {
    int status; /* a gt_status. If Python leaves it at NO_ANSWER, the race stops. */
    int number;
    const char *name;
    double error, tolerance;
    char message[sizeof(gt_error)]; /* why it failed, or else a warning */
    bool has_faulted;               /* either side sets it; see embedder.h */
    bool is_discarded;              /* see embedder.h */
    struct python_race *race;
} mailbox;

enum { NO_ANSWER = -1 };

/* Races the case that `json` defines (see definition.h), with these keys besides: "database",
 * "command", "device", "stream", "capture_stream", "search", "budget", "hides_launch",
 * "reuses", "retries" and "replays". `*out` is {"has_raced", "case"}, for binding_free; see
 * results.h. It gives GT_DECLINED, having done nothing, if a signal came while it waited for
 * another process. */
gt_status binding_race(const char *json, void (*perform)(int task), mailbox *box, char **out,
                       gt_error *error);

/* During a task, names what Python is about to run of its own accord, such as a reference. */
gt_status binding_enter(mailbox *box, const char *name, gt_error *error);

/* Waits for the device, and sets box->has_faulted if its context is lost. */
gt_status binding_drain(mailbox *box, gt_error *error);

/* Gives the cases that a database has for one device, which may be NULL, as an array. */
gt_status binding_results(const char *database, const char *device, char **out, gt_error *error);

/* Gives the names of a table's picks for the case that `json` defines, the best first. With
 * GT_MISMATCH it gives them too. */
gt_status binding_lookup(const char *json, const char *table, char **out, gt_error *error);

void binding_free(char *text);

/* A hash of a file's text, and of the files that it includes; or 0 if a macro names one of those.
 */
gt_status binding_source_version(const char *path, const char *text, uint64_t *out,
                                 gt_error *error);

/* The tolerance that a config's output of this type has. */
double binding_tolerance(const char *dtype);

/* The first of a table's columns, on the host, that is not all finite or that `test` holds for; or
 * -1. The test may be NULL. */
int64_t binding_find_column(const double *values, int64_t columns, int64_t rows,
                            bool (*test)(const double *column, int64_t rows));

void binding_evict(const void *memory, size_t bytes);
