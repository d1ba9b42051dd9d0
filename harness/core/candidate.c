#include <gputune/variant.h>

#include "harness/core/candidate.h"
#include "harness/core/text.h"

#include <fnmatch.h>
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

static int param_index(const gt_variant *variant, const char *name) {
    for (int i = variant_param_count(variant) - 1; i >= 0; i--)
        if (strcmp(variant->params[i].name, name) == 0) return i;
    return -1;
}

static bool is_allowed(const gt_candidate *candidate) {
    return !candidate->variant->allows || candidate->variant->allows(candidate);
}

/* Counts like an odometer, the last parameter fastest. */
static bool advance(gt_candidate *candidate) {
    for (int i = variant_param_count(candidate->variant) - 1; i >= 0; i--) {
        if (candidate->variant->params[i].values[++candidate->choice[i]]) return true;
        candidate->choice[i] = 0;
    }
    return false;
}

bool gt_candidate_next(gt_candidate *candidate) {
    while (advance(candidate))
        if (is_allowed(candidate)) return true;
    return false;
}

bool gt_candidate_first(const gt_variant *variant, gt_candidate *out) {
    *out = (gt_candidate){.variant = variant};
    return is_allowed(out) || gt_candidate_next(out);
}

const char *gt_candidate_text(const gt_candidate *candidate, const char *param) {
    const int i = param_index(candidate->variant, param);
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

/* A pattern taken apart in place. */
typedef struct pattern_reader {
    char text[GT_CANDIDATE_NAME_SIZE];
    char *rest;
} pattern_reader;

static bool glob_matches(pattern_reader *reader, const char *pattern, const gt_variant *variant) {
    if (snprintf(reader->text, sizeof reader->text, "%s", pattern) >= (int)sizeof reader->text)
        return false;
    reader->rest = reader->text;
    return fnmatch(strsep(&reader->rest, ":"), variant->name, 0) == 0;
}

static bool next_pin(pattern_reader *reader, const char **param, const char **value) {
    char *pin = strsep(&reader->rest, ":");
    if (!pin) return false;
    *param = strsep(&pin, "=");
    *value = pin ? pin : "";
    return true;
}

bool gt_candidate_matches(const gt_candidate *candidate, const char *pattern) {
    pattern_reader reader;
    if (!glob_matches(&reader, pattern, candidate->variant)) return false;
    for (const char *param = NULL, *value = NULL; next_pin(&reader, &param, &value);)
        if (!gt_candidate_is(candidate, param, value)) return false;
    return true;
}

bool variant_explain_mismatch(const gt_variant *variant, const char *pattern, gt_error *error) {
    pattern_reader reader;
    if (!glob_matches(&reader, pattern, variant)) return false;
    gt_error_set(
        error,
        "that combination of parameters is not allowed; `gputune list` shows those that are");
    for (const char *param = NULL, *value = NULL; next_pin(&reader, &param, &value);) {
        const int index = param_index(variant, param);
        gt_text_options options = {.given = index < 0 ? param : value};
        if (index >= 0) gt_text_offer_all(&options, variant->params[index].values);
        for (int i = 0; index < 0 && i < variant_param_count(variant); i++)
            gt_text_offer(&options, variant->params[i].name);
        if (index >= 0 && options.closest && strcmp(options.closest, value) == 0) continue;
        gt_text_unknown(&options, index < 0 ? "parameter" : param, error);
        break;
    }
    gt_error_prefix(error, "%s", pattern);
    return true;
}
