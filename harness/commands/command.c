/* The options that several commands share. */
#include "harness/commands/command.h"

#include "harness/definitions/config/values.h"
#include "harness/library/core/text.h"

#include <string.h>
#include <strings.h>

const char *option(const invocation *call, const char *name) {
    for (int i = 0; call->command->options[i].name; i++)
        if (strcmp(call->command->options[i].name, name) == 0) return call->values[i];
    return NULL;
}

const char *option_or(const invocation *call, const char *name, const char *otherwise) {
    const char *given = option(call, name);
    return given ? given : otherwise;
}

const char *database_option(const invocation *call) {
    return option_or(call, "db", DEFAULT_DATABASE);
}

gt_status device_option(const invocation *call, int *out, gt_error *error) {
    int64_t index = -1;
    if (option(call, "device"))
        GT_TRY(values_whole("--device", option(call, "device"), 1023, &index, error));
    *out = (int)index;
    return GT_OK;
}

gt_status settings_options(const invocation *call, settings *out, gt_error *error) {
    for (const char *const *name = setting_names; *name; name++)
        if (option(call, *name)) GT_TRY(settings_set(out, *name, option(call, *name), error));
    return GT_OK;
}

gt_status format_option(const invocation *call, const output_format *formats, output_writer **out,
                        gt_error *error) {
    const char *name = option(call, "format"), *path = option(call, "output");
    text_options options = {.given = name ? name : ""};
    *out = formats->write;
    for (; formats->name; formats++) {
        text_offer(&options, formats->name);
        if (name ? strcasecmp(name, formats->name) != 0
                 : !path || !has_extension(path, formats->extension))
            continue;
        *out = formats->write;
        return GT_OK;
    }
    if (!name && path && has_any_extension(path))
        return GT_FAIL(error, GT_INVALID,
                       "-o %s: the extension names no format; give --format with one of: %s", path,
                       options.list);
    if (!name) return GT_OK;
    text_unknown(&options, "format", error);
    return GT_INVALID;
}

gt_status protect_input(const invocation *call, const char *input, gt_error *error) {
    if (!same_file(option(call, "output"), input)) return GT_OK;
    return GT_FAIL(error, GT_INVALID,
                   "-o %s would replace a file that this command reads; choose another name",
                   option(call, "output"));
}
