/* exp(A) for a sparse A on the device, by Horner's rule on one panel of columns after another:
 *     X(degree) = B,  X(k - 1) = B + A X(k) / k,  with B those columns of the identity.
 * Each step is a sparse times dense product, which a variant supplies. */
#pragma once

#include "kernels/exponential/panel.h"
#include "kernels/exponential/square.h"
#include "kernels/sparse/scan.h"
#include "variants/expm/sparse/degree.h"
#include "variants/expm/sparse/dry_run.h"

enum { MOST_LANES = 4, LANE_BUFFERS = 3 };

typedef struct horner horner;

/* Panels on different streams overlap, which fills the gaps between launches. */
typedef struct horner_lane {
    cudaStream_t stream;
    cudaEvent_t done;
    void *buffers[LANE_BUFFERS];
} horner_lane;

typedef struct horner_style {
    int width, lanes;
    bool narrows; /* it may work in FP32 where the tolerance allows */
    bool starts_sparse;
    gt_status (*step)(horner *h, const panel_step *step, int lane, gt_error *error);
} horner_style;

struct horner {
    gt_plan *plan;
    horner_style style;
    int64_t n, nonzeros;
    kernel_csr a; /* the caller's, or a dense matrix compressed */
    scan_workspace scan;
    stepping stepping;
    degree_finder finder;
    dry_run dry_run;
    horner_lane lanes[MOST_LANES];
    cudaEvent_t ready;
    square_survey *survey;
    bool has_room_for_paths[2]; /* by kernel_type */
};

/* The plan's state starts with a horner. */
gt_status horner_create(gt_plan *plan, const gt_operand *operands, horner_style style,
                        gt_error *error);
gt_step horner_run;
