/* The connection to a worker process. When a worker crashes or is stopped, the next request starts
 * another and opens the case again, so callers need not handle that. */
#pragma once

#include "harness/results/activity.h"
#include "harness/worker/process.h"

typedef struct session {
    int device;
    const strings *plugins;
    const gt_registry *here; /* for a worker in this process; otherwise NULL */
    embedder *embedder;      /* of that worker, or NULL */
    double stop_at;          /* no request but a drop is waited for past this; at first infinite */
    double step_timeout;     /* of the latest step; 0 before the first */
    environment environment;
    process worker;
    bool has_started;    /* that worker has a CUDA context, if there is a GPU */
    int compile_log;     /* see sources.h; 0 while there is none */
    unsigned generation; /* changes whenever plans are lost */
    double spent[ACTIVITIES];
    wait_watcher *on_wait; /* optional */

    const gt_case *spec;
    const char *label;
    int64_t seed;
    gt_status refusal; /* of the case's inputs, which are not made again for each candidate */
    gt_error why_refused;
    bool is_open;
    bool is_crowded; /* its race has more candidates than are alive at once, so losers get less time
                      */
    bool is_exhaustive;       /* so no candidate gives up on a forecast */
    int round;                /* of the inputs in place; -1 if they must be loaded */
    int unseen_rounds;        /* that this case has had */
    double start_s, inputs_s; /* what it took to start the worker and to make the inputs */
    free_memory room;         /* with the inputs loaded, and no plan alive */
} session;

/* `device` -1 takes the first GPU if there is one. The session needs closing even after a failure.
 */
gt_status session_open(session *out, int device, const strings *plugins, gt_error *error);

/* The same with the work done in this process, so that a candidate's crash or hang is the
 * program's. `owner` may be NULL. */
gt_status session_open_here(session *out, int device, const gt_registry *registry, embedder *owner,
                            gt_error *error);

/* Stops the worker. A later request starts a new one. */
void session_close(session *s);

/* `spec` and `label` must last until the next call. Nothing is sent yet. */
void session_set_case(session *s, const gt_case *spec, const char *label, int64_t seed);

static inline double session_reuse(const session *s) { return gt_case_real(s->spec, "reuse"); }

/* A round of inputs that no candidate has had, of the same kind as round `like`. */
static inline int session_unseen_round(session *s, int like) {
    return ROUNDS * ++s->unseen_rounds + like;
}

/* The next load makes its inputs again, even if they are those in place. */
static inline void session_forget_round(session *s) { s->round = -1; }

/* Makes sure of a worker, with the case open and a round of its inputs in place. If the fault is
 * the case's, `refusal` holds it too: GT_NO_MEMORY where it does not fit. */
gt_status session_load(session *s, int round, gt_error *error);

/* For a request of the harness's own, where a lost worker is an error. */
gt_status session_request(session *s, request_kind kind, const char *text, reply *out,
                          gt_error *error);

/* For a request about a candidate, after session_load. See gt_plan_set_patience. */
answer session_ask(session *s, request_kind kind, const char *candidate, double timeout,
                   double patience_s, reply *out);
