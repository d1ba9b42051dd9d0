/* What every built-in variant's file starts from. */
#pragma once

#include <gputune/op.h>
#include <gputune/plan.h>

/* The build defines REVISION for each file, as a hash of it and of all the code it reaches. */
#define BUILT_IN_VARIANT .size = sizeof(gt_variant), .revision = REVISION
#define BUILT_IN_OP .size = sizeof(gt_op), .revision = REVISION

/* The function type of a field of gt_op, to declare one by. */
#define OP_CALLBACK(field) __typeof__(*(gt_op){0}.field)

/* A list of names that ends with NULL. */
#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* A list of parameters that ends with a NULL name. */
#define PARAMS(...) ((const gt_param[]){__VA_ARGS__, {0}})

/* Variants that share their steps say in a constant of some type how they differ. */
#define CONTEXT(type, ...)                                                                         \
    .context = (void *)&(type const) { __VA_ARGS__ }
#define CONTEXT_OF(type, plan) (*(type const *)gt_plan_candidate(plan)->variant->context)

/* Defines `name`, for gt_plan_own, from a library's call and what makes a status of its result. */
#define DEFINE_RELEASE(name, status_of, destroy)                                                   \
    static gt_status name(void *resource, gt_error *error) {                                       \
        return status_of(destroy(resource), #destroy, error);                                      \
    }

/* gt_plan_alloc, for the usual two kinds of memory. */
static inline gt_status device_alloc(gt_plan *plan, size_t bytes, void *pointer, gt_error *error) {
    return gt_plan_alloc(plan, GT_DEVICE_MEMORY, bytes, pointer, error);
}

static inline gt_status host_alloc(gt_plan *plan, size_t bytes, void *pointer, gt_error *error) {
    return gt_plan_alloc(plan, GT_HOST_MEMORY, bytes, pointer, error);
}

/* Memory in the operand's home. */
static inline gt_memory memory_beside(const gt_operand *operand) {
    return operand->home == GT_DEVICE ? GT_DEVICE_MEMORY : GT_HOST_MEMORY;
}

static inline int param_int(const gt_plan *plan, const char *name) {
    return gt_candidate_int(gt_plan_candidate(plan), name);
}

static inline bool param_is(const gt_plan *plan, const char *name, const char *value) {
    return gt_candidate_is(gt_plan_candidate(plan), name, value);
}
