/* What bounds a step, in a sentence, where that is clear. */
#ifndef HARNESS_PROFILE_DIAGNOSIS_H
#define HARNESS_PROFILE_DIAGNOSIS_H

#include "harness/profile/breakdown.h"

/* For free(); NULL if nothing is clear. */
char *diagnosis_of(const breakdown *b);

#endif
