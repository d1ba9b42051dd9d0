/* A case's inputs on the host, made once and never shown to a candidate, with what it takes to
 * check an answer. */
#ifndef HARNESS_WORKER_INPUTS_H
#define HARNESS_WORKER_INPUTS_H

#include <gputune/op.h>

/* Round 0 is timed. Round 1 has new varying inputs, for the check after timing. */
enum { ROUNDS = 2 };

typedef struct inputs {
    const gt_op *op;
    gt_problem problem;
    uint64_t seed;
    int count;
    /* The rounds share their fixed inputs, and their outputs have no pointers. */
    gt_operand rounds[ROUNDS][GT_MAX_OPERANDS];
    void *references[ROUNDS];
    bool made[ROUNDS];
    gt_operand answer[GT_MAX_OPERANDS]; /* a round's inputs, with room for a candidate's outputs */
} inputs;

static inline bool role_is_read(gt_role role) { return role != GT_OUTPUT; }
static inline bool role_is_written(gt_role role) {
    return role == GT_OUTPUT || role == GT_IN_PLACE;
}

/* Describes the case, and allocates nothing for it. `out` starts zeroed, and needs closing even
 * after a failure. */
gt_status inputs_open(inputs *out, const gt_case *spec, uint64_t seed, gt_error *error);
void inputs_close(inputs *in);

/* What both rounds, their references and the answer will take. */
double inputs_bytes(const inputs *in);

/* Makes a round if need be, and points the answer at its inputs. */
gt_status inputs_select(inputs *in, int round, gt_error *error);

/* Checks the answer. Only an error within the tolerance passes. */
gt_status inputs_check(const inputs *in, int round, gt_verdict *verdict, gt_error *error);

#endif
