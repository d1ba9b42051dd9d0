/* A worker that seems never to die: when one is lost, the next request starts another, and reopens
 * the case. */
#ifndef HARNESS_RACE_SESSION_H
#define HARNESS_RACE_SESSION_H

#include "harness/worker/process.h"

typedef struct session {
    int device;
    environment environment;
    process worker;
    unsigned generation; /* changes whenever plans are lost */

    const gt_case *spec;
    int64_t seed;
    gt_status refusal; /* of the case's inputs, which are not made again for each candidate */
    gt_error why_refused;
    bool is_open;
    int round;            /* of the inputs in place; -1 if they must be loaded */
    size_t free_bytes[2]; /* by gt_home, when the inputs were loaded */
} session;

/* `device` -1 takes the first GPU if there is one. The session needs closing even after a failure.
 */
gt_status session_open(session *out, int device, gt_error *error);
void session_close(session *s);

/* `spec` must last until the next call. Nothing is sent yet. */
void session_set_case(session *s, const gt_case *spec, int64_t seed);

/* Makes sure of a worker, with the case open and a round of its inputs in place. GT_NO_MEMORY if it
 * does not fit. */
gt_status session_load(session *s, int round, gt_error *error);

/* For a request of the harness's own, where a lost worker is an error. */
gt_status session_request(session *s, request_kind kind, const char *text, reply *out,
                          gt_error *error);

/* For a request about a candidate, after session_load. */
answer session_ask(session *s, request_kind kind, const char *candidate, double timeout,
                   reply *out);

#endif
