#include "harness/worker/environment.h"

#include "harness/core/hash.h"
#include "harness/util/alloc.h"
#include "harness/util/build_id.h"

#include <stdlib.h>

/* Raise it when a race could crown a candidate that it now would not, so that the outcomes of every
 * operation, a plugin's too, become stale. */
#define RACE_RULES "race rules 2\n"

static void write_fingerprint(const gt_stack *stack, bool of_scheduling, char out[sizeof(digest)]) {
    char *text = xstrdup(RACE_RULES);
    for (const gt_fact *fact = stack->facts; fact < stack->facts + stack->fact_count; fact++)
        if (fact->matters && fact->is_scheduling == of_scheduling)
            xappend(&text, "%s=%s\n", fact->name, fact->value);
    snprintf(out, sizeof(digest), "%s", gt_hash_text(text).hex);
    free(text);
}

gt_status environment_read(const gpu *card, environment *out, gt_error *error) {
    gt_stack *stack = &out->stack;
    GT_TRY(gt_stack_read(stack, error));
    snprintf(out->no_gpu, sizeof out->no_gpu, "no GPU: %.200s", card->absence.message);
    if (card->present) gt_stack_note(stack, false, "gpu_uuid", "%s", card->uuid);
    if (card->nvml.max_sm_mhz)
        gt_stack_note(stack, false, "max_sm_mhz", "%u", card->nvml.max_sm_mhz);
    if (card->nvml.memory_mhz)
        gt_stack_note(stack, false, "memory_mhz", "%u", card->nvml.memory_mhz);
    if (card->present)
        gt_stack_note(stack, false, "head_start_us", "%.1f", 1e6 * card->head_start_s);
    if (card->present) gt_stack_note(stack, false, "event_gap_us", "%.2f", 1e6 * card->event_gap_s);
    gt_stack_note(stack, false, "compiler", "%s", __VERSION__);
    gt_stack_note(stack, false, "build", "%s", build_id);

    write_fingerprint(stack, false, out->fingerprint);
    write_fingerprint(stack, true, out->scheduling);
    return GT_OK;
}
