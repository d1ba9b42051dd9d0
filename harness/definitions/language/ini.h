/* A config's sections and keys, before they have a meaning. */
#pragma once

#include "harness/library/core/pool.h"

enum { LARGEST_CONFIG_MIB = 4, MOST_KEYS = 512 /* in one section */ };

typedef struct ini_entry {
    const char *key, *value;
    const char *origin; /* "path:line" */
    long line;
    struct ini_entry *next;
} ini_entry;

typedef enum section_kind { SECTION_GROUP, SECTION_OPERATION, SECTION_VARIANT } section_kind;

typedef struct ini_section {
    section_kind kind;
    const char *name; /* without the word "operation" or "variant" */
    const char *origin;
    long line;
    ini_entry *entries;
    struct ini_section *next;
} ini_section;

/* Gives the first section, or NULL. */
gt_status ini_read(pool *memory, const char *path, ini_section **out, gt_error *error);

/* The first entry with that key, in capitals or not; or NULL. */
const ini_entry *ini_find(const ini_section *section, const char *key);

/* Refuses a section of cases that looks meant as a definition. */
gt_status ini_refuse_misspelt(const ini_section *section, gt_error *error);

/* Puts the origin before the message of a failure. */
static inline gt_status at_origin(const char *origin, gt_status status, gt_error *error) {
    return status == GT_OK ? GT_OK : GT_CONTEXT(error, status, "%s", origin);
}
