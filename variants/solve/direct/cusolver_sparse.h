/* cuSOLVER's sparse factorisations, on a matrix reordered to keep the factors sparse. */
#pragma once

#include "variants/solve/precondition/preconditioner.h"

#define ORDERING_PARAM                                                                             \
    { "ordering", "minimum degree, or nested dissection", NAMES("amd", "metis") }

extern const preconditioner_kind sparse_cholesky_kind, sparse_qr_kind;
