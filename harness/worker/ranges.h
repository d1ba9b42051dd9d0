/* NVTX ranges in the domain "gputune", one for each level. With no profiler a call only tests a
 * pointer. NVTX keeps a stack for each thread, so this state is the worker's main thread's. */
#pragma once

#include <stdbool.h>

/* A range's category is its level plus one. Traces hold these numbers, so they must not change. */
typedef enum range_level {
    LEVEL_OPERATION,
    LEVEL_CASE,
    LEVEL_VARIANT,
    LEVEL_PHASE,
    LEVEL_STAGE,
    LEVELS
} range_level;

#define RANGE_WARM_UP "warm-up"
#define RANGE_CHECK "check"
#define RANGE_PREPARE "prepare"
#define RANGE_RUN "run"

/* The last stage of a phase: the call has returned, and the timer waits for the device. */
#define RANGE_WAIT "timer waits"

enum { NO_COLOUR = -1 };

bool ranges_are_watched(void);

/* Ends the ranges at this level and below it. */
void ranges_keep(range_level levels);

/* The same, and then opens one in the colour of the range around it. */
void ranges_open(range_level level, const char *name);

/* Opens one unless the level has that name already. Colours are numbered from 0. */
void ranges_hold(range_level level, const char *name, int colour);

void ranges_mark(const char *text);
