#include "harness/library/dispatch/load.h"

#include "harness/library/core/embed.h"
#include "harness/library/dispatch/read.h"

#include <string.h>

EMBED(h100_table, "results/h100.json");
EMBED(h200_table, "results/h200.json");

static const struct {
    const char *model; /* part of a GPU's name */
    const char *text;
} shipped[] = {{"H100", h100_table}, {"H200", h200_table}};

static gt_status parse_shipped(const environment *machine, json_t **out, gt_error *error) {
    for (size_t i = 0; i < sizeof shipped / sizeof *shipped; i++) {
        if (!machine->has_gpu || !strstr(machine->device, shipped[i].model)) continue;
        *out = json_loads(shipped[i].text, 0, NULL);
        return *out ? GT_OK : GT_FAIL(error, GT_NO_MEMORY, "out of memory for the shipped table");
    }
    return GT_OK;
}

static void compare(char *differences, size_t size, const char *name, const char *theirs,
                    const char *ours) {
    const size_t used = strlen(differences);
    if (theirs && strcmp(theirs, ours) != 0)
        snprintf(differences + used, size - used, "%s%.48s is %.256s, and the table's is %.256s",
                 used ? "; " : "", name, ours, theirs);
}

static gt_status hold_against(const json_t *document, const environment *machine, gt_error *error) {
    char differences[sizeof error->message] = "";
    const json_t *facts = json_object_get(document, "environment");
    compare(differences, sizeof differences, "the device",
            json_string_value(json_object_get(document, "device")), machine->device);
    compare(differences, sizeof differences, "gputune",
            json_string_value(json_object_get(document, "gputune")), GT_VERSION);
    for (const environment_fact *fact = machine->facts; fact < machine->facts + machine->fact_count;
         fact++)
        if (fact->matters && strcmp(fact->value, machine->device) != 0)
            compare(differences, sizeof differences, fact->name,
                    json_string_value(json_object_get(facts, fact->name)), fact->value);
    return differences[0] ? GT_FAIL(error, GT_MISMATCH, "%s", differences) : GT_OK;
}

gt_status table_load_for(const gt_registry *registry, const char *path, const environment *machine,
                         gt_table **out, gt_error *error) {
    json_t *document = NULL;
    GT_TRY(path ? table_parse(path, &document, error) : parse_shipped(machine, &document, error));
    gt_status status = table_bind(registry, document, out, error);
    if (status == GT_OK && (*out)->edited)
        status = GT_FAIL(error, GT_MISMATCH,
                         "the code of %s has changed since it was checked, so its entries are "
                         "passed over; sweep again",
                         (*out)->edited->name);
    if (status == GT_OK) status = hold_against(document, machine, error);
    json_decref(document);
    return status == GT_OK ? GT_OK
                           : GT_CONTEXT(error, status, "%s", path ? path : "the shipped table");
}

gt_status gt_table_load(const gt_registry *registry, const char *path, gt_table **out,
                        gt_error *error) {
    environment machine;
    GT_TRY(environment_read(registry, &machine, error));
    return table_load_for(registry, path, &machine, out, error);
}
