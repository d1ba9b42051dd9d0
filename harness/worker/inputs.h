/* A case's inputs on the host, made once and never shown to a candidate, with what it takes to
 * check an answer. */
#pragma once

#include "harness/library/core/layout.h"
#include "harness/worker/protocol.h"

/* Where the latest round from ROUNDS on is kept. */
enum { UNSEEN = ROUNDS };

typedef struct inputs {
    const gt_op *op;
    gt_problem problem;
    uint64_t seed;
    const gt_port *ports;
    int count;
    /* The first two rounds share their fixed inputs. Outputs have no pointers. */
    gt_operand rounds[UNSEEN + 1][GT_MAX_OPERANDS];
    void *references[ROUNDS];
    bool made[ROUNDS];
    int unseen_round;                   /* the one that is kept at UNSEEN */
    gt_operand answer[GT_MAX_OPERANDS]; /* a round's inputs, with room for a candidate's outputs */
} inputs;

/* Describes the case, and allocates nothing for it. `out` starts zeroed, and needs closing even
 * after a failure. */
gt_status inputs_open(inputs *out, const gt_case *spec, uint64_t seed, gt_error *error);
void inputs_close(inputs *in);

/* What the rounds, their references and the answer will take. */
double inputs_bytes(const inputs *in);

/* Makes a round if need be, and points the answer at its inputs. */
gt_status inputs_select(inputs *in, int round, gt_error *error);

/* Makes a round from ROUNDS on, in place of the one before. */
gt_status inputs_make_unseen(inputs *in, int round, gt_error *error);

/* Checks the answer. Only an error within the tolerance passes. */
gt_status inputs_check(const inputs *in, int round, gt_verdict *verdict, gt_error *error);
