/* A variant's parameters. */
#ifndef HARNESS_CORE_CANDIDATE_H
#define HARNESS_CORE_CANDIDATE_H

#include <gputune/variant.h>

int variant_param_count(const gt_variant *variant);

/* -1 if it has none of that name. */
int variant_param_index(const gt_variant *variant, const char *name);

#endif
