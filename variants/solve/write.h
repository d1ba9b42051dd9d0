/* Writes x as the user gave b: complex if it was, and with a column for each right-hand side. */
#pragma once

#include "variants/common/variant.h"

OP_CALLBACK(write) solve_write;
