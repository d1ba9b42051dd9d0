/* What the readers of [operation] and [variant] sections share. */
#pragma once

#include "harness/definitions/language/expression.h"
#include "harness/library/core/hash.h"

#include <gputune/registry.h>

/* Where the variables of expressions lie: the axes, each operand's size and rows, the parameters,
 * and the device's limits. */
enum {
    SIZE_SLOTS = GT_MAX_AXES + 3,
    PARAM_SLOTS = SIZE_SLOTS + 2 * GT_MAX_OPERANDS,
    DEVICE_SLOTS = PARAM_SLOTS + GT_MAX_PARAMS,
    SLOTS = DEVICE_SLOTS + 3
};

#define NOT_A_NUMBER "is an array, which cannot be part of an expression"

/* A section that is being read. */
typedef struct section_reader {
    pool *memory;       /* the registry's */
    const char *folder; /* the config's: absolute, and ends in '/' */
    const ini_section *section;
    const scope *names;
    text_list signed_lines; /* those that results depend on, for the revision */
    void *into;
    gt_error *error;
} section_reader;

enum {
    KEY_REPEATS = 1,
    KEY_UNSIGNED = 2, /* a change to it leaves stored results valid, or its reader signs it */
};

typedef struct key {
    const char *name; /* one that ends in '.' takes a name after that */
    int pass;         /* keys are read in passes, and within one in the order written */
    unsigned flags;
    gt_status (*read)(section_reader *r, const char *name, const ini_entry *entry);
} key;

/* `keys` ends with a NULL name. The first refuses what is unknown or repeated. */
gt_status keys_check(const section_reader *r, const key *keys);
gt_status keys_read(section_reader *r, const key *keys, int pass);

/* Blanks are left out, so spacing does not matter. */
void keys_sign(section_reader *r, const char *name, const char *text);

/* Refuses a name that is no identifier, or that is taken. */
gt_status keys_define(section_reader *r, scope added);

/* Makes constants of the words among the values, so that `T == f16` needs no quotes. */
gt_status keys_add_words(section_reader *r, const char *const *values);

gt_status keys_read_let(section_reader *r, const char *name, const ini_entry *entry);

/* The one path that an entry gives, from the config's folder. It may be quoted. */
gt_status keys_path(const section_reader *r, const ini_entry *entry, const char **out);

/* The names of the device's limits, in the order of their slots. */
extern const char *const device_names[SLOTS - DEVICE_SLOTS];

/* Makes those names an error, which goes on with `why`. */
gt_status keys_bar_device(section_reader *r, const char *why);

/* Sets the slots of the axes. */
void slots_from_case(const gt_case *spec, scalar *slots);
