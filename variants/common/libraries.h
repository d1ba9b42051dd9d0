/* The versions of the libraries that the built-in operations call. */
#ifndef VARIANTS_COMMON_LIBRARIES_H
#define VARIANTS_COMMON_LIBRARIES_H

#include <gputune/registry.h>

gt_status add_library_versions(gt_registry *registry, gt_error *error);

#endif
