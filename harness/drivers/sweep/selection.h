/* Decides which of a case's candidates a sweep must measure, given what the database holds. */
#pragma once

#include "harness/definitions/config/group.h"
#include "harness/library/core/sweep_case.h"
#include "harness/race/race.h"
#include "harness/store/results.h"

/* More candidates of one variant than the first are searched, and by default the second are tried.
 */
enum { LARGE_SPACE = 512, DEFAULT_SEARCH = 256 };

/* Why a candidate is measured. */
typedef enum due_reason {
    NOT_DUE,
    DUE_NEW,
    DUE_CODE,
    DUE_OPERATION,
    DUE_ENVIRONMENT,
    DUE_SCHEDULING,
    DUE_ASKED,
    DUE_SEED,
    DUE_SKIPPED,
    DUE_LIMIT,
    DUE_CONDITIONS,
    DUE_CLAIM,
    DUE_SEARCH,
    DUE_LEADER,
    DUE_REASONS
} due_reason;

typedef struct due_counts {
    size_t counts[DUE_REASONS];
    int64_t older_run; /* of an outcome from other software or thread settings; or 0 */
    size_t searched;   /* variants whose spaces are too large to try whole */
} due_counts;

enum { MOST_NEIGHBOUR_CASES = 3, MOST_LEADERS = 4 };

typedef struct selection {
    const gt_registry *registry;
    const gt_op *op;
    const settings *settings; /* with every default filled in */
    bool fresh, exhaustive, has_gpu;
    const case_results *known;
    const case_results
        *neighbours[MOST_NEIGHBOUR_CASES]; /* whose leaders go first; any may be NULL */
    const char *scheduling;                /* the fingerprint of the thread settings */
    const sweep_case *item;                /* whose features say which are likeliest; may be NULL */
} selection;

/* Gives the candidates to race, which may be none. A race includes the standing leaders, so that
 * the times that decide it all come from one run. Both outputs start zeroed. */
gt_status selection_make(const selection *rules, race_queue *out, due_counts *why, gt_error *error);

/* Whether the case has candidates and none is correct, though none was left without its time. */
bool selection_lacks_correct(const case_results *known);
