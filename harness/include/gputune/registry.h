/* The operations and variants that a program knows. */
#ifndef GPUTUNE_REGISTRY_H
#define GPUTUNE_REGISTRY_H

#include <gputune/op.h>
#include <gputune/variant.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gt_registry gt_registry;

/* The first starts with the built-in operations, and the second with none. A registry must outlive
 * every case and plan made from it. */
gt_status gt_registry_create(gt_registry **out, gt_error *error);
gt_status gt_registry_create_empty(gt_registry **out, gt_error *error);
void gt_registry_free(gt_registry *registry);

/* The struct is copied; what it points to must outlive the registry. The order in which variants
 * are added breaks ties, and is the order in which they are tried when there is no table. */
gt_status gt_registry_add_op(gt_registry *registry, const gt_op *op, gt_error *error);
gt_status gt_registry_add_variant(gt_registry *registry, const char *op, const gt_variant *variant,
                                  gt_error *error);

/* Lets a later operation of the same name take this one's place, until another variant is added to
 * it. The built-in matmul and spmv do this, since users give their own those names. */
gt_status gt_registry_yield_name(gt_registry *registry, const char *op, gt_error *error);

/* Records the version of a library that variants call. When the versions differ from a sweep's, its
 * results are stale and its table gives GT_MISMATCH. `scope` says on which machines that holds. */
typedef enum gt_scope { GT_EVERYWHERE = 0, GT_WITH_GPU = 1, GT_WITHOUT_GPU = 2 } gt_scope;
gt_status gt_registry_add_library(gt_registry *registry, const char *name, const char *version,
                                  gt_scope scope, gt_error *error);

/* Zeroed memory that lasts as long as the registry, for a definition that is made at run time.
 * `pointer` is the address of a pointer of any type. */
gt_status gt_registry_alloc(gt_registry *registry, size_t bytes, void *pointer, gt_error *error);

/* NULL past the last. */
const gt_op *gt_registry_op(const gt_registry *registry, int index);
const gt_variant *gt_registry_variant(const gt_registry *registry, const gt_op *op, int index);

gt_status gt_registry_find_op(const gt_registry *registry, const char *name, const gt_op **out,
                              gt_error *error);

/* Makes a settled case from text such as "gemm n=80 dtype=c64". A value cannot hold a space. */
gt_status gt_case_parse(const gt_registry *registry, const char *text, gt_case **out,
                        gt_error *error);

/* The first candidate that `pattern` matches (see gt_candidate_matches), or why there is none. */
gt_status gt_registry_find_candidate(const gt_registry *registry, const gt_op *op,
                                     const char *pattern, gt_candidate *out, gt_error *error);

#ifdef __cplusplus
}
#endif
#endif
