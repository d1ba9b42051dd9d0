/* Whether a profiler is attached, and telling it what to capture. */
#pragma once

#include "harness/worker/protocol.h"

/* The environment variable by which a profiler or a sanitizer has attached itself; or NULL. */
const char *profiler_variable(void);

/* Whether one is attached; if so, it tells the user that the times will not be stored. */
bool profiler_forbids_storing(void);

/* A capture starts with marks, each "WHAT=VALUE", so that its trace can be read on any machine. */
#define MARK_CASE "case" /* a hash of its key */
#define MARK_SEED "seed"
#define MARK_DEVICE "device"  /* its name */
#define MARK_STACK "software" /* the environment's fingerprint */
#define MARK_FACT "fact "     /* then the fact's name */
#define MARK_DETAIL "detail " /* the same, for one that is no part of the fingerprint */

/* Both are for a process that is its own worker. */
gt_status profiler_start(const environment *machine, const char *case_key, int64_t seed,
                         gt_error *error);
gt_status profiler_stop(const environment *machine, gt_error *error);
