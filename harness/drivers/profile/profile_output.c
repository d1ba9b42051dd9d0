#include "harness/drivers/profile/profile_output.h"

#include "harness/drivers/profile/diagnosis.h"
#include "harness/library/core/candidate.h"
#include "harness/util/text_table.h"
#include "harness/util/units.h"
#include "harness/worker/ranges.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_SHOWN = 8, NAME_WIDTH = 72 };

static void write_table(FILE *file, text_table *table) {
    if (!text_table_is_empty(table)) text_table_write_text(file, table, 4);
    strings_clear(&table->cells);
}

static void write_parts(FILE *file, const breakdown *b) {
    text_table work = {"rrrl", {0}}, stages = {"rrrl", {0}};
    TEXT_ROW(&work, "on the GPU", "share", "calls", "");
    TEXT_ROW(&stages, "on the GPU", "on the host", "calls", "stage");
    size_t unshown = 0;
    for (size_t i = 0; i < b->part_count; i++) {
        const part *p = &b->parts[i];
        char *name = xformat("%s %.*s%s", part_kind_name(p->kind), NAME_WIDTH, p->name,
                             strlen(p->name) > NAME_WIDTH ? "..." : "");
        if (p->kind == PART_STAGE)
            TEXT_ROW(&stages, say_time(p->gpu_s > 0 ? p->gpu_s : NAN).text,
                     say_time(p->host_s).text, say_count((double)p->calls).text, p->name);
        else if (i < MOST_SHOWN)
            TEXT_ROW(&work, say_time(p->gpu_s).text, say_share(p->gpu_s / b->span_s).text,
                     say_count((double)p->calls).text, name);
        else
            unshown++;
        free(name);
    }
    write_table(file, &work);
    if (unshown) fprintf(file, "    and %zu shorter, in the database\n", unshown);
    write_table(file, &stages);
}

static void write_phase(FILE *file, const trial *t, const breakdown *b) {
    const double alone_s = strcmp(b->phase, RANGE_RUN) == 0 ? t->run_s : t->prepare_s;
    fprintf(file, "  %s: %s under the profiler", b->phase, say_time(b->span_s).text);
    if (!isnan(alone_s)) fprintf(file, ", %s without", say_time(alone_s).text);
    if (!variant_is_on_host(t->candidate.variant) || b->copies) {
        fprintf(file, "\n    %s launch%s, %s cop%s", say_count((double)b->launches).text,
                b->launches == 1 ? "" : "es", say_count((double)b->copies).text,
                b->copies == 1 ? "y" : "ies");
        if (b->copies) fprintf(file, " (%s)", say_bytes((double)b->copied_bytes).text);
        fprintf(file, ", %s synchronisation%s, GPU idle %s", say_count((double)b->syncs).text,
                plural((double)b->syncs), say_share(b->idle_s / b->span_s).text);
    }
    fputc('\n', file);
    write_parts(file, b);
    char *diagnosis = diagnosis_of(b);
    if (diagnosis) fprintf(file, "    => %s\n", diagnosis);
    free(diagnosis);
}

void profile_print(FILE *file, const trial *t, const breakdowns *all) {
    bool is_captured = false;
    fprintf(file, "\n%s\n", t->name);
    for (size_t i = 0; i < all->count; i++) {
        if (strcmp(all->items[i].candidate, t->name) != 0) continue;
        write_phase(file, t, &all->items[i]);
        is_captured = true;
    }
    if (!is_captured)
        fputs("  not captured: it failed under the profiler, or lacked memory beside the others; "
              "profile it alone\n",
              file);
}

static gt_status store_phase(store *db, int64_t outcome_id, const breakdown *b, gt_error *error) {
    char *diagnosis = diagnosis_of(b);
    gt_status status =
        store_run(db, "add_profile",
                  VALUES(INT(outcome_id), TEXT(b->phase), INT(b->captured), REAL(b->span_s),
                         REAL(b->idle_s), INT(b->launches), INT(b->copies), INT(b->copied_bytes),
                         INT(b->syncs), TEXT(diagnosis)),
                  NULL, error);
    free(diagnosis);
    for (size_t i = 0; i < b->part_count && status == GT_OK; i++) {
        const part *p = &b->parts[i];
        status = store_run(db, "add_profile_part",
                           VALUES(INT(outcome_id), TEXT(b->phase), TEXT(part_kind_name(p->kind)),
                                  TEXT(p->name), INT(p->calls), REAL(p->gpu_s), REAL(p->host_s)),
                           NULL, error);
    }
    return status;
}

gt_status profile_store(store *db, int64_t outcome_id, const trial *t, const void *all,
                        gt_error *error) {
    const breakdowns *list = all;
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i].candidate, t->name) == 0)
            GT_TRY(store_phase(db, outcome_id, &list->items[i], error));
    return GT_OK;
}
