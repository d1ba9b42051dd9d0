/* Which solvers to try first, from the matrix's features. */
#pragma once

#include "variants/common/variant.h"

OP_CALLBACK(promise) solve_promise;
