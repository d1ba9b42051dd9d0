/* The test plugin. RIG_REVISED names a variant whose code is to count as changed, or "rig" for the
 * operation. */
#include "tests/rigged/rigged.h"

#include <stdlib.h>
#include <string.h>

static const char *revision_of(const char *name) {
    const char *revised = getenv("RIG_REVISED");
    return revised && strcmp(revised, name) == 0 ? "2" : "1";
}

static gt_status add_all(gt_registry *registry, const char *op, const gt_variant *variants,
                         gt_error *error) {
    for (; variants->name; variants++) {
        gt_variant variant = *variants;
        variant.size = sizeof variant;
        variant.description = "rigged";
        variant.revision = revision_of(variant.name);
        GT_TRY(gt_registry_add_variant(registry, op, &variant, error));
    }
    return GT_OK;
}

static gt_status add(gt_registry *registry, gt_error *error) {
    gt_op op = rig_op;
    op.revision = revision_of(op.name);
    GT_TRY(gt_registry_add_op(registry, &op, error));
    GT_TRY(add_all(registry, "rig", rig_host_variants, error));
    GT_TRY(add_all(registry, "rig", rig_device_variants, error));
    GT_TRY(add_copy(registry, error));
    return add_all(registry, "gemm", rigged_gemm_variants, error);
}

GT_PLUGIN(add);
