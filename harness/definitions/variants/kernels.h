/* Loads an instance's kernels and constants on the device. */
#pragma once

#include "harness/definitions/variants/instance.h"

/* Declines a launch that the kernel's resources rule out, and notes the largest of each among the
 * plan's metrics. `constants` gets the address of each. */
gt_status kernels_load(gt_plan *plan, instance *self, void **constants, gt_error *error);
