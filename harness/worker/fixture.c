#include "harness/worker/fixture.h"

#include "harness/library/core/candidate.h"
#include "harness/util/alloc.h"
#include "harness/util/output.h"
#include "harness/util/units.h"
#include "harness/worker/host.h"
#include "harness/worker/ranges.h"

#include <stdlib.h>
#include <string.h>

static const char *after(const char *word) { return word + strlen(word) + 1; }

static gt_status parse_case(fixture *b, const char *words, gt_error *error) {
    const gt_op *op = NULL;
    GT_TRY(gt_registry_find_op(b->registry, words, &op, error));
    GT_TRY(gt_case_create(op, &b->spec, error));
    b->label = xstrdup(after(words));
    for (const char *axis = after(after(words)); *axis; axis = after(after(axis)))
        GT_TRY(gt_case_set(b->spec, axis, after(axis), error));
    return gt_case_settle(b->spec, error);
}

static double operand_bytes(const inputs *in) {
    double bytes = 0;
    for (int i = 0; i < in->count; i++) bytes += (double)gt_operand_bytes(&in->problem.operands[i]);
    return bytes;
}

static gt_status must_fit(double needed, size_t available, const char *where, gt_error *error) {
    if (needed <= (double)available) return GT_OK;
    return GT_FAIL(error, GT_NO_MEMORY,
                   "the case needs %.0f bytes (%s) of %s memory, and %s is free", needed,
                   say_bytes(needed).text, where, say_bytes((double)available).text);
}

gt_status fixture_open(fixture *b, const char *words, uint64_t seed, gt_error *error) {
    GT_TRY(fixture_close(b, error));
    GT_TRY(parse_case(b, words, error));
    GT_TRY(inputs_open(&b->inputs, b->spec, seed, error));
    /* An embedder's arena is empty, so it has no outputs on the device to hash or compare. */
    const gt_home home =
        gt_case_is(b->spec, "data", "device") && !b->card->embedder ? GT_DEVICE : GT_HOST;
    size_t on_device = 0;
    GT_TRY(gpu_free_bytes(b->card, &on_device, error));
    if (home == GT_DEVICE) GT_TRY(must_fit(operand_bytes(&b->inputs), on_device, "device", error));
    GT_TRY(must_fit(inputs_bytes(&b->inputs) + (home == GT_HOST ? operand_bytes(&b->inputs) : 0),
                    host_free_bytes(), "host", error));
    return arena_open(&b->arena, b->card, &b->inputs, home, error);
}

gt_status fixture_close(fixture *b, gt_error *error) {
    while (b->sampler_count > 0)
        GT_TRY(gt_plan_destroy(b->samplers[--b->sampler_count].plan, error));
    GT_TRY(device_check_close(&b->on_device, error));
    GT_TRY(arena_close(&b->arena, error));
    inputs_close(&b->inputs);
    gt_case_free(b->spec);
    FREE_EACH(b->label, b->samplers, b->checked);
    *b = (fixture){.registry = b->registry, .card = b->card};
    return GT_OK;
}

void fixture_show(const fixture *b, const char *candidate) {
    if (!ranges_are_watched() || !b->spec) return;
    const gt_op *op = gt_case_op(b->spec);
    ranges_hold(LEVEL_OPERATION, op->name, NO_COLOUR);
    ranges_hold(LEVEL_CASE, b->label, NO_COLOUR);
    const gt_variant *variant = NULL;
    for (int i = 0; candidate && (variant = gt_registry_variant(b->registry, op, i)); i++) {
        if (strlen(variant->name) != strcspn(candidate, ":") ||
            strncmp(variant->name, candidate, strlen(variant->name)) != 0)
            continue;
        ranges_hold(LEVEL_VARIANT, candidate, i);
        return;
    }
    ranges_keep(LEVEL_VARIANT);
}

gt_status fixture_load(fixture *b, int round, gt_error *error) {
    GT_TRY(embedder_ask(b->card->embedder, EMBEDDER_MAKE, round, error));
    if (round >= ROUNDS) return inputs_make_unseen(&b->inputs, round, error);
    GT_TRY(inputs_select(&b->inputs, round, error));
    return arena_load(&b->arena, round, error);
}

gt_status fixture_create(fixture *b, const char *candidate, gt_error *error) {
    gt_candidate found;
    GT_TRY(gt_registry_find_candidate(b->registry, gt_case_op(b->spec), candidate, &found, error));
    /* Pinned mirrors are claimed at once, and a host that runs out kills the process instead of
     * saying no. */
    if (variant_is_on_host(found.variant) && b->arena.home == GT_DEVICE)
        GT_TRY(must_fit(operand_bytes(&b->inputs), host_free_bytes(), "more host", error));
    sampler added;
    const gt_status status = sampler_open(&added, &found, b->card, &b->arena, error);
    if (status == GT_OK)
        *PUSH(b->samplers, b->sampler_count) = added;
    else
        (void)gt_plan_destroy(added.plan, NULL); /* the first error is the one to report */
    return status;
}

gt_status fixture_find(fixture *b, const char *candidate, sampler **out, gt_error *error) {
    for (size_t i = 0; i < b->sampler_count; i++) {
        *out = &b->samplers[i];
        if (strcmp((*out)->name, candidate) == 0) return GT_OK;
    }
    return GT_FAIL(error, GT_FAILED, "the worker has no plan for %s", candidate);
}

plan_memory fixture_memory(const fixture *b, const gt_plan *plan) {
    plan_memory memory = {
        .plan_bytes = {gt_plan_peak_bytes(plan, GT_HOST), gt_plan_peak_bytes(plan, GT_DEVICE)}};
    memory.operand_bytes[b->arena.home] = (size_t)operand_bytes(&b->inputs);
    return memory;
}

gt_status fixture_drop(fixture *b, const char *candidate, plan_memory *out, gt_error *error) {
    sampler *found = NULL;
    size_t before = 0, later = 0;
    GT_TRY(fixture_find(b, candidate, &found, error));
    GT_TRY(gpu_free_bytes(b->card, &before, error));
    gt_plan *plan = found->plan;
    *found = b->samplers[--b->sampler_count];
    *out = fixture_memory(b, plan);
    GT_TRY(gt_plan_destroy(plan, error));

    /* What the device gets back includes what libraries took for themselves, and leaves out code,
     * which stays loaded. */
    GT_TRY(gpu_free_bytes(b->card, &later, error));
    if (later > before + out->plan_bytes[GT_DEVICE]) out->plan_bytes[GT_DEVICE] = later - before;
    return GT_OK;
}

gt_status fixture_check(fixture *b, gt_verdict *verdict, gt_error *error) {
    GT_TRY(arena_fetch(&b->arena, error));
    const gt_status checked = inputs_check(&b->inputs, b->arena.round, verdict, error);
    GT_TRY(arena_verify(&b->arena, error));
    return checked;
}

gt_status fixture_check_once(fixture *b, const sampler *s, gt_verdict *verdict, gt_error *error) {
    for (const checked_output *j = b->checked; j < b->checked + b->checked_count; j++) {
        if (j->round != b->arena.round || j->output_hash != s->output_hash) continue;
        *verdict = j->verdict;
        return arena_verify(&b->arena, error);
    }
    bool passes = false;
    GT_TRY(device_check_run(&b->on_device, &b->arena, verdict, &passes, error));
    GT_TRY(passes ? arena_verify(&b->arena, error) : fixture_check(b, verdict, error));
    GT_TRY(device_check_prepare(&b->on_device, &b->arena, verdict, error));
    if (b->arena.home == GT_DEVICE)
        *PUSH(b->checked, b->checked_count) =
            (checked_output){b->arena.round, s->output_hash, *verdict};
    return GT_OK;
}

typedef struct answer_file {
    const inputs *in;
    const char *extension;
} answer_file;

static gt_status write_answer(FILE *file, const void *context, gt_error *error) {
    const answer_file *answer = context;
    return answer->in->op->write(&answer->in->problem, answer->in->answer, answer->extension, file,
                                 error);
}

gt_status fixture_write(const fixture *b, const char *path, gt_error *error) {
    answer_file answer = {&b->inputs, b->inputs.op->extensions[0]};
    for (const char *const *extension = b->inputs.op->extensions; *extension; extension++)
        if (has_extension(path, *extension)) answer.extension = *extension;
    return output_write(path, write_answer, &answer, error);
}
