#include "harness/definitions/variants/instance.h"

#include "harness/definitions/language/c_types.h"
#include "harness/library/core/text.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The same on every GPU that CUDA supports. */
static const int64_t LARGEST_GRID[] = {INT32_MAX, 65535, 65535}, LARGEST_BLOCK[] = {1024, 1024, 64};
enum { MOST_THREADS = 1024 };

gt_status instance_spell(instance *self, const scope *name, const char **out, gt_error *error) {
    const int param = name->slot - PARAM_SLOTS;
    scalar v = name->slot >= 0 ? self->slots[name->slot] : name->constant;
    char number[NUMBER_SIZE];
    if (name->meaning) GT_TRY(expression_any(name->meaning, self->slots, &v, error));
    if (v.kind == FAULT)
        return GT_FAIL(error, GT_INVALID, "%s: %s has no value in this case", self->v->origin,
                       name->name);
    if (v.kind == WORD) {
        const gt_dtype dtype = gt_dtype_named(v.word);
        const bool is_type = dtype != GT_UNKNOWN_DTYPE && strcmp(v.word, gt_dtype_name(dtype)) == 0;
        *out = is_type ? c_type_spelling(dtype, self->v->source.language) : v.word;
    } else if (param >= 0 && param < self->v->param_count) {
        *out = self->v->params[param].values[self->candidate.choice[param]];
        /* C has no true and false, and #if would take both for 0. */
        if (self->v->source.language == LANGUAGE_C && is_c_name(*out)) *out = v.whole ? "1" : "0";
    } else if (v.kind == WHOLE) {
        *out = pool_format(&self->memory, "%" PRId64, v.whole);
    } else {
        text_from_number(v.real, number);
        *out = pool_format(&self->memory, "%s%s", number, strpbrk(number, ".e") ? "" : ".0");
    }
    return GT_OK;
}

/* A parameter may stand anywhere in a function's name, and the other names among a template's
 * arguments. */
static gt_status spell_function(instance *self, const char *text, const char **out,
                                gt_error *error) {
    const char *arguments = text + strcspn(text, "<"), *copied = text;
    *out = "";
    for (c_token token = c_token_at(text); token.length; token = c_token_after(token)) {
        const scope *name = scope_find(self->v->names, token.at, token.length);
        const bool is_type =
            gt_dtype_named(pool_trimmed(&self->memory, token.at, token.length)) != GT_UNKNOWN_DTYPE;
        const bool has_value = name && (name->slot >= 0 || name->meaning);
        const bool is_param = name && name->slot >= PARAM_SLOTS && name->slot < DEVICE_SLOTS;
        const bool is_member = token.at > text && token.at[-1] == ':';
        const char *spelt = NULL;
        if (!is_param && (token.at < arguments || is_member || !(has_value || is_type))) continue;
        const scope type = {
            "", .slot = -1,
            .constant = {WORD, .word = pool_trimmed(&self->memory, token.at, token.length)}};
        GT_TRY(instance_spell(self, has_value ? name : &type, &spelt, error));
        *out =
            pool_format(&self->memory, "%s%.*s%s", *out, (int)(token.at - copied), copied, spelt);
        copied = token.at + token.length;
    }
    *out = pool_format(&self->memory, "%s%s", *out, copied);
    return GT_OK;
}

static gt_status bind_extent(const instance *self, const expression *const *given,
                             const int64_t *largest, const char *what, int64_t *out,
                             gt_error *error) {
    for (int i = 0; i < 3; i++) {
        out[i] = 1;
        if (given[i]) GT_TRY(expression_whole(given[i], self->slots, &out[i], error));
        if (out[i] < 1 || out[i] > largest[i])
            return GT_FAIL(error, GT_DECLINED,
                           "it needs %" PRId64 " %s in %c, and CUDA allows 1 to %" PRId64, out[i],
                           what, "xyz"[i], largest[i]);
    }
    return GT_OK;
}

static gt_status bind_shape(const instance *self, const step *s, bound_step *out, gt_error *error) {
    GT_TRY(bind_extent(self, s->grid, LARGEST_GRID, "blocks", out->grid, error));
    GT_TRY(bind_extent(self, s->block, LARGEST_BLOCK, "threads", out->block, error));
    const int64_t threads = out->block[0] * out->block[1] * out->block[2];
    if (threads > MOST_THREADS)
        return GT_FAIL(error, GT_DECLINED,
                       "it needs %" PRId64 " threads in a block, and CUDA allows %d", threads,
                       MOST_THREADS);
    if (s->shared_bytes)
        GT_TRY(expression_whole(s->shared_bytes, self->slots, &out->shared_bytes, error));
    if (out->shared_bytes >= 0 && out->shared_bytes <= self->device.shared_bytes) return GT_OK;
    return GT_FAIL(error, GT_DECLINED,
                   "it needs %" PRId64 " bytes of shared memory, and the device allows a block %d",
                   out->shared_bytes, self->device.shared_bytes);
}

static gt_status bind_step(instance *self, const step *s, bound_step *out, gt_error *error) {
    if (s->is_launch) GT_TRY(bind_shape(self, s, out, error));
    for (int i = 0; i < s->count; i++) {
        const argument *a = &s->arguments[i];
        out->addresses[i] = &out->values[i];
        if (a->kind == PASS_NUMBER)
            GT_TRY(expression_number(a->number, self->slots, &out->numbers[i], error));
        if (a->kind == PASS_OPERAND && a->part != GT_VALUES &&
            self->operands[a->index].format != GT_CSR)
            return GT_FAIL(error, GT_INVALID, "%s: there is no %s, since that operand is dense",
                           s->entry->origin, a->text);
    }
    return spell_function(self, s->function, &out->function, error);
}

/* A program's operands overrule the case's sizes. */
static gt_status fill_axes(instance *self, const gt_case *spec, gt_error *error) {
    const gt_op *op = gt_case_op(spec);
    gt_case *seen = NULL;
    GT_TRY(gt_case_copy(spec, &seen, error));
    const gt_status status =
        op->observe ? op->observe(seen, self->operands, &(gt_metrics){0}, error) : GT_OK;
    slots_from_case(seen, self->slots);
    gt_case_free(seen);
    return status;
}

void slots_from_candidate(const gt_candidate *candidate, device_limits device, scalar *slots) {
    const defined_variant *v = candidate->variant->context;
    for (int i = 0; i < v->param_count; i++)
        slots[PARAM_SLOTS + i] = v->values[i][candidate->choice[i]];
    slots[DEVICE_SLOTS] = whole_scalar(device.multiprocessors);
    slots[DEVICE_SLOTS + 1] = whole_scalar(device.shared_bytes);
    slots[DEVICE_SLOTS + 2] = whole_scalar(device.capability);
}

static void fill_slots(instance *self) {
    const defined_variant *v = self->v;
    for (int i = 0; v->op->ports[i].name; i++) {
        self->slots[SIZE_SLOTS + 2 * i] = whole_scalar(operand_elements(&self->operands[i]));
        self->slots[SIZE_SLOTS + 2 * i + 1] =
            whole_scalar(self->operands[i].rank ? self->operands[i].shape[0] : 1);
    }
    slots_from_candidate(&self->candidate, self->device, self->slots);
}

/* A condition that is false excuses a fault in any other, whichever comes first. */
static gt_status test_conditions(const instance *self, gt_error *error) {
    gt_status status = GT_OK;
    for (const condition *each = self->v->conditions;
         each < self->v->conditions + self->v->condition_count; each++) {
        scalar truth;
        if (expression_number(each->test, self->slots, &truth, status == GT_OK ? error : NULL) !=
            GT_OK)
            status = GT_INVALID;
        else if (scalar_real(truth) == 0)
            return GT_FAIL(error, GT_DECLINED, "it requires %.300s", each->test->text);
    }
    return status;
}

gt_status instance_bind(instance *self, const gt_candidate *candidate, const gt_case *spec,
                        const gt_operand *layouts, device_limits device, gt_error *error) {
    const defined_variant *v = self->v = candidate->variant->context;
    self->candidate = *candidate;
    self->device = device;
    memcpy(self->operands, layouts, (size_t)gt_op_operand_count(v->op) * sizeof *layouts);
    for (int i = 0; v->op->ports[i].name; i++) self->operands[i].context = v->op->context;
    GT_TRY(fill_axes(self, spec, error));
    fill_slots(self);
    GT_TRY(test_conditions(self, error));
    for (int i = 0; i < v->scratch_count; i++)
        GT_TRY(array_layout(&v->scratch[i], self->slots, 0, &self->scratch[i], error));
    GT_TRY(pool_alloc(&self->memory, (size_t)v->step_count * sizeof *self->steps, &self->steps,
                      error));
    for (int i = 0; i < v->step_count; i++)
        GT_TRY(bind_step(self, &v->steps[i], &self->steps[i], error));
    return pool_status(&self->memory, GT_OK, error);
}

void instance_clear(instance *self) {
    if (self->library) dlclose(self->library);
    free(self->compiled.data);
    pool_clear(&self->memory);
    memset(self, 0, sizeof *self);
}
