#include "harness/commands/command.h"

#include "harness/store/merge.h"
#include "harness/util/interrupt.h"
#include "harness/util/units.h"

#include <string.h>

static gt_status merge_all(const invocation *call, store *into, gt_error *error) {
    for (char **path = call->words; path < call->words + call->word_count; path++) {
        int64_t races = 0;
        const gt_status status = same_file(*path, option(call, "output"))
                                     ? GT_OK
                                     : merge_from(into, *path, &races, error);
        if (status != GT_OK) return GT_CONTEXT(error, status, "while merging %s", *path);
        fprintf(stderr, "%s: %lld new race%s\n", *path, (long long)races, plural((double)races));
        if (interrupt_signal())
            return GT_FAIL(error, GT_FAILED, "interrupted; the same command goes on from there");
    }
    return merge_write_holdings(stdout, into, error);
}

static gt_status run(const invocation *call, gt_error *error) {
    store *db = NULL;
    if (call->word_count == 0 || !option(call, "output"))
        return GT_FAIL(error, GT_INVALID,
                       "merge needs -o FILE and the databases to read, as in: %s",
                       call->command->example);
    if (strcmp(option(call, "output"), "-") == 0)
        return GT_FAIL(error, GT_INVALID, "-o -: a database must be a file");
    /* So that one bad name stops it before anything is written. */
    for (int i = 0; i < call->word_count; i++) {
        GT_TRY(store_open(call->words[i], false, &db, error));
        GT_TRY(store_close(db, store_check(db, error), error));
    }
    interrupt_catch();
    GT_TRY(store_open(option(call, "output"), true, &db, error));
    GT_TRY(store_close(db, merge_all(call, db, error), error));
    fprintf(stderr, "Database: %s\n", option(call, "output"));
    return GT_OK;
}

const command merge_command = {
    .name = "merge",
    .summary = "join databases",
    .usage = "gputune merge -o OUT.db IN.db...",
    .details =
        "Adds to OUT.db, which may exist, the runs that it lacks. Devices stay apart, and the "
        "latest\noutcome counts. Merging the same database again changes nothing.",
    .example = "gputune merge -o all.db shard-*.db",
    .options = {{"output", "FILE", "the database to add to", 'o'}},
    .run = run,
};
