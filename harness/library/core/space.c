#include "harness/library/core/space.h"

#include "harness/library/core/text.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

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

static int value_index(const gt_param *param, const char *value) {
    for (int i = 0; param->values[i]; i++)
        if (strcmp(param->values[i], value) == 0) return i;
    return -1;
}

static bool is_pinned(const param_space *space, int param) { return space->pinned >> param & 1U; }

bool space_of(const gt_variant *variant, const char *pattern, param_space *out) {
    pattern_reader reader;
    *out = (param_space){.origin.variant = variant};
    if (!glob_matches(&reader, pattern, variant)) return false;
    for (const char *param = NULL, *value = NULL; next_pin(&reader, &param, &value);) {
        const int i = variant_param_index(variant, param),
                  choice = i < 0 ? -1 : value_index(&variant->params[i], value);
        if (choice < 0 || (is_pinned(out, i) && out->origin.choice[i] != choice)) return false;
        out->origin.choice[i] = choice;
        out->pinned |= param_bit(i);
    }
    return true;
}

static bool has_pins(const param_space *space, const gt_candidate *candidate) {
    for (int i = 0; i < GT_MAX_PARAMS; i++)
        if (is_pinned(space, i) && candidate->choice[i] != space->origin.choice[i]) return false;
    return candidate->variant == space->origin.variant;
}

bool space_holds(const param_space *space, const gt_candidate *candidate) {
    return has_pins(space, candidate) &&
           (!candidate->variant->allows || candidate->variant->allows(candidate));
}

int space_values(const gt_variant *variant, int param) {
    int count = 0;
    while (variant->params[param].values[count]) count++;
    return count;
}

bool gt_candidate_matches(const gt_candidate *candidate, const char *pattern) {
    param_space space;
    if (!space_of(candidate->variant, pattern, &space)) return false;
    for (int i = 0; i < GT_MAX_PARAMS; i++)
        if (is_pinned(&space, i)) candidate_note_read(candidate, i);
    return has_pins(&space, candidate);
}

bool space_explain_mismatch(const gt_variant *variant, const char *pattern, gt_error *error) {
    pattern_reader reader;
    if (!glob_matches(&reader, pattern, variant)) return false;
    gt_error_set(
        error,
        "that combination of parameters is not allowed; `gputune list` shows those that are");
    for (const char *param = NULL, *value = NULL; next_pin(&reader, &param, &value);) {
        const int index = variant_param_index(variant, param);
        if (index >= 0 && value_index(&variant->params[index], value) >= 0) continue;
        text_options options = {.given = index < 0 ? param : value};
        if (index >= 0) text_offer_all(&options, variant->params[index].values);
        for (int i = 0; index < 0 && i < variant_param_count(variant); i++)
            text_offer(&options, variant->params[i].name);
        text_unknown(&options, index < 0 ? "parameter" : param, error);
        break;
    }
    gt_error_prefix(error, "%s", pattern);
    return true;
}
