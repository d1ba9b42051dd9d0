#include "harness/drivers/compile/flags.h"

#include "harness/drivers/compile/site.h"
#include "harness/util/alloc.h"
#include "harness/util/shell.h"
#include "harness/util/units.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void add_flag(instance *self, const char *name, char **line) {
    const scope *known = scope_find(self->v->names, name, strlen(name));
    const char *spelt = NULL;
    if (known && instance_spell(self, known, &spelt, NULL) == GT_OK)
        shell_append(line, pool_format(&self->memory, "-D%s=%s", name, spelt));
}

/* The parameters, and then what `define` adds. */
static void write_macros(FILE *file, instance *self) {
    const defined_variant *v = self->v;
    char *line = NULL;
    for (int i = 0; i < v->param_count; i++) add_flag(self, v->params[i].name, &line);
    for (size_t i = 0; i < v->macros.count; i++)
        if (variant_param_index(&v->variant, v->macros.items[i]) < 0)
            add_flag(self, v->macros.items[i], &line);
    if (line) fprintf(file, "  %s\n", line);
    free(line);
}

static void write_extent(FILE *file, const int64_t sizes[3]) {
    const int rank = sizes[2] > 1 ? 3 : sizes[1] > 1 ? 2 : 1;
    for (int i = 0; i < rank; i++)
        fprintf(file, "%s%" PRId64, i ? ", " : rank > 1 ? "dim3(" : "", sizes[i]);
    if (rank > 1) fputc(')', file);
}

static void write_launches(FILE *file, const instance *self, const result *row) {
    int launches = 0;
    for (int i = 0; i < self->v->step_count; i++) {
        const bound_step *s = &self->steps[i];
        if (!self->v->steps[i].is_launch) continue;
        fprintf(file, "  %s<<<", s->function);
        write_extent(file, s->grid);
        fputs(", ", file);
        write_extent(file, s->block);
        if (s->shared_bytes) fprintf(file, ", %" PRId64, s->shared_bytes);
        fputs(">>>\n", file);
        launches++;
    }
    if (isnan(result_metric(row, "registers"))) return;
    fprintf(file, "  %s%.0f registers, %.0f bytes of shared memory", launches > 1 ? "at most " : "",
            result_metric(row, "registers"), result_metric(row, "shared_bytes"));
    if (!isnan(result_metric(row, "spill_bytes")))
        fprintf(file, ", %.0f bytes of spills", result_metric(row, "spill_bytes"));
    fputc('\n', file);
}

void flags_write(FILE *file, const gt_registry *registry, const gt_case *spec,
                 const environment *machine, const case_results *results) {
    for (const result *row = results->rows; row < results->rows + results->count && row->ok;
         row++) {
        gt_candidate candidate;
        instance bound = {0};
        case_site site;
        if (!(row->flags & FROM_CONFIG) || !(row->winner || row->params[0]) ||
            gt_registry_find_candidate(registry, gt_case_op(spec), row->name, &candidate, NULL) !=
                GT_OK ||
            !variant_definition(candidate.variant))
            continue;
        if (site_open(spec, machine, &site, NULL) == GT_OK &&
            site_bind(&site, &candidate, &bound, NULL) == GT_OK) {
            fprintf(file, "%s: %s is %s, at %s\n", results->label,
                    row->winner ? "the winner" : "the best with parameters", row->variant,
                    say_time(row->score_s).text);
            write_macros(file, &bound);
            write_launches(file, &bound, row);
        }
        instance_clear(&bound);
        if (row->params[0]) return;
    }
}
