#include "harness/binding/definition.h"

#include "harness/library/core/candidate.h"
#include "harness/library/core/registry.h"

#include <float.h>

static gt_status malformed(const json_error_t *why, gt_error *error) {
    return GT_FAIL(error, GT_INVALID, "the definition is malformed: %s", why->text);
}

static gt_status allocate(const definition *d, size_t count, size_t size, void *pointer,
                          gt_error *error) {
    return pool_alloc(registry_pool(d->registry), count * size, pointer, error);
}

static gt_status describe(gt_problem *problem, gt_error *error) {
    (void)problem, (void)error;
    return GT_OK;
}

static gt_status fill(const gt_problem *problem, const gt_operand *operands, uint64_t seed,
                      int round, gt_error *error) {
    (void)problem, (void)operands, (void)seed, (void)round, (void)error;
    return GT_OK;
}

static gt_status never_run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    (void)plan, (void)operands;
    return GT_FAIL(error, GT_DECLINED, "it is defined only to be looked up");
}

static gt_status never_check(const gt_problem *problem, const void *reference,
                             const gt_operand *operands, gt_verdict *verdict, gt_error *error) {
    (void)problem, (void)reference, (void)verdict;
    return never_run(NULL, operands, error);
}

/* A word's axis has that one choice, so no entry of a table with another word serves. */
static gt_status read_axes(const definition *d, json_t *values, const gt_axis **out,
                           gt_error *error) {
    gt_axis *axis = NULL;
    const char *name = NULL, **choices = NULL;
    json_t *value = NULL;
    GT_TRY(allocate(d, json_object_size(values) + 1, sizeof *axis, &axis, error));
    *out = axis;
    json_object_foreach(values, name, value) {
        GT_TRY(allocate(d, 2, sizeof *choices, &choices, error));
        choices[0] = json_string_value(value);
        *axis++ = (gt_axis){.name = name,
                            .description = "",
                            .type = choices[0] ? GT_AXIS_CHOICE : GT_AXIS_REAL,
                            .min = -DBL_MAX,
                            .max = DBL_MAX,
                            .choices = choices[0] ? choices : NULL};
    }
    return GT_OK;
}

static gt_status read_params(const definition *d, json_t *lists, const gt_param **out,
                             gt_error *error) {
    gt_param *param = NULL;
    const char *name = NULL, **values = NULL;
    json_t *list = NULL;
    GT_TRY(allocate(d, json_object_size(lists) + 1, sizeof *param, &param, error));
    *out = param;
    json_object_foreach(lists, name, list) {
        GT_TRY(allocate(d, json_array_size(list) + 1, sizeof *values, &values, error));
        for (size_t i = 0; i < json_array_size(list); i++)
            values[i] = json_string_value(json_array_get(list, i));
        *param++ = (gt_param){name, "", values};
    }
    return GT_OK;
}

/* It reads only as many parameters as it takes to refuse, which lets a walk skip all the
 * combinations that start alike. */
static bool is_listed(const gt_candidate *candidate) {
    const json_t *listed = candidate->variant->context;
    const int count = variant_param_count(candidate->variant);
    int longest = 0;
    for (size_t i = 0; i < json_array_size(listed) && longest < count; i++) {
        const json_t *choices = json_array_get(listed, i);
        int same = 0;
        while (same < count &&
               json_integer_value(json_array_get(choices, (size_t)same)) == candidate->choice[same])
            same++;
        if (same > longest) longest = same;
    }
    for (int i = 0; i <= longest && i < count; i++) candidate_note_read(candidate, i);
    return longest == count;
}

static gt_status add_variant(const definition *d, json_t *from, bool on_device, gt_error *error) {
    gt_variant variant = {.size = sizeof variant,
                          .flags = FROM_PYTHON | (on_device ? 0 : GT_ON_HOST),
                          .run = d->run ? d->run : never_run};
    json_t *params = NULL, *listed = NULL;
    int is_baseline = 0;
    json_error_t why;
    if (json_unpack_ex(from, &why, 0, "{ss ss ss sb so so}", "name", &variant.name, "revision",
                       &variant.revision, "description", &variant.description, "is_baseline",
                       &is_baseline, "params", &params, "listed", &listed) != 0)
        return malformed(&why, error);
    variant.kind = is_baseline ? GT_NAIVE : GT_CUSTOM;
    variant.allows = json_is_array(listed) ? is_listed : NULL;
    variant.context = listed;
    GT_TRY(read_params(d, params, &variant.params, error));
    return gt_registry_add_variant(d->registry, d->group.op->name, &variant, error);
}

static gt_status set_axes(gt_case *spec, json_t *values, const char *cache, gt_error *error) {
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(values, name, value) {
        GT_TRY(json_is_string(value)
                   ? gt_case_set(spec, name, json_string_value(value), error)
                   : gt_case_set_number(spec, name, json_number_value(value), error));
    }
    return cache ? gt_case_set(spec, "cache", cache, error) : GT_OK;
}

static gt_status add_case(definition *d, json_t *values, const char *cache, gt_error *error) {
    gt_case *spec = NULL;
    GT_TRY(gt_case_create(d->group.op, &spec, error));
    const gt_status status = set_axes(spec, values, cache, error);
    if (status == GT_OK) return cases_add(&d->cases, &d->group, spec, error);
    gt_case_free(spec);
    return status;
}

gt_status definition_read(definition *d, const char *request, gt_error *error) {
    static const gt_port no_ports[] = {{0}};
    gt_op op = {.size = sizeof op,
                .ports = no_ports,
                .describe = describe,
                .fill = fill,
                .check = d->check ? d->check : never_check,
                .context = d->context};
    json_t *axes = NULL, *libraries = NULL, *variants = NULL, *version = NULL;
    const char *cache = NULL, *library = NULL;
    int on_device = 0;
    json_error_t why;
    d->request = json_loads(request, 0, &why);
    if (!d->request ||
        json_unpack_ex(d->request, &why, 0, "{ss ss ss sb s?s so so so}", "op", &op.name,
                       "revision", &op.revision, "description", &op.description, "on_device",
                       &on_device, "cache", &cache, "axes", &axes, "libraries", &libraries,
                       "variants", &variants) != 0)
        return malformed(&why, error);
    GT_TRY(gt_registry_create_empty(&d->registry, error));
    json_object_foreach(libraries, library, version) {
        GT_TRY(gt_registry_add_library(d->registry, library, json_string_value(version),
                                       GT_EVERYWHERE, error));
    }
    GT_TRY(read_axes(d, axes, &op.axes, error));
    GT_TRY(gt_registry_add_op(d->registry, &op, error));
    d->group.op = gt_registry_op(d->registry, 0);
    for (size_t i = 0; i < json_array_size(variants); i++)
        GT_TRY(add_variant(d, json_array_get(variants, i), on_device, error));
    d->cases.has_gpu = on_device;
    return add_case(d, axes, cache, error);
}

void definition_clear(definition *d) {
    cases_clear(&d->cases);
    gt_registry_free(d->registry);
    json_decref(d->request);
}
