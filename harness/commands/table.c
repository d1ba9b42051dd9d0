#include "harness/commands/command.h"

#include "harness/commands/explain.h"
#include "harness/library/core/candidate.h"
#include "harness/outputs/table/formats.h"
#include "harness/util/units.h"

#include <string.h>

static const output_format formats[] = {
    {"text", ".txt", table_write_text},
    {"csv", ".csv", table_write_csv},
    {"json", ".json", table_write_json},
    {"header", ".h", table_write_header},
    {0},
};

static gt_status load_device(const invocation *call, all_results *all, const device_results **out,
                             gt_error *error) {
    GT_TRY(results_load(database_option(call), all, error));
    return results_choose_device(all, option(call, "device"), "give --device", out, error) == GT_OK
               ? GT_OK
               : GT_CONTEXT(error, GT_INVALID, "%s", database_option(call));
}

/* Why a case has no entry, or has another than its winner. */
typedef enum omission {
    STALE,
    NONE_CORRECT,
    NONE_SAFE,
    WINNER_UNSAFE,
    WINNER_LOST,
    NOTHING
} omission;

static omission omission_of(const case_results *each) {
    const result *pick = results_pick(each), *winner = results_winner(each);
    if (pick) return pick == winner ? NOTHING : winner ? WINNER_UNSAFE : WINNER_LOST;
    return winner ? NONE_SAFE : each->stale ? STALE : NONE_CORRECT;
}

static void say_what_is_left_out(const device_results *device) {
    static const char *const sentences[NOTHING][2] = {
        [STALE] = {"", " measured with other code or software. A sweep brings them back."},
        [NONE_CORRECT] = {"", " with no candidate that was timed and correct."},
        [NONE_SAFE] = {"", " whose correct candidates are all heuristic, allocate in run, leak or "
                           "escape their stream."},
        [WINNER_UNSAFE] = {"the winner of ", ", as it is heuristic, allocates in run, leaks or "
                                             "escapes its stream. The next best stands in."},
        [WINNER_LOST] = {"the winner of ", ", as it has since failed or changed, or was absent "
                                           "from a sweep. The next best stands in."}};
    size_t counts[NOTHING + 1] = {0};
    for (size_t i = 0; i < device->count; i++) counts[omission_of(&device->cases[i])]++;
    for (int why = 0; why < NOTHING; why++)
        if (counts[why])
            fprintf(stderr, "Left out: %s%zu case%s%s\n", sentences[why][0], counts[why],
                    plural((double)counts[why]), sentences[why][1]);
}

/* Only a sweep marks results as stale, and none may have run since an edit. */
static void warn_of_edits(const gt_registry *registry, const device_results *device) {
    strings told = {0};
    for (const case_results *each = device->cases; each < device->cases + device->count; each++) {
        const result *pick = results_pick(each);
        const gt_op *op = NULL;
        gt_candidate now;
        if (pick && (pick->flags & FROM_CONFIG) &&
            gt_registry_find_op(registry, each->op, &op, NULL) == GT_OK &&
            gt_registry_find_candidate(registry, op, pick->variant, &now, NULL) == GT_OK &&
            strcmp(now.variant->revision, pick->code.hex) != 0 &&
            strings_add_new(&told, pick->variant))
            fprintf(stderr, "Warning: the code of %s has changed since it was swept.\n",
                    pick->variant);
    }
    strings_clear(&told);
}

static gt_status write_table(const invocation *call, all_results *all, gt_error *error) {
    const char *path = option(call, "output");
    output_writer *write = NULL;
    const device_results *device = NULL;
    if (call->word_count)
        return GT_FAIL(error, GT_INVALID,
                       "table takes '%s' only with --explain; a database is named with --db",
                       call->words[0]);
    if (option(call, "table"))
        return GT_FAIL(error, GT_INVALID,
                       "--table is for --explain; the file to write is named with -o");
    GT_TRY(format_option(call, formats, &write, error));
    GT_TRY(protect_input(call, database_option(call), error));
    GT_TRY(load_device(call, all, &device, error));
    GT_TRY(output_write(path, write, device, error));
    say_what_is_left_out(device);
    warn_of_edits(call->registry, device);
    if (path && strcmp(path, "-") != 0) fprintf(stderr, "Tuning table: %s\n", path);
    return GT_OK;
}

static gt_status explain_table(const invocation *call, all_results *all, gt_error *error) {
    if (call->word_count == 0 || option(call, "output") || option(call, "format"))
        return GT_FAIL(error, GT_INVALID,
                       "--explain takes a case, and no -o or --format, as in: gputune table "
                       "--explain gemm n=40 batch=3000");
    json_t *document = NULL;
    const device_results *device = NULL;
    GT_TRY(option(call, "table") ? table_parse(option(call, "table"), &document, error)
                                 : load_device(call, all, &device, error));
    if (device) document = table_document(device);
    const gt_status status = document ? explain_pick(call, document, error)
                                      : GT_FAIL(error, GT_NO_MEMORY, "out of memory for the table");
    json_decref(document);
    return status;
}

static gt_status run(const invocation *call, gt_error *error) {
    all_results all = {0};
    const gt_status status =
        option(call, "explain") ? explain_table(call, &all, error) : write_table(call, &all, error);
    all_results_clear(&all);
    return status;
}

const command table_command = {
    .name = "table",
    .summary = "write the winners as a tuning table",
    .usage =
        "gputune table [OPTION...]\n       gputune table --explain OP [AXIS=VALUE...] [OPTION...]",
    .details = "Writes the fastest correct candidate for each case on one device.",
    .example = "gputune table --format json -o tuning.json",
    .options =
        {
            DATABASE_OPTION,
            {"device", "MODEL", "the device, or part of its name, if the database holds several",
             0},
            {"format", "NAME",
             "text, csv, json or header (default: by the file's extension; text with none)", 0},
            {"output", "FILE", "where to write it (default: standard output)", 'o'},
            {"explain", NULL, "say what the table picks for a case, and why", 0},
            {"table", "FILE", "with --explain: this table in JSON, not the database's", 0},
            PLUGIN_OPTION,
        },
    .run = run,
};
