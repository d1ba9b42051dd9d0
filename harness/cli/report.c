#include "harness/cli/command.h"

#include "reports/report.h"

#include <string.h>

static gt_status run(const invocation *call, gt_error *error) {
    const char *path = option(call, "output");
    if (call->word_count)
        return GT_FAIL(error, GT_INVALID,
                       "report takes only options, not '%s'; a database is named with --db",
                       call->words[0]);
    if (!path) return GT_FAIL(error, GT_INVALID, "report needs -o FILE.html");
    GT_TRY(protect_input(call, database_option(call), error));
    all_results all = {0};
    gt_status status = results_load(database_option(call), &all, error);
    if (status == GT_OK) status = output_write(path, report_write, &all, error);
    if (status == GT_OK && strcmp(path, "-") != 0) fprintf(stderr, "Report: %s\n", path);
    all_results_clear(&all);
    return status;
}

const command report_command = {
    .name = "report",
    .summary = "write the results as one HTML file",
    .usage = "gputune report -o FILE.html [OPTION...]",
    .details = "Writes a page with the winners, charts of time against size, and every candidate's "
               "outcome.\nIt needs no network, and no other file.",
    .example = "gputune report -o report.html",
    .options = {DATABASE_OPTION, {"output", "FILE", "where to write it", 'o'}},
    .run = run,
};
