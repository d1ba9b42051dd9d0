/* Many fits run at once, so a loss that keeps anything in a static variable gives wrong ones. */
#pragma once

#include "kernels/fit/own/interface.h"

#include <gputune/status.h>

/* Evaluates the loss on made-up windows, and gives GT_INVALID if that changes its library's memory.
 */
gt_status own_must_be_pure(const own_plain *plain, gt_error *error);
