/* A variant that a config defines. It is the context of its gt_variant. */
#pragma once

#include "harness/definitions/language/c_source.h"
#include "harness/definitions/operations/operation.h"
#include "harness/library/compile/toolchain.h"
#include "harness/library/core/candidate.h"

enum { MOST_STEPS = 32, MOST_SCRATCH = 32, MOST_CONSTANTS = 32, MOST_CONDITIONS = 64 };

typedef enum argument_kind { PASS_OPERAND, PASS_SCRATCH, PASS_STREAM, PASS_NUMBER } argument_kind;

typedef struct argument {
    argument_kind kind;
    const char *text;
    int index; /* of the operand or the scratch buffer */
    gt_part part;
    const expression *number;
} argument;

/* A `launch` or a `call`. */
typedef struct step {
    const ini_entry *entry;
    bool is_launch, prepares;
    const char *function; /* as written, with the config's names still in it */
    const expression *grid[3], *block[3], *shared_bytes; /* NULL where they are left out */
    argument *arguments;
    int count;
} step;

typedef struct constant_copy {
    const ini_entry *entry;
    const char *symbol;
    int operand;
} constant_copy;

typedef struct condition {
    const expression *test;
    param_set params;
    bool needs_case; /* or the device; otherwise it only shapes the space */
} condition;

/* The source, and how to compile it. */
typedef struct source_file {
    const char *path, *text;
    language language;
    const char *folder;        /* the config's */
    text_list options, link;   /* as written */
    text_list folders, others; /* the options: absolute include folders, and the rest */
    text_list linked;          /* the user's own files that the linker reads */
    source_hash files; /* of those, the source and what it includes, when the config was loaded */
} source_file;

typedef struct defined_variant {
    gt_variant variant;
    const char *origin, *config; /* that file's absolute path */
    const gt_op *op;
    const defined_op *defined; /* the same, if a config defines it */
    const scope *names;
    source_file source;
    gt_param params[GT_MAX_PARAMS + 1];
    const scalar *values[GT_MAX_PARAMS];
    int param_count;
    text_list macros; /* the names that the source gets */
    condition conditions[MOST_CONDITIONS];
    array scratch[MOST_SCRATCH];
    step steps[MOST_STEPS];
    constant_copy constants[MOST_CONSTANTS];
    int condition_count, scratch_count, step_count, constant_count;
    digest revision;
} defined_variant;

/* Reads a [variant] section. `defined` may be NULL. */
gt_status variant_read(section_reader *r, const char *config, const gt_op *op,
                       const defined_op *defined, defined_variant **out);

/* The keys `launch` and `call`, with or without `prepare.`, and `constant.`. */
gt_status step_read(section_reader *r, const char *name, const ini_entry *entry);
gt_status constant_read(section_reader *r, const char *symbol, const ini_entry *entry);

/* The keys `source`, `options` and `link`. Then, after all keys, the files that the source
 * includes, which give the revision and the macros. */
gt_status source_read(section_reader *r, const char *name, const ini_entry *entry);
gt_status source_read_options(section_reader *r, const char *name, const ini_entry *entry);
gt_status source_read_link(section_reader *r, const char *name, const ini_entry *entry);
gt_status source_survey(section_reader *r);

gt_status macros_choose(section_reader *r);

/* As they are now: the source as it was read, with what it includes; and with the linked files. */
gt_status source_hash_includes(const source_file *source, text_visitor *visit, void *context,
                               source_hash *out, gt_error *error);
gt_status source_hash_files(const defined_variant *v, source_hash *out, gt_error *error);

/* Sets the callbacks. */
void variant_equip(gt_variant *variant);

/* NULL for a variant from elsewhere. */
static inline const defined_variant *variant_definition(const gt_variant *variant) {
    return variant->flags & FROM_CONFIG ? variant->context : NULL;
}

bool variant_has_calls(const defined_variant *v);
