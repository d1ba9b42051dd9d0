/* What bounds a step, in a sentence, where that is clear. */
#ifndef HARNESS_DRIVERS_PROFILE_DIAGNOSIS_H
#define HARNESS_DRIVERS_PROFILE_DIAGNOSIS_H

#include "harness/drivers/profile/breakdown.h"

/* For free(); NULL if nothing is clear. */
char *diagnosis_of(const breakdown *b);

#endif
