/* fit's reference and check, for the built-in loss. */
#pragma once

#include "variants/common/variant.h"

OP_CALLBACK(reference) garch_reference;
OP_CALLBACK(check) garch_check;
