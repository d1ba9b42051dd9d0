/* A Taylor polynomial whose degree and scaling are chosen beforehand, from the norms of A to A^4
 * and the tolerance, and which Paterson and Stockmeyer's scheme evaluates in degree / 4 + 2
 * products. */
#pragma once

#include "variants/expm/dense/verified.h"

enum { POWERS_MATRICES = 6 + VERIFYING_MATRICES };

/* The plan's state is an algebra. */
gt_step powers_run;
