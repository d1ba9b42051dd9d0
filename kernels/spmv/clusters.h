/* An order of a square matrix's rows in which neighbours in its graph lie together. Where a mesh is
 * numbered at random, the rows of a block then share their columns, and find x in L1.
 *
 * Each row has a label, a hash of its number, and joins the least label within `radius` edges. */
#pragma once

#include "kernels/sparse/scan.h"

/* Each array has a number for each row, and `starts` one more. */
typedef struct row_clusters {
    int radius;
    int32_t *order, *starts;
    uint32_t *labels, *spare;
    scan_workspace scan;
} row_clusters;

KERNEL_API cudaError_t clusters_launch(kernel_csr a, row_clusters clusters, cudaStream_t stream);
