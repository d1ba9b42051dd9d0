/* getopt_long is not used because it takes any prefix of an option, and a script that came to rely
 * on one would break when a later release added another option with that prefix. */
#include "harness/commands/options.h"

#include "harness/library/core/text.h"

#include <string.h>

/* Gives the option that `word` names, and the value attached to it if any. */
static const option_spec *match(const command *of, const char *word, const char **attached) {
    for (const option_spec *spec = of->options; spec->name; spec++) {
        const size_t length = strlen(spec->name);
        if (spec->letter && word[1] == spec->letter) {
            *attached = word[2] ? word + 2 : NULL;
            return spec;
        }
        if (word[1] == '-' && strncmp(word + 2, spec->name, length) == 0 &&
            strchr("=", word[2 + length])) {
            *attached = word[2 + length] ? word + 3 + length : NULL;
            return spec;
        }
    }
    return NULL;
}

static gt_status unknown_option(const command *of, const char *word, gt_error *error) {
    char names[MOST_OPTIONS][32];
    text_options options = {.given = word};
    for (int i = 0; of->options[i].name; i++) {
        snprintf(names[i], sizeof names[i], "--%s", of->options[i].name);
        text_offer(&options, names[i]);
    }
    text_offer(&options, "--help");
    text_unknown(&options, "option", error);
    return GT_INVALID;
}

gt_status options_parse(invocation *call, int argc, char **argv, bool *wants_help,
                        gt_error *error) {
    call->words = argv;
    bool options_ended = false;
    for (int i = 0; i < argc && !*wants_help; i++) {
        const char *word = argv[i], *value = NULL;
        if (options_ended || word[0] != '-' || !word[1]) {
            call->words[call->word_count++] = argv[i];
            continue;
        }
        options_ended = strcmp(word, "--") == 0;
        *wants_help = strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
        if (options_ended || *wants_help) continue;
        const char *foreign = call->command->passes_on;
        if (foreign && strncmp(word, foreign, strlen(foreign)) == 0) {
            strings_add(&call->passed_on, word);
            continue;
        }
        const option_spec *spec = match(call->command, word, &value);
        if (!spec) return unknown_option(call->command, word, error);
        if (!spec->value && value)
            return GT_FAIL(error, GT_INVALID, "--%s takes no value", spec->name);
        if (spec->value && !value && i + 1 < argc && strncmp(argv[i + 1], "--", 2) != 0)
            value = argv[++i];
        if (spec->value && (!value || !value[0]))
            return GT_FAIL(error, GT_INVALID, "--%s needs a value: %s", spec->name, spec->help);
        if (strcmp(spec->name, "plugin") == 0) {
            strings_add_new(&call->plugins, value);
            continue;
        }
        const char **slot = &call->values[spec - call->command->options];
        if (*slot) return GT_FAIL(error, GT_INVALID, "--%s is given twice", spec->name);
        *slot = value ? value : "";
    }
    return GT_OK;
}

void options_write_help(const command *of) {
    printf("usage: %s\n\n%s\n", of->usage, of->details);
    if (of->options[0].name) puts("\noptions:");
    for (const option_spec *spec = of->options; spec->name; spec++) {
        char form[64];
        const char short_form[] = {'-', spec->letter, ',', ' ', '\0'};
        snprintf(form, sizeof form, "%s--%s %s", spec->letter ? short_form : "", spec->name,
                 spec->value ? spec->value : "");
        printf("  %-20s %s\n", form, spec->help);
    }
    printf("\nexample:\n  %s\n", of->example);
}
