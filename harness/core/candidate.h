/* What the registry needs to know about parameter spaces. */
#ifndef HARNESS_CORE_CANDIDATE_H
#define HARNESS_CORE_CANDIDATE_H

#include <gputune/variant.h>

int variant_param_count(const gt_variant *variant);

/* For a pattern that matches no candidate: if its glob names this variant, says which pin is at
 * fault. */
bool variant_explain_mismatch(const gt_variant *variant, const char *pattern, gt_error *error);

#endif
