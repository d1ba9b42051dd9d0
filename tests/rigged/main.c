/* gputune with the rigged variants added. RIG_REVISED names one whose code is to count as changed.
 */
#include "harness/cli/cli.h"
#include "tests/rigged/rigged.h"

#include <stdlib.h>
#include <string.h>

static gt_status add_all(gt_registry *registry, const char *op, const gt_variant *variants,
                         gt_error *error) {
    const char *revised = getenv("RIG_REVISED");
    for (; variants->name; variants++) {
        gt_variant variant = *variants;
        variant.size = sizeof variant;
        variant.description = "rigged";
        variant.revision = revised && strcmp(revised, variant.name) == 0 ? "2" : "1";
        GT_TRY(gt_registry_add_variant(registry, op, &variant, error));
    }
    return GT_OK;
}

static gt_status make_registry(gt_registry **out, gt_error *error) {
    GT_TRY(gt_registry_create(out, error));
    GT_TRY(gt_registry_add_op(*out, &rig_op, error));
    GT_TRY(add_all(*out, "rig", rig_host_variants, error));
    GT_TRY(add_all(*out, "rig", rig_device_variants, error));
    return add_all(*out, "gemm", rigged_gemm_variants, error);
}

int main(int argc, char **argv) {
    gt_registry *registry = NULL;
    gt_error error;
    if (make_registry(&registry, &error) != GT_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 3;
    }
    const int status = cli_main(registry, argc, argv);
    gt_registry_free(registry);
    return status;
}
