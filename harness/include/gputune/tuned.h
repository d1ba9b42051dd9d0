/* A plan whose candidate a tuning table chooses. It passes over candidates that decline or fail. */
#ifndef GPUTUNE_TUNED_H
#define GPUTUNE_TUNED_H

#include <gputune/plan.h>
#include <gputune/table.h>

#ifdef __cplusplus
extern "C" {
#endif

/* It belongs to one thread at a time, and to the device current at its creation. */
typedef struct gt_tuned gt_tuned;

/* For a built-in operation the sizes, the dtype and `data` come from `operands`, and `spec` gives
 * the rest, such as a tolerance. If a fixed input in CSR has its pointers, it is read now, to find
 * features such as its symmetry and bandwidth.
 *
 * `table` must outlive the plan; NULL loads the default table for this GPU. After the table's
 * picks come the operation's variants in their order, which starts with a safe default. */
gt_status gt_tuned_create(const gt_registry *registry, const gt_table *table, const gt_case *spec,
                          const gt_operand *operands, gt_stream stream, gt_tuned **out,
                          gt_error *error);

/* Takes the fixed inputs, as gt_plan_prepare does. An operation with none does not need it.
 * The indices of one in CSR are checked if it is on the host. */
gt_status gt_tuned_prepare(gt_tuned *plan, const gt_operand *operands, gt_error *error);

/* Runs the candidate, and allocates nothing while that succeeds. Outputs are as for gt_plan_run.
 *
 * Where the operation reports failure, as solve and fit do, it waits for that status. After a
 * failure it makes, prepares and runs the next candidate, which then stays until the next prepare.
 * If all fail it returns GT_FAILED, with the outputs of the last.
 *
 * While the stream is being captured in a graph, a candidate that cannot be is passed over for the
 * first that can. If there is none it gives GT_INVALID, and leaves the capture whole. */
gt_status gt_tuned_run(gt_tuned *plan, const gt_operand *operands, gt_error *error);

/* Frees the plan even when it returns an error. Takes NULL. */
gt_status gt_tuned_destroy(gt_tuned *plan, gt_error *error);

/* The candidate in use and where it came from, and its name. Both change when the plan falls back.
 */
const gt_pick *gt_tuned_pick(const gt_tuned *plan);
const char *gt_tuned_name(const gt_tuned *plan);

#ifdef __cplusplus
}
#endif
#endif
