#include "harness/definitions/config/settings.h"

#include "harness/definitions/config/values.h"

#include <string.h>
#include <strings.h>

static const int64_t LARGEST_SEED = (INT64_C(1) << 53) - 1; /* it is read as a double */

const char *const setting_names[] = {"variants", "timeout", "seed", "power", "search", NULL};

gt_status settings_set(settings *into, const char *name, const char *text, gt_error *error) {
    if (strcasecmp(name, "timeout") == 0)
        return values_duration("timeout", text, &into->timeout, error);
    if (strcasecmp(name, "seed") == 0) {
        into->has_seed = true;
        return values_whole("seed", text, LARGEST_SEED, &into->seed, error);
    }
    if (strcasecmp(name, "search") == 0) {
        GT_TRY(values_whole("search", text, MOST_SEARCHED, &into->search, error));
        return into->search ? GT_OK
                            : GT_FAIL(error, GT_INVALID,
                                      "search is 0: at least one candidate must be tried");
    }
    if (strcasecmp(name, "power") == 0) {
        into->power = strcasecmp(text, "all") == 0;
        return into->power || strcasecmp(text, "long") == 0
                   ? GT_OK
                   : GT_FAIL(error, GT_INVALID, "power is '%.40s': it must be all or long", text);
    }
    if (strcasecmp(name, "variants") != 0) return GT_DECLINED;
    const gt_status status = values_split(text, &into->variants, error);
    return status == GT_OK ? GT_OK : GT_CONTEXT(error, status, "variants");
}

settings settings_combine(const settings *over, const settings *own) {
    static const double DEFAULT_TIMEOUT_S = 30;
    return (settings){.variants = over->variants.count ? over->variants : own->variants,
                      .power = over->power || own->power,
                      .timeout = over->timeout  ? over->timeout
                                 : own->timeout ? own->timeout
                                                : DEFAULT_TIMEOUT_S,
                      .search = over->search ? over->search : own->search,
                      .has_seed = true,
                      .seed = settings_seed(over->has_seed ? over : own)};
}

gt_status pattern_check(const gt_registry *registry, const gt_op *op, const char *pattern,
                        gt_error *error) {
    return strcmp(pattern, WINNER_PATTERN) == 0
               ? GT_OK
               : gt_registry_find_candidate(registry, op, pattern, &(gt_candidate){0}, error);
}
