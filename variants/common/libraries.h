/* The versions of the libraries that the built-in operations call. */
#pragma once

#include <gputune/registry.h>

gt_status add_library_versions(gt_registry *registry, gt_error *error);
