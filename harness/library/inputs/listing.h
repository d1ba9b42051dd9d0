/* The names and shapes of a file's arrays, for a user who named none or the wrong one. */
#pragma once

#include "harness/library/inputs/source.h"
#include "harness/library/inputs/stored.h"

typedef struct listing {
    int count, unlisted;
    char first[64]; /* name */
    char text[600];
} listing;

/* `note` is like "sparse" or "a struct", or is NULL. */
void listing_add(listing *list, const char *name, const stored_array *array, const char *note);

/* Always GT_INVALID. */
gt_status listing_refuse(const listing *list, const array_source *from, gt_error *error);
