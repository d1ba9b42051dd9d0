/* A case from "OP AXIS=VALUE...". */
#include <gputune/registry.h>

#include <stdlib.h>
#include <string.h>

static gt_status parse_words(const gt_registry *registry, char *text, gt_case **spec,
                             gt_error *error) {
    static const char SPACES[] = " \t\r\n";
    const gt_op *op = NULL;
    char *rest = NULL, *word = strtok_r(text, SPACES, &rest);
    GT_TRY(gt_registry_find_op(registry, word ? word : "", &op, error));
    GT_TRY(gt_case_create(op, spec, error));
    while ((word = strtok_r(NULL, SPACES, &rest))) {
        const char *axis = strsep(&word, "=");
        if (!word) return GT_FAIL(error, GT_INVALID, "'%s' is not AXIS=VALUE", axis);
        GT_TRY(gt_case_set(*spec, axis, word, error));
    }
    return gt_case_settle(*spec, error);
}

gt_status gt_case_parse(const gt_registry *registry, const char *text, gt_case **out,
                        gt_error *error) {
    gt_case *spec = NULL;
    char *copy = strdup(text);
    const gt_status status = copy ? parse_words(registry, copy, &spec, error)
                                  : GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    free(copy);
    if (status == GT_OK)
        *out = spec;
    else
        gt_case_free(spec);
    return status;
}
