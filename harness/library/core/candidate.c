#include <gputune/variant.h>

#include "harness/library/core/candidate.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *gt_kind_name(gt_kind kind) {
    static const char *const names[] = {"naive", "vendor", "custom", "cpu"};
    return kind <= GT_CPU ? names[kind] : "unknown";
}

int variant_param_count(const gt_variant *variant) {
    int count = 0;
    while (variant->params && variant->params[count].name) count++;
    return count;
}

int variant_param_index(const gt_variant *variant, const char *name) {
    for (int i = variant_param_count(variant) - 1; i >= 0; i--)
        if (strcmp(variant->params[i].name, name) == 0) return i;
    return -1;
}

bool gt_candidate_equals(const gt_candidate *a, const gt_candidate *b) {
    return a->variant == b->variant && memcmp(a->choice, b->choice, sizeof a->choice) == 0;
}

const char *gt_candidate_text(const gt_candidate *candidate, const char *param) {
    const int i = variant_param_index(candidate->variant, param);
    return i < 0 ? NULL : candidate->variant->params[i].values[candidate->choice[i]];
}

int gt_candidate_int(const gt_candidate *candidate, const char *param) {
    const char *text = gt_candidate_text(candidate, param);
    return text ? (int)strtol(text, NULL, 10) : 0;
}

bool gt_candidate_is(const gt_candidate *candidate, const char *param, const char *value) {
    const char *text = gt_candidate_text(candidate, param);
    return text && strcmp(text, value) == 0;
}

const char *gt_candidate_name(const gt_candidate *candidate, char name[GT_CANDIDATE_NAME_SIZE]) {
    const gt_variant *variant = candidate->variant;
    snprintf(name, GT_CANDIDATE_NAME_SIZE, "%s", variant->name);
    const char *params = name + strlen(name);
    for (int i = 0; i < variant_param_count(variant); i++) {
        const size_t used = strlen(name);
        snprintf(name + used, GT_CANDIDATE_NAME_SIZE - used, ":%s=%s", variant->params[i].name,
                 variant->params[i].values[candidate->choice[i]]);
    }
    return *params ? params + 1 : params;
}
