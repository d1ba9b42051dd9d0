/* The step from a plan to the CUDA runtime and to our kernels. */
#pragma once

#include "kernels/launch.h"
#include "variants/common/batch.h"

kernel_type kernel_type_of(gt_dtype dtype);
gt_dtype dtype_of(kernel_type type);
kernel_csr kernel_csr_of(const gt_operand *matrix);
dense_shape dense_shape_of(batch shape);

/* Queues a copy within the device. */
gt_status device_copy(void *to, const void *from, size_t bytes, cudaStream_t stream,
                      gt_error *error);

/* Device memory that the plan owns, cleared in its stream. `pointer` is as for gt_plan_alloc. */
gt_status device_zeros(gt_plan *plan, size_t bytes, void *pointer, gt_error *error);

/* Copies from the device, and waits for it. */
gt_status device_read(const gt_plan *plan, void *to, const void *from, size_t bytes,
                      gt_error *error);

/* Writes a few integers to an operand on the host or the device, in the plan's stream. */
gt_status write_integers(const gt_plan *plan, const gt_operand *to, const int32_t *values,
                         gt_error *error);

/* Turns a kernel's answer about whether it fits this device into a status; "no" declines. */
gt_status device_fits(cudaError_t answer, gt_error *error);

/* Each makes something that the plan owns. The stream does not wait for the default stream, and the
 * event has no time. */
gt_status device_stream(gt_plan *plan, cudaStream_t *out, gt_error *error);
gt_status device_event(gt_plan *plan, cudaEvent_t *out, gt_error *error);
