/* The operations and variants that a program knows. */
#ifndef GPUTUNE_REGISTRY_H
#define GPUTUNE_REGISTRY_H

#include <gputune/op.h>
#include <gputune/variant.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gt_registry gt_registry;

/* Starts with the built-in operations. It must outlive every case and plan made from it. */
gt_status gt_registry_create(gt_registry **out, gt_error *error);
void gt_registry_free(gt_registry *registry);

/* The struct is copied; what it points to must outlive the registry. The order in which variants
 * are added breaks ties, and is the order in which they are tried when there is no table. */
gt_status gt_registry_add_op(gt_registry *registry, const gt_op *op, gt_error *error);
gt_status gt_registry_add_variant(gt_registry *registry, const char *op, const gt_variant *variant,
                                  gt_error *error);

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
