/* Where solve's matrix and right-hand side come from: a generator or a file. */
#pragma once

#include "variants/common/variant.h"
#include "variants/solve/accuracy/meter.h"

/* A problem's state. */
typedef struct solve_inputs {
    gt_operand matrix;  /* as read; with no pointers where there is no file */
    double *b, *guess;  /* each NULL where there is no file; one vector after another */
    error_meter *meter; /* NULL until the matrix has been filled in */
} solve_inputs;

gt_status solve_describe(gt_problem *problem, gt_error *error);
OP_CALLBACK(observe) solve_observe;
void solve_release(gt_problem *problem);
OP_CALLBACK(fill) solve_fill;
