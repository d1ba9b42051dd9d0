/* Expands groups into cases, and refuses bad input before anything is measured. */
#pragma once

#include "harness/definitions/config/group.h"
#include "harness/library/core/sweep_case.h"

#include <jansson.h>

typedef struct cases {
    sweep_case *items;
    size_t count;
    bool has_gpu;                       /* which decides the default of `data` */
    const strings *plugins;             /* optional: to name in the arguments */
    json_t *file_hashes, *paths, *keys; /* JSON objects, as hash tables */
} cases;

/* Each group gives its grid, the last axis changing fastest, with no case twice. */
gt_status cases_expand(const groups *from, bool has_gpu, cases *out, gt_error *error);

/* Takes over `spec`, and adds it unless the group has it. Earlier items move. */
gt_status cases_add(cases *list, const group *within, gt_case *spec, gt_error *error);

/* One of `count` parts of a list of cases. */
typedef struct shard {
    int64_t index, count;
} shard;

/* Drops the cases of the other shards. That depends only on the list's order, and a case that two
 * groups have goes to one shard. */
gt_status cases_keep_shard(cases *list, shard part, gt_error *error);

void cases_clear(cases *list);
