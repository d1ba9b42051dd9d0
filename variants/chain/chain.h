/* chain: z_i = y_i' (A_i B_i)^-1 x_i, with a status for each member (see kernels/dense/singular.h).
 *
 * With P = A B, every variant solves w' P = y' and takes w' x. That is the system whose matrix the
 * column-major libraries see in a row-major P. */
#pragma once

#include "variants/common/batch.h"

enum { CHAIN_A, CHAIN_B, CHAIN_X, CHAIN_Y, CHAIN_Z, CHAIN_STATUS };
