/* A plan: one candidate, set up for one case. Programs and the harness run variants only through
 * this. */
#ifndef GPUTUNE_PLAN_H
#define GPUTUNE_PLAN_H

#include <gputune/op.h>
#include <gputune/variant.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The same type as cudaStream_t, without CUDA's headers. */
typedef struct CUstream_st *gt_stream;

/* For callers who name the candidate; tuned.h has a table choose it. A plan belongs to one thread
 * at a time, and to the device current at its creation.
 *
 * Operands on the host must be ready when a call is made. When it returns, those that it wrote are
 * complete, and the varying ones that it read may be reused, pinned or not. Operands on the device
 * are read and written in the order of the plan's stream.
 *
 * A call that uses the device gives GT_INVALID, and does nothing, while a CUDA error from earlier
 * work is pending in its thread; it does not clear that error. It does the same if the stream is
 * being captured in a graph and the call cannot be, which leaves the capture whole. */

/* Sizes come from `operands`, whose pointers are not read; `spec` gives the rest, such as a
 * tolerance. An operand on the host of a GPU variant, or on the device of a CPU variant, gets a
 * mirror where the variant works, and each later step pays for the copies.
 *
 * For large operands on the host, a GPU variant's plan also holds up to 32 MiB of pinned memory,
 * and threads that copy through it. They sleep between calls, and end with the plan. */
gt_status gt_plan_create(const gt_case *spec, const gt_candidate *candidate,
                         const gt_operand *operands, gt_stream stream, gt_plan **out,
                         gt_error *error);

/* Has each run wait for the operation's status output (gt_op.report), if it has one, so that
 * gt_plan_has_failed can tell. Call it before the first prepare. Sweeps time guarded plans. */
gt_status gt_plan_guard(gt_plan *plan, gt_error *error);

/* Whether the last run of a guarded plan returned GT_OK and its status output says that it failed.
 */
bool gt_plan_has_failed(const gt_plan *plan);

/* For a caller that has other candidates to try. In the steps that follow, a variant that iterates
 * may give GT_HOPELESS once it sees that a run would take longer than `seconds`; or with INFINITY,
 * that it will not converge. To see that, it may wait for the device and repeat work, so do not
 * time or capture those steps. Zero, as at first, has every step go to its end. */
void gt_plan_set_patience(gt_plan *plan, double seconds);

/* Whether a run waits for the device, so that it cannot be captured in a graph. */
bool gt_plan_blocks_host(const gt_plan *plan);

/* Whether a run can be captured: the variant is GT_CAPTURABLE, and the plan does not wait. */
bool gt_plan_is_capturable(const gt_plan *plan);

/* Takes the fixed inputs, which must stay in place and unchanged until the next prepare.
 * It is needed before the first run only where the operation has fixed inputs or the variant has
 * the step. */
gt_status gt_plan_prepare(gt_plan *plan, const gt_operand *operands, gt_error *error);

/* Refuses an output that overlaps another operand, a pointer that is not aligned for its elements,
 * and a fixed input other than the one that was prepared. */
gt_status gt_plan_run(gt_plan *plan, const gt_operand *operands, gt_error *error);

/* Frees what `prepare` acquired. The next prepare would do so too. */
gt_status gt_plan_unprepare(gt_plan *plan, gt_error *error);

/* Frees the plan even when it returns an error. Takes NULL. */
gt_status gt_plan_destroy(gt_plan *plan, gt_error *error);

/* False when `prepare` would neither compute nor copy anything. */
bool gt_plan_has_preparation(const gt_plan *plan);

/* The most that the plan has held at once through gt_plan_alloc, mirrors included. */
size_t gt_plan_peak_bytes(const gt_plan *plan, gt_home home);

/* GT_WRONG if the variant has written outside memory from gt_plan_scratch. It waits for the stream.
 */
gt_status gt_plan_verify(const gt_plan *plan, gt_error *error);

/* What the variant has said about itself through gt_plan_note. */
const gt_metrics *gt_plan_notes(const gt_plan *plan);

/* What the candidates of one race have found out about its inputs, as named numbers. Zero at first.
 */
typedef struct gt_findings {
    gt_metrics pages[8];
} gt_findings;

/* Lets the variant read and add to them. NULL, as at first, gives it none. */
void gt_plan_share_findings(gt_plan *plan, gt_findings *findings);

/* Has `watcher` told of each stage that the variant begins, and of its end by a NULL name. */
typedef void gt_stage_watcher(const char *name, void *context);
void gt_plan_watch_stages(gt_plan *plan, gt_stage_watcher *watcher, void *context);

/* For variants. What `create` acquires lasts as long as the plan, what `prepare` acquires lasts
 * until the next prepare, and what `run` acquires (see GT_ALLOCATES_IN_RUN) until it returns. */

/* `state_size` bytes, zero at first. */
void *gt_plan_state(gt_plan *plan);
gt_stream gt_plan_stream(const gt_plan *plan);
const gt_case *gt_plan_case(const gt_plan *plan);
const gt_candidate *gt_plan_candidate(const gt_plan *plan);

/* What gt_plan_set_patience gave. Within a stack of problems, it is what the earlier ones have
 * left. */
double gt_plan_patience(const gt_plan *plan);

/* Whether it may give up on an estimate of the time that it needs, as it may where it has findings.
 * If not, it gives up only once it has really spent its patience. */
bool gt_plan_may_forecast(const gt_plan *plan);

/* A finding can show a variant that it is hopeless, and must never change its answer. It is NaN
 * until a candidate sets it, and always outside a race. Names are cut as those of metrics are. */
double gt_plan_finding(const gt_plan *plan, const char *name);
void gt_plan_set_finding(const gt_plan *plan, const char *name, double value);

/* Tells what `run` has just written to the operation's report, where the variant knows. A guarded
 * plan then need not read that back from the device. */
void gt_plan_report(gt_plan *plan, bool has_failed);

/* Names what `prepare` or `run` does from here on, such as "product", for a profiler. The stage
 * lasts until the next, a NULL name, or the end of the step. Call it from the step's own thread. */
void gt_plan_stage(const gt_plan *plan, const char *name);

typedef enum gt_memory { GT_HOST_MEMORY = 0, GT_DEVICE_MEMORY = 1, GT_PINNED_MEMORY = 2 } gt_memory;

/* `pointer` is the address of a pointer of any type. The memory is not cleared. */
gt_status gt_plan_alloc(gt_plan *plan, gt_memory memory, size_t bytes, void *pointer,
                        gt_error *error);

/* For `create`. Memory where the variant works, between guard zones that a sweep's checks read. All
 * its bits are ones at first, and again at each later prepare. `name` is for messages, and must
 * outlive the plan. */
gt_status gt_plan_scratch(gt_plan *plan, const char *name, size_t bytes, void *pointer,
                          gt_error *error);

/* Records a figure, such as "registers", that a sweep stores among the candidate's metrics. */
void gt_plan_note(gt_plan *plan, const char *name, double value);

/* Frees, before its time, memory that the same step got from gt_plan_alloc. */
gt_status gt_plan_free(gt_plan *plan, void *memory, gt_error *error);

/* Has the plan release `resource`, latest first. If this call fails, it releases it at once. */
typedef gt_status gt_release(void *resource, gt_error *error);
gt_status gt_plan_own(gt_plan *plan, void *resource, gt_release *release, gt_error *error);

#ifdef __cplusplus
}
#endif
#endif
