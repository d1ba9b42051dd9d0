#include "harness/commands/workload.h"

#include "harness/definitions/config/config.h"
#include "harness/definitions/config/values.h"
#include "harness/drivers/compile/preflight.h"
#include "harness/library/compile/toolchain.h"
#include "harness/library/core/architectures.h"
#include "harness/util/clock.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

gt_status one_case_words(const invocation *call, groups *out, gt_error *error) {
    GT_TRY(groups_from_words(call->registry, call->words, call->word_count, out, error));
    for (const axis_values *each = out->items->axes;
         each < out->items->axes + out->items->axis_count; each++)
        if (each->values.count > 1)
            return GT_FAIL(error, GT_INVALID,
                           "%s takes one value for %s; `gputune sweep` takes several",
                           call->command->name, each->axis->name);
    return GT_OK;
}

gt_status operation_words(const invocation *call, int first_word, groups *out, gt_error *error) {
    const gt_op *op = NULL;
    for (int i = first_word; i < call->word_count; i++) {
        GT_TRY(gt_registry_find_op(call->registry, call->words[i], &op, error));
        PUSH(out->items, out->count)->op = op;
    }
    for (int i = 0; call->word_count == first_word && (op = gt_registry_op(call->registry, i)); i++)
        PUSH(out->items, out->count)->op = op;
    return GT_OK;
}

static gt_status read_groups(const invocation *call, groups *out, gt_error *error) {
    const char *first = call->words[0];
    const gt_op *op = NULL;
    const bool is_config = gt_registry_find_op(call->registry, first, &op, NULL) != GT_OK &&
                           (strpbrk(first, "./") || access(first, F_OK) == 0);
    if (!is_config)
        return groups_from_words(call->registry, call->words, call->word_count, out, error);
    if (language_of(first, &(language){0}))
        return GT_FAIL(error, GT_INVALID,
                       "%s is a source file, and %s takes a config that names it. `gputune new "
                       "NAME.cu` drafts one, and docs/own-kernels.md shows how to write one",
                       first, call->command->name);
    if (call->word_count > 1)
        return GT_FAIL(error, GT_INVALID,
                       "'%s' cannot follow a config; put it in a section of %s. For an operation "
                       "that the config defines, you can also give: OPERATION %s --plugin %s",
                       call->words[1], first, call->words[1], first);
    return config_read(call->registry, first, out, error);
}

gt_status patterns_check(const gt_registry *registry, const strings *patterns, const groups *within,
                         gt_error *error) {
    for (size_t i = 0; i < patterns->count; i++) {
        gt_status status = GT_INVALID;
        for (size_t g = 0; g < within->count && status != GT_OK; g++)
            status = pattern_check(registry, within->items[g].op, patterns->items[i], error);
        GT_TRY(status);
    }
    return GT_OK;
}

gt_status workload_read(const invocation *call, workload_form form, workload *out,
                        gt_error *error) {
    GT_TRY(settings_options(call, &out->settings, error));
    out->device = -1;
    if (!out->on_all_devices) GT_TRY(device_option(call, &out->device, error));
    if (call->word_count == 0)
        return GT_FAIL(error, GT_INVALID, "%s needs %san operation, as in: %s", call->command->name,
                       form == MANY_CASES ? "a config file or " : "", call->command->example);
    GT_TRY((form == ONE_CASE ? one_case_words : read_groups)(call, &out->groups, error));
    return patterns_check(call->registry, &out->settings.variants, &out->groups, error);
}

gt_status sweep_options_start(const invocation *call, sweep_options *out, gt_error *error) {
    const char *budget = option(call, "budget");
    *out = (sweep_options){.command = call->line,
                           .began = clock_now(),
                           .budget = INFINITY,
                           .fresh = option(call, "fresh") != NULL};
    return budget ? values_duration("budget", budget, &out->budget, error) : GT_OK;
}

gt_status workload_expand(const invocation *call, workload *work, bool has_gpu, gt_error *error) {
    cases_clear(&work->cases);
    work->cases.plugins = &call->plugins;
    return cases_expand(&work->groups, has_gpu, &work->cases, error);
}

gt_status workload_start(const invocation *call, workload *work, gt_error *error) {
    GT_TRY(work->in_process
               ? session_open_here(&work->worker, work->device, call->registry, NULL, error)
               : session_open(&work->worker, work->device, &call->plugins, error));
    gt_error notice;
    if (architectures_tell_of_ptx(work->worker.environment.limits.capability, &notice))
        fprintf(stderr, "Note: %s. It counts against no candidate.\n", notice.message);
    GT_TRY(workload_expand(call, work, work->worker.environment.has_gpu, error));
    return preflight_run(
        &(preflight){call->registry, &work->worker.environment, &work->settings, work->is_dry_run},
        &work->cases, error);
}

gt_status workload_recall(const invocation *call, const workload *work, const sweep_case *item,
                          case_results *out, gt_error *error) {
    store *db = NULL;
    if (access(database_option(call), F_OK) != 0) return GT_OK;
    GT_TRY(store_open(database_option(call), false, &db, error));
    return store_close(
        db, results_of_case(db, work->worker.environment.device, item->key, out, error), error);
}

gt_status workload_add_spaces(const invocation *call, const workload *work, const sweep_case *item,
                              const char *pattern, space_list *out, gt_error *error) {
    case_results known = {0};
    gt_status status = GT_OK;
    if (strcmp(pattern, WINNER_PATTERN) == 0) {
        status = workload_recall(call, work, item, &known, error);
        pattern = results_winner(&known) ? results_winner(&known)->name : NULL;
    }
    if (pattern)
        space_list_add(out, call->registry, item->group->op, pattern);
    else if (status == GT_OK)
        status = GT_FAIL(error, GT_INVALID, "%s has no winner for %s on %s; sweep it first",
                         database_option(call), item->label, work->worker.environment.device);
    case_results_clear(&known);
    return status;
}

gt_status workload_spaces(const invocation *call, const workload *work, const sweep_case *item,
                          space_list *out, gt_error *error) {
    const strings patterns = settings_combine(&work->settings, &item->group->settings).variants;
    for (size_t i = 0; i < patterns.count || i == 0; i++)
        GT_TRY(workload_add_spaces(call, work, item, patterns.count ? patterns.items[i] : "*", out,
                                   error));
    return GT_OK;
}

void workload_close(workload *work) {
    session_close(&work->worker);
    cases_clear(&work->cases);
    groups_clear(&work->groups);
    strings_clear(&work->settings.variants);
}
