/* matmul's inputs from .npy, .npz and .mat files, and its answer to one. */
#pragma once

#include "variants/matmul/matmul.h"

/* Gives the case the sizes and the type of its files, if it has any. */
gt_status matmul_adopt_files(gt_case *spec, gt_error *error);

/* Opens them as the problem's state. Refuses an element that the product's type cannot hold. */
gt_status matmul_open_files(gt_problem *problem, const matmul_product *product, gt_error *error);
OP_CALLBACK(release) matmul_close_files;

/* As gt_op.fill, for the inputs that have files. Round 1 has -A. */
gt_status matmul_load_files(const gt_problem *problem, const matmul_product *product, int round,
                            gt_error *error);

OP_CALLBACK(write) matmul_write;
