/* The table that serves when none is named: the user's own for this device, or else a shipped one.
 */
#pragma once

#include "harness/library/core/environment.h"
#include "harness/library/core/user_cache.h"

#include <jansson.h>

typedef struct default_table {
    json_t *document; /* NULL if there is none */
    char own_path[PATH_MAX];
    bool is_own;      /* it is from that path, and has shipped entries for the other operations */
    bool is_borrowed; /* it ships for another GPU */
    gt_error damage;  /* why a file at that path was passed over; or "" */
} default_table;

/* Where `gputune tune` keeps a device's table. False if there is no cache folder. */
bool own_table_path(const char *device, char out[PATH_MAX]);

gt_status default_table_find(const environment *machine, default_table *out, gt_error *error);
