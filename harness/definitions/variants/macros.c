/* Which of the config's names the source gets as macros, by what its text does with each. */
#include "harness/definitions/variants/variant.h"

#include "harness/definitions/language/c_types.h"
#include "harness/library/core/text.h"

#include <string.h>
#include <strings.h>

enum {
    MENTIONED = 1,
    TESTED = 2,      /* by #ifndef or the like, so it is meant to be a macro */
    DEFINED = 4,     /* by a #define under no condition */
    OF_TEMPLATE = 8, /* it is declared as the parameter of one */
    OF_FUNCTION = 16,
    OF_VARIABLE = 32
};

typedef struct survey {
    pool memory;
    text_list names;
    unsigned *uses;
} survey;

static unsigned *uses_of(const survey *s, c_token token) {
    for (size_t i = 0; i < s->names.count; i++)
        if (c_token_is(token, s->names.items[i])) return &s->uses[i];
    return NULL;
}

/* Gives the token after the template's parameters. */
static c_token note_template(survey *s, c_token opening) {
    c_declarations list;
    const c_token after = c_read_declarations(&s->memory, opening, &list);
    for (int i = 0; i < list.count; i++) {
        unsigned *uses = uses_of(s, c_token_at(list.items[i].name));
        if (uses) *uses |= OF_TEMPLATE;
    }
    return after;
}

static unsigned use_after(survey *s, c_token earlier, c_token before, c_token token,
                          int conditions) {
    const char next = *c_token_after(token).at;
    if (*earlier.at == '#' && c_token_is(before, "define")) return conditions ? 0 : DEFINED;
    if (c_token_is(before, "ifndef") || c_token_is(before, "ifdef") ||
        c_token_is(before, "defined") || c_token_is(earlier, "defined"))
        return TESTED;
    const bool follows_type =
        c_token_is(before, "auto") ||
        c_type_named(pool_trimmed(&s->memory, before.at, before.length)).dtype != GT_UNKNOWN_DTYPE;
    if (!follows_type || !next) return 0;
    return strchr(",)", next) ? OF_FUNCTION : next == '=' ? OF_VARIABLE : 0;
}

static void note_text(const char *text, void *context) {
    survey *s = context;
    c_token before = c_token_at(""), earlier = before;
    const char *declared_until = text;
    int conditions = 0;
    for (c_token token = c_token_at(text); token.length;
         earlier = before, before = token, token = c_token_after(token)) {
        if (*before.at == '#')
            conditions += (strncmp(token.at, "if", 2) == 0) - c_token_is(token, "endif");
        if (c_token_is(before, "template") && *token.at == '<')
            declared_until = note_template(s, token).at;
        unsigned *uses = c_token_is_name(token) ? uses_of(s, token) : NULL;
        if (uses)
            *uses |=
                MENTIONED |
                (token.at < declared_until ? 0 : use_after(s, earlier, before, token, conditions));
    }
}

static bool config_mentions(const ini_section *section, const char *name) {
    for (const ini_entry *entry = section->entries; entry; entry = entry->next)
        if (strncasecmp(entry->key, "param.", strlen("param.")) != 0 &&
            strcasecmp(entry->key, "description") != 0 && strcasecmp(entry->key, "source") != 0 &&
            c_mentions(entry->value, name))
            return true;
    return false;
}

/* Which of OF_TEMPLATE and OF_FUNCTION the steps pass it as. */
static unsigned ways_passed(const defined_variant *v, const char *name) {
    unsigned ways = 0;
    for (const step *s = v->steps; s < v->steps + v->step_count; s++) {
        if (c_mentions(s->function, name)) ways |= OF_TEMPLATE;
        for (int i = 0; i < s->count; i++)
            if (c_mentions(s->arguments[i].text, name)) ways |= OF_FUNCTION;
    }
    return ways;
}

static gt_status refuse_unused(const section_reader *r, const defined_variant *v,
                               const char *name) {
    text_options options = {.given = name};
    for (c_token token = c_token_at(v->source.text); token.length; token = c_token_after(token))
        if (c_token_is_name(token))
            text_offer(&options, pool_trimmed(r->memory, token.at, token.length));
    return GT_FAIL(r->error, GT_INVALID,
                   "neither %s nor the config mentions the parameter %s, so its values would race "
                   "identical code; %s",
                   strrchr(v->source.path, '/') + 1, name,
                   options.closest ? pool_format(r->memory, "did you mean '%s'?", options.closest)
                                   : "use it, or remove it");
}

/* A name that the source never mentions is left out, so candidates that differ only in that share a
 * binary. So is one that is passed to a parameter of the same name, which a macro would break. */
static gt_status decide(const section_reader *r, defined_variant *v, const char *name,
                        unsigned uses) {
    const unsigned declared = uses & TESTED ? 0 : uses & (OF_TEMPLATE | OF_FUNCTION | OF_VARIABLE);
    if (uses & DEFINED)
        return GT_FAIL(r->error, GT_INVALID,
                       "the source has a #define of %s, which would overrule the config; put that "
                       "between #ifndef %s and #endif",
                       name, name);
    if (declared & ways_passed(v, name)) return GT_OK;
    if (declared & OF_TEMPLATE)
        return GT_FAIL(r->error, GT_INVALID,
                       "%s is the parameter of a template, so it cannot be a macro; pass it, as in "
                       "function<%s>, or rename one of the two",
                       name, name);
    if (declared)
        return GT_FAIL(
            r->error, GT_INVALID,
            "the source declares a variable named %s, so that cannot be a macro; %s, or rename one "
            "of the two",
            name, declared & OF_FUNCTION ? "pass it as an argument" : "remove the declaration");
    if (uses & MENTIONED) pool_add(r->memory, &v->macros, name);
    const bool is_param = variant_param_index(&v->variant, name) >= 0;
    return (uses & MENTIONED) || !is_param || config_mentions(r->section, name)
               ? GT_OK
               : refuse_unused(r, v, name);
}

static gt_status choose(section_reader *r, defined_variant *v, survey *s) {
    source_hash hash;
    for (int i = 0; i < v->param_count; i++) pool_add(&s->memory, &s->names, v->params[i].name);
    for (size_t i = 0; i < v->macros.count; i++)
        if (!text_list_has(&s->names, v->macros.items[i]))
            pool_add(&s->memory, &s->names, v->macros.items[i]);
    GT_TRY(pool_alloc(&s->memory, s->names.count * sizeof *s->uses, &s->uses, r->error));
    for (size_t i = 0; i < v->source.others.count; i++) note_text(v->source.others.items[i], s);
    GT_TRY(source_hash_includes(&v->source, note_text, s, &hash, r->error));
    v->macros = (text_list){0};
    for (size_t i = 0; i < s->names.count; i++) {
        const char *name = s->names.items[i];
        const bool is_param = i < (size_t)v->param_count;
        /* A file that could not be found may mention any. */
        GT_TRY(at_origin(is_param ? scope_find(v->names, name, strlen(name))->origin
                                  : ini_find(r->section, "define")->origin,
                         decide(r, v, name, s->uses[i] | (hash.is_complete ? 0 : MENTIONED)),
                         r->error));
    }
    return GT_OK;
}

gt_status macros_choose(section_reader *r) {
    survey s = {0};
    const gt_status status = pool_status(&s.memory, choose(r, r->into, &s), r->error);
    pool_clear(&s.memory);
    return status;
}
