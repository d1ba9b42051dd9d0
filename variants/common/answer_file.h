/* Writes an operation's answer, in the format that the extension gives. */
#pragma once

#include "variants/common/variant.h"

#include <gputune/array_file.h>

/* Whether the format holds several arrays, each with a name: .npz and .mat do. */
bool holds_named_arrays(const char *extension);

/* As .npy, or else in Matrix Market. */
OP_CALLBACK(write) write_first_output;

/* .npz and .mat get every output, under its port's name. Other formats get the first. */
OP_CALLBACK(write) write_outputs;
