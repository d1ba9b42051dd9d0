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
    /* A constraint asks millions of times, and as a rule with the very string that was declared. */
    for (int i = 0; variant->params && variant->params[i].name; i++)
        if (variant->params[i].name == name) return i;
    for (int i = 0; variant->params && variant->params[i].name; i++)
        if (variant->params[i].name[0] == name[0] && strcmp(variant->params[i].name, name) == 0)
            return i;
    return -1;
}

/* A copy of a variant that its constraint is shown, so that the accessors can note what it reads.
 */
typedef struct recording_variant {
    gt_variant variant;
    param_order *reads;
} recording_variant;

void candidate_note_read(const gt_candidate *candidate, int param) {
    if (!(candidate->variant->flags & RECORDS_READS)) return;
    param_order *reads = ((const recording_variant *)candidate->variant)->reads;
    reads->has_read = true;
    param_order_add(reads, param);
}

bool candidate_is_allowed(const gt_candidate *candidate, param_order *reads) {
    recording_variant shown = {*candidate->variant, reads};
    shown.variant.flags |= RECORDS_READS;
    gt_candidate copy = *candidate;
    copy.variant = &shown.variant;
    return shown.variant.allows(&copy);
}

bool gt_candidate_equals(const gt_candidate *a, const gt_candidate *b) {
    return a->variant == b->variant && memcmp(a->choice, b->choice, sizeof a->choice) == 0;
}

static const char *read_value(const gt_candidate *candidate, int param) {
    candidate_note_read(candidate, param);
    return candidate->variant->params[param].values[candidate->choice[param]];
}

const char *gt_candidate_text(const gt_candidate *candidate, const char *param) {
    const int i = variant_param_index(candidate->variant, param);
    return i < 0 ? NULL : read_value(candidate, i);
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
    int used = snprintf(name, GT_CANDIDATE_NAME_SIZE, "%s", variant->name);
    const char *params = name + used;
    const int count = variant_param_count(variant);
    for (int i = 0; i < count && used < GT_CANDIDATE_NAME_SIZE; i++)
        used += snprintf(name + used, (size_t)(GT_CANDIDATE_NAME_SIZE - used), ":%s=%s",
                         variant->params[i].name, read_value(candidate, i));
    return *params ? params + 1 : params;
}
