#include <gputune/registry.h>
gt_status matmul_add_search(gt_registry *registry, gt_error *error);
gt_status matmul_add_search(gt_registry *registry, gt_error *error){(void)registry;(void)error;return GT_OK;}
