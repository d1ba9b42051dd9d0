/* NVIDIA's cuDSS, which is large and proprietary, and so is loaded at run time if it is there.
 * These are the calls and the numbers of its interface 1 that gputune uses. */
#pragma once

#include <cuda_runtime_api.h>
#include <gputune/registry.h>
#include <library_types.h>

enum { DSS_ANALYSE = 3, DSS_FACTOR = 4, DSS_SOLVE = 0x3F0 };
enum { DSS_ORDERING = 0, DSS_MATCHING = 3, DSS_REFINEMENTS = 5, DSS_PIVOTING = 7 };
enum { DSS_INFO = 0 };
enum { DSS_GENERAL = 0, DSS_SYMMETRIC = 1, DSS_DEFINITE = 3 };
enum { DSS_WHOLE = 0, DSS_UPPER = 2 };
enum { DSS_FROM_ZERO = 0, DSS_BY_COLUMNS = 0 };
enum { DSS_BY_DEFAULT = 0, DSS_BY_COLAMD = 2, DSS_BY_AMD = 3 };
enum { DSS_NO_MATCHING = 0, DSS_AUTOMATIC_MATCHING = 6 };
enum { DSS_AUTOMATIC_PIVOTS = 0, DSS_BUNCH_KAUFMAN = 6 };
enum { DSS_OUT_OF_MEMORY = 2, DSS_NOT_SUPPORTED = 4 };

/* Each gives a status, of which 0 is success. */
typedef struct cudss {
    int (*get_property)(libraryPropertyType, int *);
    int (*create)(void **handle), (*destroy)(void *handle);
    int (*set_stream)(void *handle, cudaStream_t);
    int (*set_threading)(void *handle, const char *path);
    int (*create_config)(void **config), (*destroy_config)(void *config);
    int (*set_config)(void *config, int setting, const void *value, size_t bytes);
    int (*create_data)(void *handle, void **data), (*destroy_data)(void *handle, void *data);
    int (*get_data)(void *handle, void *data, int item, void *value, size_t bytes, size_t *written);
    int (*create_dense)(void **matrix, int64_t rows, int64_t columns, int64_t leading,
                        const void *values, cudaDataType_t, int layout);
    int (*create_csr)(void **matrix, int64_t rows, int64_t columns, int64_t nonzeros,
                      const void *starts, const void *ends, const void *indices, const void *values,
                      cudaDataType_t of_starts, cudaDataType_t of_indices, cudaDataType_t of_values,
                      int type, int view, int base);
    int (*destroy_matrix)(void *matrix);
    int (*set_values)(void *matrix, const void *values);
    int (*execute)(void *handle, int phase, void *config, void *data, void *a, void *x, void *b);
    char threading[4096]; /* the library beside it that lets it order on every core; or "" */
} cudss;

/* GT_DECLINED says how to get it. Once loaded, it stays until the process ends. */
gt_status cudss_load(cudss *out, gt_error *error);

gt_status cudss_status(int code, const char *what, gt_error *error);

/* Records its version, if it is there. */
gt_status cudss_add_version(gt_registry *registry, gt_error *error);
