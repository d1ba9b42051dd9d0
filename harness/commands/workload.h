/* What a command that runs candidates starts from: its cases, and a worker. */
#pragma once

#include "harness/commands/command.h"
#include "harness/definitions/cases/cases.h"
#include "harness/drivers/sweep/sweep.h"
#include "harness/race/first_correct.h"
#include "harness/store/results.h"

/* It starts zeroed, and needs closing even after a failure. */
typedef struct workload {
    /* The command may set these first. */
    bool on_all_devices; /* --device is no index, and the worker starts on the first GPU */
    bool in_process;     /* this process is its own worker */
    bool is_dry_run;

    settings settings; /* the command line's */
    int device;
    groups groups;
    session worker;
    cases cases;
} workload;

/* "OP AXIS=VALUE..."; or else lists of values, or a config. */
typedef enum workload_form { ONE_CASE, MANY_CASES } workload_form;

/* Adds the group of "OP AXIS=VALUE...", and refuses a list of values. */
gt_status one_case_words(const invocation *call, groups *out, gt_error *error);

/* Adds an empty group for each operation that the words from `first_word` on name, or for all if
 * there are no such words. */
gt_status operation_words(const invocation *call, int first_word, groups *out, gt_error *error);

/* Refuses a pattern that names no candidate in any of the groups' operations. */
gt_status patterns_check(const gt_registry *registry, const strings *patterns, const groups *within,
                         gt_error *error);

/* Reads the settings, the device and the groups. */
gt_status workload_read(const invocation *call, workload_form form, workload *out, gt_error *error);

/* What every command that sweeps starts from: --budget and --fresh, with the clock started. */
gt_status sweep_options_start(const invocation *call, sweep_options *out, gt_error *error);

/* Makes the cases anew from the groups, for a machine with or without a GPU. */
gt_status workload_expand(const invocation *call, workload *work, bool has_gpu, gt_error *error);

/* Starts the worker, expands the cases for its device, and refuses mistakes in a config's variants.
 */
gt_status workload_start(const invocation *call, workload *work, gt_error *error);

/* What the database, if there is one, holds for a case on the worker's device. */
gt_status workload_recall(const invocation *call, const workload *work, const sweep_case *item,
                          case_results *out, gt_error *error);

/* Adds the spaces that a pattern names, `winner` among them; or those of all the case's patterns.
 */
gt_status workload_add_spaces(const invocation *call, const workload *work, const sweep_case *item,
                              const char *pattern, space_list *out, gt_error *error);
gt_status workload_spaces(const invocation *call, const workload *work, const sweep_case *item,
                          space_list *out, gt_error *error);

void workload_close(workload *work);
