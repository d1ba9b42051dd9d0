/* Names the bottleneck of a profiled step in a sentence, where one is clear. */
#pragma once

#include "harness/drivers/profile/breakdown.h"

/* For free(); NULL if nothing is clear. */
char *diagnosis_of(const breakdown *b);
