/* How a variant of expm or expmv, which has no check behind it in a program, learns whether its
 * result meets the tolerance, and refuses it if not. */
#pragma once

#include <gputune/operand.h>
#include <gputune/status.h>

/* What an error is relative to: the norm of the result, which has `count` numbers. Where that
 * underflows, it is the norm at which the tolerance allows each number its last bit. */
long double error_scale(long double norm, double count, gt_dtype dtype, double tolerance);

/* The relative error that underflow can cause in a result with this norm, if it is not zero. */
double underflow_error(double norm, double count, gt_dtype dtype);

/* A tolerance of one digit that leaves an error of `estimate` some room. */
double tolerance_within_reach(double estimate);

/* Gives `refusal`, with the tolerance that is within reach, unless the estimate meets this one. */
gt_status must_meet_tolerance(double estimate, double tolerance, gt_status refusal,
                              gt_error *error);

/* Computes the result again in a way that rounds differently for each `attempt`, counted from 1,
 * and gives the relative distance from the first result. */
typedef gt_status repetition(void *context, int attempt, double *distance, gt_error *error);

/* Estimates the relative error of a result from its distance to its repetitions. This sees
 * what a bound from norms cannot: how far a nonnormal matrix, or a result that decays, magnifies
 * rounding. */
gt_status estimate_by_repeating(repetition *repeat, void *context, double tolerance,
                                double *estimate, gt_error *error);
