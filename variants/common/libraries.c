#include "variants/common/libraries.h"

#include <cblas.h>
#include <cublas_v2.h>
#include <cusolverDn.h>
#include <cusparse.h>

gt_status add_library_versions(gt_registry *registry, gt_error *error) {
    static const char *const names[] = {"cublas", "cusparse", "cusolver"};
    static const libraryPropertyType parts[] = {MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL};
    int found[3][3];
    char version[48];
    for (int i = 0; i < 3; i++)
        if (cublasGetProperty(parts[i], &found[0][i]) != CUBLAS_STATUS_SUCCESS ||
            cusparseGetProperty(parts[i], &found[1][i]) != CUSPARSE_STATUS_SUCCESS ||
            cusolverGetProperty(parts[i], &found[2][i]) != CUSOLVER_STATUS_SUCCESS)
            return GT_FAIL(error, GT_FAILED,
                           "cannot read the versions of cuBLAS, cuSPARSE and cuSOLVER");
    for (int i = 0; i < 3; i++) {
        snprintf(version, sizeof version, "%d.%d.%d", found[i][0], found[i][1], found[i][2]);
        GT_TRY(gt_registry_add_library(registry, names[i], version, GT_WITH_GPU, error));
    }
    if (sscanf(openblas_get_config(), "OpenBLAS %31s", version) != 1)
        snprintf(version, sizeof version, "unknown");
    GT_TRY(gt_registry_add_library(registry, "openblas", version, GT_EVERYWHERE, error));
    /* This names the kind of CPU, which must not set apart the results of like GPUs. */
    return gt_registry_add_library(registry, "openblas_build", openblas_get_config(),
                                   GT_WITHOUT_GPU, error);
}
