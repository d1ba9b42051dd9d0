#include "harness/commands/command.h"

#include "reports/report.h"

#include <malloc.h>
#include <string.h>

static gt_status run(const invocation *call, gt_error *error) {
    const char *path = option(call, "output");
    if (call->word_count)
        return GT_FAIL(error, GT_INVALID,
                       "report takes only options, not '%s'; a database is named with --db",
                       call->words[0]);
    if (!path) return GT_FAIL(error, GT_INVALID, "report needs -o FILE.html");
    GT_TRY(protect_input(call, database_option(call), error));
    if (has_any_extension(path) && !has_extension(path, ".html") && !has_extension(path, ".htm"))
        return GT_FAIL(error, GT_INVALID,
                       "-o %s: the report is HTML, so name it .html; a browser prints it to PDF",
                       path);
    mallopt(M_TOP_PAD, 64 << 20); /* else a large report's heap grows a page at a time */
    GT_TRY(report_write(database_option(call), path, error));
    if (strcmp(path, "-") != 0) fprintf(stderr, "Report: %s\n", path);
    return GT_OK;
}

const command report_command = {
    .name = "report",
    .summary = "write the results as one HTML file",
    .usage = "gputune report -o FILE.html [OPTION...]",
    .details = "Writes a page with what to use and what it gains, charts for each operation, every "
               "candidate's\noutcome, profiles and the tuning table. It needs no network, and no "
               "other file.",
    .example = "gputune report -o report.html",
    .options = {DATABASE_OPTION, {"output", "FILE", "where to write it", 'o'}},
    .run = run,
};
