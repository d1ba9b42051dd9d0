#include "harness/worker/fingerprint.h"

#include "harness/library/core/hash.h"
#include "harness/util/alloc.h"
#include "harness/util/build_id.h"

#include <stdlib.h>

/* Raise it when a race picked winners that it now would not, so that the outcomes of every
 * operation, a plugin's too, become stale. */
#define RACE_RULES "race rules 2\n"

static void write_fingerprint(const environment *machine, bool of_scheduling,
                              char out[sizeof(digest)]) {
    char *text = xstrdup(RACE_RULES);
    for (const environment_fact *fact = machine->facts; fact < machine->facts + machine->fact_count;
         fact++)
        if (fact->matters && fact->is_scheduling == of_scheduling)
            xappend(&text, "%s=%s\n", fact->name, fact->value);
    snprintf(out, sizeof(digest), "%s", hash_text(text).hex);
    free(text);
}

gt_status fingerprint_read(const gt_registry *registry, const gpu *card, environment *machine,
                           gt_error *error) {
    GT_TRY(environment_read(registry, machine, error));
    snprintf(machine->no_gpu, sizeof machine->no_gpu, "no GPU: %.200s", card->absence.message);
    if (card->present) environment_note(machine, false, "gpu_uuid", "%s", card->uuid);
    if (card->nvml.max_sm_mhz)
        environment_note(machine, false, "max_sm_mhz", "%u", card->nvml.max_sm_mhz);
    if (card->nvml.memory_mhz)
        environment_note(machine, false, "memory_mhz", "%u", card->nvml.memory_mhz);
    if (card->start)
        environment_note(machine, false, "head_start_us", "%.1f", 1e6 * card->head_start_s);
    if (card->start)
        environment_note(machine, false, "event_gap_us", "%.2f", 1e6 * card->event_gap_s);
    environment_note(machine, false, "compiler", "%s", __VERSION__);
    environment_note(machine, false, "build", "%s", build_id);

    write_fingerprint(machine, false, machine->fingerprint);
    write_fingerprint(machine, true, machine->scheduling);
    return GT_OK;
}
