/* The table of commands, and how a status becomes an exit status. */
#include "harness/commands/options.h"
#include "harness/definitions/config/config.h"
#include "harness/library/core/text.h"
#include "harness/util/build_id.h"
#include "harness/util/interrupt.h"
#include "harness/util/shell.h"
#include "harness/worker/protocol.h"
#include "harness/worker/worker.h"

#include <errno.h>
#include <gputune/plugin.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static const command *const commands[] = {&list_command,
                                          &sweep_command,
                                          &table_command,
                                          &tune_command,
                                          &report_command,
                                          &run_command,
                                          &profile_command,
                                          &bench_command,
                                          &compare_command,
                                          &merge_command,
                                          &audit_command,
                                          &new_command,
                                          NULL};

static void write_overview(FILE *file) {
    fputs("gputune races implementations of an operation, and finds the fastest correct one for "
          "each size.\n\n"
          "usage: gputune COMMAND [ARGUMENT...]\n\ncommands:\n",
          file);
    for (const command *const *each = commands; *each; each++)
        fprintf(file, "  %-8s %s\n", (*each)->name, (*each)->summary);
    fprintf(file, "\n`gputune COMMAND --help` says more.\n\nexample:\n  %s\n",
            sweep_command.example);
}

static gt_status find_command(const char *name, const command **out, gt_error *error) {
    text_options options = {.given = name};
    for (const command *const *each = commands; *each; each++) {
        *out = *each;
        if (strcmp((*each)->name, name) == 0) return GT_OK;
        text_offer(&options, (*each)->name);
    }
    text_unknown(&options, "command", error);
    return GT_INVALID;
}

static gt_status load_plugins(gt_registry *registry, char *const *paths, size_t count,
                              gt_error *error) {
    for (size_t i = 0; i < count; i++) GT_TRY(gt_registry_load_plugin(registry, paths[i], error));
    return GT_OK;
}

/* A config that is swept is its own plugin, after those that it may build on. */
static gt_status load_own_definitions(gt_registry *registry, invocation *call, gt_error *error) {
    const char *path = call->command->takes_config && call->word_count ? call->words[0] : NULL;
    if (!path || gt_registry_find_op(registry, path, &(const gt_op *){NULL}, NULL) == GT_OK ||
        !config_has_definitions(path))
        return GT_OK;
    for (size_t i = 0; i < call->plugins.count; i++)
        if (same_file(call->plugins.items[i], path)) return GT_OK;
    strings_add(&call->plugins, path);
    return gt_registry_load_plugin(registry, path, error);
}

static gt_status dispatch(gt_registry *registry, invocation *call, int argc, char **argv,
                          gt_error *error) {
    bool wants_help = strcmp(argv[0], "help") == 0 || strcmp(argv[0], "--help") == 0 ||
                      strcmp(argv[0], "-h") == 0;
    if (strcmp(argv[0], "--version") == 0) {
        printf("gputune %s\n", build_id);
        return GT_OK;
    }
    if (wants_help && argc == 1) {
        write_overview(stdout);
        return GT_OK;
    }
    GT_TRY(find_command(argv[wants_help], &call->command, error));
    GT_TRY(options_parse(call, argc - 1, argv + 1, &wants_help, error));
    if (wants_help) {
        options_write_help(call->command);
        return GT_OK;
    }
    GT_TRY(load_plugins(registry, call->plugins.items, call->plugins.count, error));
    GT_TRY(load_own_definitions(registry, call, error));
    return call->command->run(call, error);
}

static gt_status carry_out(gt_registry *registry, int argc, char **argv, gt_error *error) {
    if (strcmp(argv[1], WORKER_COMMAND) == 0) {
        GT_TRY(load_plugins(registry, argv + 2, (size_t)argc - 2, error));
        return worker_serve(registry, error);
    }
    char *line = NULL;
    for (int i = 0; i < argc; i++) shell_append(&line, i ? argv[i] : "gputune");
    invocation call = {.registry = registry, .line = line};
    const gt_status status = dispatch(registry, &call, argc - 1, argv + 1, error);
    strings_clear(&call.plugins);
    strings_clear(&call.passed_on);
    free(line);
    return status;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        write_overview(stderr);
        return 2;
    }
    signal(SIGXFSZ, SIG_IGN); /* so that a write past a size limit is an error like any other */
    gt_registry *registry = NULL;
    gt_error error = {""};
    gt_status status = gt_registry_create(&registry, &error);
    if (status == GT_OK) status = carry_out(registry, argc, argv, &error);
    gt_registry_free(registry);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == GT_OK)
        status = GT_FAIL(&error, GT_FAILED, "cannot write standard output: %s", strerror(errno));
    if (status == GT_OK) return 0;
    fprintf(stderr, "gputune: %s\n", error.message);
    if (interrupt_signal()) return 128 + interrupt_signal();
    return status == GT_WRONG ? 1 : 2;
}
