#include "harness/commands/command.h"

#include "harness/library/core/text.h"
#include "harness/outputs/compare/comparison.h"
#include "harness/util/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const output_format formats[] = {
    {"text", ".txt", comparison_write_text},
    {"markdown", ".md", comparison_write_markdown},
    {"json", ".json", comparison_write_json},
    {0},
};

static gt_status read_threshold(const char *text, double *out, gt_error *error) {
    const size_t length = strlen(text);
    char *number = xformat("%.*s", (int)length - (text[length - 1] == '%'), text);
    double percent = NAN;
    const bool is_valid = gt_text_number(number, &percent) && percent >= 0 && isfinite(percent);
    free(number);
    *out = 1 + percent / 100;
    return is_valid ? GT_OK
                    : GT_FAIL(error, GT_INVALID,
                              "--threshold %s: it must be a percentage, such as 5", text);
}

static gt_status load_snapshot(const invocation *call, const char *source, snapshot *out,
                               gt_error *error) {
    char *path = snapshot_path(source);
    const gt_status status = protect_input(call, path, error);
    free(path);
    return status == GT_OK ? snapshot_load(source, out, error) : status;
}

static gt_status compare(const invocation *call, comparison *c, gt_error *error) {
    output_writer *write = NULL;
    GT_TRY(format_option(call, formats, &write, error));
    GT_TRY(read_threshold(option_or(call, "threshold", "5"), &c->threshold, error));
    GT_TRY(load_snapshot(call, call->words[0], &c->old, error));
    GT_TRY(load_snapshot(call, call->words[1], &c->new, error));
    comparison_make(c);
    /* A gate must not open because it had nothing to look at. */
    if (c->counts[UNTIMED] + c->counts[MISSING] == c->pair_count)
        return GT_FAIL(error, GT_INVALID, "%s and %s have timed no %s in common", c->old.source,
                       c->new.source,
                       c->winners_only ? "winners of a case" : "candidate on a case");
    GT_TRY(output_write(option(call, "output"), write, c, error));
    if (c->counts[MISSING])
        fprintf(stderr, "%s: %zu timed in %s, and not in %s\n",
                c->is_strict ? "Missing" : "Warning, which --strict makes an error",
                c->counts[MISSING], c->old.source, c->new.source);
    const size_t count = comparison_regressions(c);
    return count ? GT_FAIL(error, GT_WRONG, "%zu regression%s: %zu no longer correct, %zu slower",
                           count, plural((double)count), c->counts[BROKE], c->counts[SLOWER])
                 : GT_OK;
}

static gt_status run(const invocation *call, gt_error *error) {
    if (option(call, "runs"))
        return call->word_count == 1 && !option(call, "output") && !option(call, "format")
                   ? snapshot_write_runs(stdout, call->words[0], error)
                   : GT_FAIL(error, GT_INVALID, "--runs takes one database, and no -o or --format");
    if (call->word_count != 2)
        return GT_FAIL(error, GT_INVALID, "compare needs old results and new ones, as in: %s",
                       call->command->example);
    comparison c = {.winners_only = option(call, "winners") != NULL,
                    .gpu_only = option(call, "gpu-only") != NULL,
                    .is_strict = option(call, "strict") != NULL};
    const gt_status status = compare(call, &c, error);
    comparison_clear(&c);
    return status;
}

const command compare_command = {
    .name = "compare",
    .summary = "show what changed between two databases, runs or devices",
    .usage = "gputune compare OLD.db[:RUN] NEW.db[:RUN] [OPTION...]\n       gputune compare --runs "
             "FILE.db",
    .details =
        "Shows what got slower or faster, which winners changed, what stopped being correct, and "
        "how\n"
        "the environments differ. RUN is a run's number, or part of a device's name. It exits with "
        "1\n"
        "if a candidate has stopped being correct, or is surely slower by more than the threshold.",
    .example = "gputune compare before.db after.db",
    .options =
        {
            {"threshold", "PERCENT", "a smaller change is none (default: 5)", 0},
            {"winners", NULL, "compare only each case's best time, whichever candidate has it", 0},
            {"gpu-only", NULL, "leave out the CPU variants", 0},
            {"strict", NULL,
             "also exit with 1 if the new results lack something that the old timed", 0},
            {"format", "NAME",
             "text, markdown or json (default: by the file's extension; text with none)", 0},
            {"output", "FILE", "where to write it (default: standard output)", 'o'},
            {"runs", NULL, "list a database's runs, with their numbers", 0},
        },
    .run = run,
};
