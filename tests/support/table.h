/* Tuning tables for tests. */
#pragma once

#include "tests/support/test.h"

/* Arguments are JSON, with ' for ". */
#define CHOICE(variant, params, score)                                                             \
    "{'variant': '" variant "', 'params': '" params "', 'score_s': " #score "}"
#define ENTRY(op, key, axes, features, winner, fallbacks)                                          \
    "{'op': '" op "', 'key': '" key "', 'axes': {" axes "}, 'features': {" features                \
    "}, 'winner': " winner ", 'fallbacks': [" fallbacks "]}"

/* Two to six entries or choices, with commas between them. */
#define JOINED(...) SEVENTH(__VA_ARGS__, JOIN6, JOIN5, JOIN4, JOIN3, JOIN2, , )(__VA_ARGS__)
#define SEVENTH(a, b, c, d, e, f, g, ...) g
#define JOIN2(a, b) a "," b /* NOLINT(bugprone-macro-parentheses) */
#define JOIN3(a, ...) JOIN2(a, JOIN2(__VA_ARGS__))
#define JOIN4(a, ...) JOIN2(a, JOIN3(__VA_ARGS__))
#define JOIN5(a, ...) JOIN2(a, JOIN4(__VA_ARGS__))
#define JOIN6(a, ...) JOIN2(a, JOIN5(__VA_ARGS__))

/* Writes the entries, which have commas between them, as a table for another device. Returns
 * `path`. */
const char *write_table(const char *path, const char *entries);

/* The same, loaded. It lasts until the next call. */
const gt_table *table_of(const gt_registry *registry, const char *entries);
