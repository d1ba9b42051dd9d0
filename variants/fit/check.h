#pragma once

#include "variants/common/variant.h"

OP_CALLBACK(reference) fit_reference;
OP_CALLBACK(check) fit_check;
