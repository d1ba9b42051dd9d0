/* Where solve's matrix and right-hand side come from: a generator or a file. */
#pragma once

#include "variants/common/matrix_file.h"
#include "variants/solve/accuracy/meter.h"

/* A problem's state. */
typedef struct solve_inputs {
    gt_operand matrix;     /* as read; with no pointers where there is no file */
    file_vectors b, guess; /* each with no values where there is no file */
    bool is_complex;       /* so that those three are in real form */
    error_meter *meter;    /* NULL until the matrix has been filled in */
} solve_inputs;

gt_status solve_describe(gt_problem *problem, gt_error *error);
OP_CALLBACK(observe) solve_observe;
void solve_release(gt_problem *problem);
OP_CALLBACK(fill) solve_fill;
