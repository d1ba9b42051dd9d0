/* What became of a candidate, and the names that the database has for that. */
#pragma once

#include <gputune/status.h>
#include <stdbool.h>
#include <stddef.h>

typedef enum outcome {
    OUTCOME_OK,
    OUTCOME_WRONG,
    OUTCOME_FAILED,
    OUTCOME_DECLINED,
    OUTCOME_CRASHED,
    OUTCOME_TIMEOUT,
    OUTCOME_SKIPPED,
    OUTCOMES
} outcome;

/* What lies behind an outcome, where later sweeps and tables must know. */
typedef enum cause {
    CAUSE_NONE,
    CAUSE_NO_GPU,
    CAUSE_BUDGET,
    CAUSE_HOPELESS,
    CAUSE_MEMORY,    /* which may be free another time */
    CAUSE_INPUTS,    /* the case's could not be made */
    CAUSE_DUPLICATE, /* another candidate of the race has the same code and launches */
    CAUSE_ESCAPE,    /* this and the rest are flaws of a candidate that is ok */
    CAUSE_LEAK,
    CAUSE_REMEMBERS,
    CAUSES
} cause;

/* The reason of a duplicate is this, and then the other's name. */
#define DUPLICATE_OF "its code and launches are those of "

const char *outcome_name(outcome status);
outcome outcome_named(const char *name); /* one that is unknown counts as skipped */
const char *cause_name(cause why);       /* NULL for none */
cause cause_named(const char *name);

static inline bool cause_is_flaw(cause why) { return why >= CAUSE_ESCAPE; }

/* By the number with each outcome: whether there are candidates and none is correct, for some other
 * reason than being skipped. */
bool outcomes_lack_correct(const size_t counts[OUTCOMES]);

/* GT_WRONG if that holds of any case, with a message that counts them. */
gt_status unanswered_status(size_t cases, gt_error *error);
