#pragma once

#include "variants/common/variant.h"

/* Opens the case's error meter. There is no reference of a round's own. */
OP_CALLBACK(reference) solve_reference;

OP_CALLBACK(check) solve_check;
