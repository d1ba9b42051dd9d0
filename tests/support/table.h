/* Tuning tables written by hand. */
#ifndef TESTS_SUPPORT_TABLE_H
#define TESTS_SUPPORT_TABLE_H

#include "tests/support/test.h"

/* Arguments are JSON, with ' for ". */
#define CHOICE(variant, params, score)                                                             \
    "{'variant': '" variant "', 'params': '" params "', 'score_s': " #score "}"
#define ENTRY(op, key, axes, features, winner, fallbacks)                                          \
    "{'op': '" op "', 'key': '" key "', 'axes': {" axes "}, 'features': {" features                \
    "}, 'winner': " winner ", 'fallbacks': [" fallbacks "]}"

/* Writes the entries, which have commas between them, as a table for another device. Returns
 * `path`. */
const char *write_table(const char *path, const char *entries);

/* The same, loaded. It lasts until the next call. */
const gt_table *table_of(const gt_registry *registry, const char *entries);

#endif
