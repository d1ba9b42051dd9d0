#include "harness/drivers/compile/preflight.h"

#include "harness/drivers/compile/site.h"
#include "harness/library/compile/compile_log.h"
#include "harness/library/core/space.h"
#include "harness/util/children.h"
#include "harness/util/clock.h"

#include <stdlib.h>
#include <string.h>

/* Of one variant. The worker reports whatever lies beyond these. */
enum { MOST_BOUND = 8192, MOST_COMPILED = 32 };
static const double LONGEST_S = 600;

typedef struct finding {
    gt_status status;
    gt_error error;
} finding;

/* One variant on one case. */
typedef struct job {
    const preflight *rules;
    case_site site;
    gt_candidate *accepted;
    size_t count;
    gt_error refusal; /* why the last that declined did */
    bool is_whole;    /* no candidate was left out */
    finding *result;  /* shared */
} job;

static gt_status accept(job *j, const gt_candidate *candidate, gt_error *error) {
    instance bound = {0};
    char name[GT_CANDIDATE_NAME_SIZE];
    gt_error why;
    const gt_status status = site_bind(&j->site, candidate, &bound, &why);
    instance_clear(&bound);
    if (status == GT_OK) *PUSH(j->accepted, j->count) = *candidate;
    if (status == GT_DECLINED) j->refusal = why;
    if (status == GT_OK || status == GT_DECLINED) return GT_OK;
    gt_candidate_name(candidate, name);
    return GT_FAIL(error, status, "%s (for %.200s)", why.message, name);
}

/* The reference runs whether or not it is chosen. */
static gt_status bind_candidates(job *j, const gt_variant *variant, bool is_reference,
                                 const sweep_case *item, size_t most, gt_error *error) {
    const strings patterns = settings_combine(j->rules->settings, &item->group->settings).variants;
    size_t bound = 0;
    for (size_t i = 0; i < patterns.count || i == 0; i++) {
        param_space space;
        gt_candidate next;
        if (!space_of(variant, patterns.count && !is_reference ? patterns.items[i] : "*", &space))
            continue;
        for (bool more = space_first(&space, &next); more && bound++ < most;
             more = space_next(&space, &next))
            GT_TRY(accept(j, &next, error));
    }
    j->is_whole = bound <= most;
    return GT_OK;
}

/* Of the candidates from `first` on, moves there the one with the most values that none before it
 * has. Returns how many that is. */
static int bring_most_novel(const job *j, size_t first) {
    const int params = variant_param_count(j->accepted->variant);
    int most = 0;
    for (size_t i = first; i < j->count; i++) {
        int novel = 0;
        for (int param = 0; param < params; param++) {
            size_t earlier = 0;
            while (earlier < first &&
                   j->accepted[earlier].choice[param] != j->accepted[i].choice[param])
                earlier++;
            novel += earlier == first;
        }
        if (novel <= most) continue;
        most = novel;
        const gt_candidate moved = j->accepted[first];
        j->accepted[first] = j->accepted[i];
        j->accepted[i] = moved;
    }
    return most;
}

/* Whether two messages name the same place: what precedes the word "error". */
static bool has_same_place(const char *a, const char *b) {
    const char *word = strstr(a, "error");
    return !word || strncmp(a, b, (size_t)(word - a) + 1) == 0;
}

static gt_status try_candidate(const job *j, size_t index, char **log, gt_error *error) {
    instance tried = {0};
    char name[GT_CANDIDATE_NAME_SIZE];
    gt_status status = site_bind(&j->site, &j->accepted[index], &tried, error);
    if (status == GT_OK) status = instance_compile(&tried, log, error);
    if (status == GT_OK) status = instance_link(&tried, error);
    gt_candidate_name(&j->accepted[index], name);
    if (status == GT_OK && j->rules->is_dry_run)
        fprintf(stderr, "%s compiles%s, and its arguments fit\n", name,
                tried.names.count                           ? " with NVRTC"
                : tried.v->source.language == LANGUAGE_CUDA ? " with nvcc"
                                                            : "");
    if (status == GT_DECLINED && j->rules->is_dry_run)
        fprintf(stderr, "%s declines: %s\n", name, error->message);
    instance_clear(&tried);
    return status;
}

/* An error counts as shared once it has come with every value of every parameter. One that the
 * source raises on purpose may depend on their combination, so it must come with all. */
static gt_status compile_until_one_works(const job *j, char **first_log, gt_error *error) {
    size_t tried = 0;
    for (gt_error why; tried < j->count; tried++) {
        if (tried > 0 && bring_most_novel(j, tried) == 0 && !log_rejects_values(*first_log)) break;
        if (tried == MOST_COMPILED) return GT_OK;
        char *log = NULL;
        const gt_status status = try_candidate(j, tried, &log, tried ? &why : error);
        if (status == GT_INVALID) return tried ? GT_FAIL(error, status, "%s", why.message) : status;
        if (status != GT_FAILED || !log || (tried && !has_same_place(error->message, why.message)))
            return GT_OK;
        if (tried)
            free(log);
        else
            *first_log = log;
    }
    if (!*first_log || (!j->is_whole && log_rejects_values(*first_log))) return GT_OK;
    const defined_variant *v = variant_definition(j->accepted->variant);
    fprintf(stderr, "%s", *first_log);
    return GT_FAIL(
        error, GT_INVALID, "%s: %s does not compile%s; the compiler's message is above%s",
        v->origin, v->variant.name, tried > 1 ? ", whatever its parameters are" : "",
        strstr(*first_log, "gputune_type_of") ? ". Name one function exactly, with all of a "
                                                "template's arguments, as in kernel<f32, BLOCK>"
                                              : "");
}

/* It runs in a child, which frees nothing. */
static void compile_in_child(void *context) {
    const job *j = context;
    char *log = NULL;
    unsetenv(COMPILE_LOG_VARIABLE); /* which is for what the worker compiles */
    j->result->status = compile_until_one_works(j, &log, &j->result->error);
    free(log);
}

/* If the child crashes, so will the worker, which reports it. */
static gt_status compile_apart(job *j, gt_error *error) {
    j->result = shared_alloc(sizeof *j->result);
    if (!j->result) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    children_run(1, compile_in_child, j, clock_now() + LONGEST_S);
    const gt_status status = j->result->status;
    if (status != GT_OK) *error = j->result->error;
    shared_free(j->result, sizeof *j->result);
    return status;
}

/* Whether no case before it has had the same element types. */
static bool has_new_types(const job *j, strings *seen) {
    char types[GT_MAX_OPERANDS + 1] = "";
    for (int i = 0; i < gt_op_operand_count(gt_case_op(j->site.spec)); i++)
        types[i] = (char)('a' + j->site.layouts[i].dtype);
    return strings_add_new(seen, types);
}

static gt_status check_variant(const preflight *rules, const cases *list, const gt_op *op,
                               const gt_variant *variant, gt_error *error) {
    const bool is_reference = variant_definition(variant)->defined &&
                              variant == gt_registry_variant(rules->registry, op, 0),
               compiles =
                   rules->is_dry_run || rules->machine->has_gpu || variant_is_on_host(variant);
    strings seen = {0};
    gt_status status = GT_OK;
    for (size_t i = 0; i < list->count && i < MOST_BOUND && status == GT_OK; i++) {
        job j = {.rules = rules};
        if (list->items[i].group->op != op) continue;
        status = site_open(list->items[i].spec, rules->machine, &j.site, error);
        if (status == GT_OK)
            status = bind_candidates(&j, variant, is_reference, &list->items[i],
                                     i ? 1 + MOST_BOUND / list->count : MOST_BOUND, error);
        if (status == GT_OK && compiles && j.count && has_new_types(&j, &seen))
            status = compile_apart(&j, error);
        if (rules->is_dry_run && !j.count && j.refusal.message[0])
            fprintf(stderr, "%s declines %s: %s\n", variant->name, list->items[i].label,
                    j.refusal.message);
        if (status != GT_OK && list->count > 1) gt_error_prefix(error, "%s", list->items[i].label);
        free(j.accepted);
    }
    strings_clear(&seen);
    return status;
}

gt_status preflight_run(const preflight *rules, const cases *list, gt_error *error) {
    const gt_op *op = NULL;
    const gt_variant *variant = NULL;
    for (int i = 0; (op = gt_registry_op(rules->registry, i)); i++)
        for (int k = 0; (variant = gt_registry_variant(rules->registry, op, k)); k++)
            if (variant_definition(variant)) GT_TRY(check_variant(rules, list, op, variant, error));
    return GT_OK;
}

gt_status refuse_edits(const gt_registry *registry, const gt_op *op, gt_error *error) {
    const gt_variant *variant = NULL;
    for (int i = 0; (variant = gt_registry_variant(registry, op, i)); i++) {
        const defined_variant *v = variant_definition(variant);
        source_hash now;
        if (!v) continue;
        GT_TRY(source_hash_files(v, &now, error));
        if (now.stamp != v->source.files.stamp ||
            strcmp(now.text.hex, v->source.files.text.hex) != 0)
            return GT_FAIL(error, GT_INVALID,
                           "%s: the config or the code of %s was edited during the sweep, so the "
                           "last case is not stored; the same command goes on with the new code",
                           v->origin, variant->name);
    }
    return GT_OK;
}
