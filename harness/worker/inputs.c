#include "harness/worker/inputs.h"

#include "harness/library/core/dtype.h"

#include <gputune/random.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

gt_status inputs_open(inputs *out, const gt_case *spec, uint64_t seed, gt_error *error) {
    out->op = gt_case_op(spec);
    out->problem.spec = spec;
    out->seed = seed;
    out->ports = gt_case_ports(spec);
    out->count = gt_case_operand_count(spec);
    return out->op->describe(&out->problem, error);
}

static bool round_owns(const inputs *in, int round, int i) {
    return role_is_read(in->ports[i].role) && (round != 1 || in->ports[i].role != GT_FIXED);
}

double inputs_bytes(const inputs *in) {
    double bytes = ROUNDS * in->problem.reference_bytes;
    for (int i = 0; i < in->count; i++)
        bytes += (double)gt_operand_bytes(&in->problem.operands[i]) *
                 (round_owns(in, 0, i) + round_owns(in, 1, i) + round_owns(in, UNSEEN, i) +
                  role_is_written(in->ports[i].role));
    return bytes;
}

static gt_status allocate(gt_operand *out, const gt_operand *layout, gt_error *error) {
    if (out->data[GT_VALUES]) return GT_OK;
    *out = *layout;
    for (int part = 0; part < GT_PARTS; part++) {
        const size_t bytes = gt_operand_part_bytes(layout, part);
        out->data[part] = bytes ? malloc(bytes) : NULL;
        if (bytes && !out->data[part])
            return GT_FAIL(error, GT_NO_MEMORY, "out of host memory for %zu bytes of operands",
                           bytes);
    }
    return GT_OK;
}

static gt_status make_round(inputs *in, int round, gt_error *error) {
    if (in->made[round]) return GT_OK;
    gt_operand *operands = in->rounds[round];
    for (int i = 0; i < in->count; i++) {
        if (round_owns(in, round, i))
            GT_TRY(allocate(&operands[i], &in->problem.operands[i], error));
        else
            operands[i] = round == 0 ? in->problem.operands[i] : in->rounds[0][i];
    }
    GT_TRY(in->op->fill(&in->problem, operands, in->seed, round, error));
    if (in->op->reference)
        GT_TRY(in->op->reference(&in->problem, operands, in->seed, round, &in->references[round],
                                 error));
    in->made[round] = true;
    return GT_OK;
}

gt_status inputs_select(inputs *in, int round, gt_error *error) {
    GT_TRY(make_round(in, 0, error));
    GT_TRY(make_round(in, round, error));
    for (int i = 0; i < in->count; i++) {
        if (role_is_written(in->ports[i].role))
            GT_TRY(allocate(&in->answer[i], &in->problem.operands[i], error));
        else
            in->answer[i] = in->rounds[round][i];
    }
    return GT_OK;
}

/* Multiplies every number by a factor some round-offs above 1, which keeps its zeros, signs and
 * symmetries. One that would overflow stays. */
static void perturb(const gt_operand *input, int steps) {
    void *values = input->data[GT_VALUES];
    const double factor = 1 + 2 * steps * gt_dtype_roundoff(input->dtype);
    for (int64_t i = 0, count = operand_numbers(input); i < count; i++) {
        const double old = element_at(values, input->dtype, i);
        element_put(values, input->dtype, i, old * factor);
        if (!isfinite(element_at(values, input->dtype, i)))
            element_put(values, input->dtype, i, old);
    }
}

gt_status inputs_make_unseen(inputs *in, int round, gt_error *error) {
    const int like = round % ROUNDS;
    const uint64_t seed = gt_random_bits(in->seed, (uint64_t)round);
    gt_operand *operands = in->rounds[UNSEEN];
    in->unseen_round = round;
    GT_TRY(make_round(in, 0, error));
    GT_TRY(make_round(in, like, error));
    for (int i = 0; i < in->count; i++) {
        if (round_owns(in, UNSEEN, i))
            GT_TRY(allocate(&operands[i], &in->problem.operands[i], error));
        else
            operands[i] = in->problem.operands[i];
    }
    for (int fill = 0; fill <= like; fill++)
        GT_TRY(in->op->fill(&in->problem, operands, seed, fill, error));
    /* A file, or a generator such as a stencil, gives the same numbers for every seed. */
    for (int i = 0; i < in->count; i++) {
        const size_t bytes = gt_operand_part_bytes(&operands[i], GT_VALUES);
        if (operands[i].data[GT_VALUES] && !gt_dtype_is_integer(operands[i].dtype) &&
            memcmp(operands[i].data[GT_VALUES], in->rounds[like][i].data[GT_VALUES], bytes) == 0)
            perturb(&operands[i], round / ROUNDS);
    }
    return GT_OK;
}

gt_status inputs_check(const inputs *in, int round, gt_verdict *verdict, gt_error *error) {
    *verdict = (gt_verdict){.error = NAN, .tolerance = NAN};
    GT_TRY(in->op->check(&in->problem, in->references[round], in->answer, verdict, error));
    if (verdict->error <= verdict->tolerance) return GT_OK;
    if (isnan(verdict->error))
        return GT_FAIL(error, GT_WRONG, "the output holds NaN, or was not written");
    return GT_FAIL(error, GT_WRONG, "the error is %.3g, and the tolerance %.3g", verdict->error,
                   verdict->tolerance);
}

static void release(gt_operand *operand) {
    for (int part = 0; part < GT_PARTS; part++) free(operand->data[part]);
}

void inputs_close(inputs *in) {
    for (int i = 0; i < in->count; i++) {
        for (int round = 0; round <= UNSEEN; round++)
            if (round_owns(in, round, i)) release(&in->rounds[round][i]);
        if (role_is_written(in->ports[i].role)) release(&in->answer[i]);
    }
    for (int round = 0; round < ROUNDS; round++) free(in->references[round]);
    if (in->op && in->op->release) in->op->release(&in->problem);
    memset(in, 0, sizeof *in);
}
