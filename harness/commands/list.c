#include "harness/commands/command.h"

#include "harness/library/core/space.h"
#include "harness/library/core/text.h"

enum { MOST_SHOWN = 60 };

static void write_choices(const char *const *choices) {
    for (const char *const *choice = choices; choice && *choice; choice++)
        printf("%s%s", choice == choices ? "" : ", ", *choice);
}

static void write_axis(const gt_axis *axis) {
    printf("  %-16s %s\n  %-16s ", axis->name, axis->description, "");
    if (axis->type != GT_AXIS_CHOICE && axis->type != GT_AXIS_FILE) {
        char min[NUMBER_SIZE], max[NUMBER_SIZE];
        text_from_number(axis->min, min);
        text_from_number(axis->max, max);
        printf("%s to %s%s", min, max,
               axis->type == GT_AXIS_NAMES ? ", or names"
               : axis->choices             ? ", or "
                                           : "");
    }
    write_choices(axis->choices);
    if (axis->type == GT_AXIS_FILE) printf("%sa path", axis->choices ? ", or " : "");
    if (axis->preset) printf(" (default: %s)", axis->preset);
    putchar('\n');
}

static void write_variant(const gt_variant *variant) {
    printf("  %-20s %-7s %s%s\n", variant->name, gt_kind_name(variant->kind), variant->description,
           variant->flags & GT_HEURISTIC ? " (heuristic, so no table names it)" : "");
    for (const gt_param *param = variant->params; param && param->name; param++) {
        printf("      %s = ", param->name);
        write_choices(param->values);
        printf("%s%s\n", param->description ? ": " : "",
               param->description ? param->description : "");
    }
    if (!variant->allows) return;
    gt_candidate candidate;
    int shown = 0;
    bool more = gt_candidate_first(variant, &candidate);
    for (; more && shown < MOST_SHOWN; more = gt_candidate_next(&candidate), shown++) {
        char name[GT_CANDIDATE_NAME_SIZE];
        printf("%s %s",
               shown == 0  ? "      allowed:"
               : shown % 3 ? ""
                           : "\n              ",
               gt_candidate_name(&candidate, name));
    }
    gt_error why;
    if (space_walk_status(&(param_space){.origin.variant = variant}, &candidate, &why) != GT_OK)
        printf("%s      %s\n", shown ? "\n" : "", why.message);
    else
        puts(more ? " and more" : shown ? "" : "      allowed: none");
}

static gt_status write_op(const gt_registry *registry, const gt_op *op, gt_error *error) {
    static const char *const roles[] = {"fixed", "varying", "output", "in place"};
    gt_case *spec = NULL;
    GT_TRY(gt_case_create(op, &spec, error));
    printf("%s: %s\n\naxes:\n", op->name, op->description);
    for (int i = 0; gt_case_axis(spec, i); i++) write_axis(gt_case_axis(spec, i));
    gt_case_free(spec);
    puts("\noperands:");
    for (const gt_port *port = op->ports; port->name; port++)
        printf("  %-7s %-8s %s\n", port->name, roles[port->role],
               port->description ? port->description : "");
    puts("\nvariants:");
    for (int i = 0; gt_registry_variant(registry, op, i); i++)
        write_variant(gt_registry_variant(registry, op, i));
    return GT_OK;
}

static gt_status run(const invocation *call, gt_error *error) {
    const gt_op *op = NULL;
    if (call->word_count > 1) return GT_FAIL(error, GT_INVALID, "list takes at most one operation");
    if (call->word_count == 1) {
        GT_TRY(gt_registry_find_op(call->registry, call->words[0], &op, error));
        return write_op(call->registry, op, error);
    }
    for (int i = 0; (op = gt_registry_op(call->registry, i)); i++) {
        printf("%s: %s\n  axes:    ", op->name, op->description);
        for (const gt_axis *axis = op->axes; axis && axis->name; axis++) printf(" %s", axis->name);
        printf("\n  variants:");
        for (int j = 0; gt_registry_variant(call->registry, op, j); j++)
            printf(" %s", gt_registry_variant(call->registry, op, j)->name);
        puts("\n");
    }
    puts("Every operation also has the axes data, cache and reuse. `gputune list OP` says more.");
    return GT_OK;
}

const command list_command = {
    .name = "list",
    .summary = "show the operations, and one's axes, variants and parameters",
    .usage = "gputune list [OP]",
    .details = "Shows every operation, or the axes, operands, variants and parameters of one.",
    .example = "gputune list gemm",
    .options = {PLUGIN_OPTION},
    .run = run,
};
