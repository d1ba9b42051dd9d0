/* The fits as CSV: a line for each, with all the windows of a column together. */
#pragma once

#include "variants/common/variant.h"

OP_CALLBACK(write) fit_write;
