#include "harness/commands/kernel_scan.h"

#include <ctype.h>
#include <string.h>

enum { DEEPEST_NAMESPACE = 32 };

static const char *text_of(pool *memory, c_token token) {
    return pool_trimmed(memory, token.at, token.length);
}

/* From __global__ on, past attributes such as __launch_bounds__(256), to the function's name. */
static c_token name_after(c_token token) {
    for (; token.length; token = c_token_after(token)) {
        if (!c_token_is_name(token) || *c_token_after(token).at != '(') continue;
        if (strncmp(token.at, "__", 2) != 0) break;
        token = c_token_closing(c_token_after(token));
    }
    return token;
}

static void note_kernel(pool *memory, c_token global, c_token generics, const char *prefix,
                        const char *preferred, kernel_scan *out) {
    const c_token name = name_after(global);
    kernel_scan found = {.name = pool_format(memory, "%s%s", prefix, text_of(memory, name)),
                         .others = out->others};
    if (!name.length) return;
    found.body = c_read_declarations(memory, c_token_after(name), &found.parameters).at;
    if (*found.body != '{') return;
    if (generics.at) c_read_declarations(memory, generics, &found.generics);
    const bool replaces = !out->name || c_token_is(name, preferred);
    if (out->name) pool_add(memory, &found.others, replaces ? out->name : found.name);
    if (replaces) *out = found;
    out->others = found.others;
}

static void find_kernel(pool *memory, const char *text, const char *preferred, kernel_scan *out) {
    const char *prefixes[DEEPEST_NAMESPACE] = {""}, *next_prefix = "";
    c_token generics = {0};
    int depth = 0;
    for (c_token token = c_token_at(text); token.length; token = c_token_after(token)) {
        const char *prefix = depth < DEEPEST_NAMESPACE ? prefixes[depth] : "";
        const c_token next = c_token_after(token);
        if (c_token_is(token, "__global__"))
            note_kernel(memory, token, generics, prefix, preferred, out);
        if (c_token_is(token, "template") && *next.at == '<') generics = next;
        if (c_token_is(token, "namespace") && c_token_is_name(next))
            next_prefix =
                pool_format(memory, "%s::", pool_trimmed(memory, next.at, strcspn(next.at, "{;")));
        if (*token.at == '{' && ++depth < DEEPEST_NAMESPACE)
            prefixes[depth] = pool_format(memory, "%s%s", prefix, next_prefix);
        if (*token.at == '}' && depth > 0) depth--;
        if (!strchr("{};", *token.at)) continue;
        generics.at = NULL;
        next_prefix = "";
    }
}

static bool looks_like_macro(c_token token, const char *name) {
    static const char *const known[] = {"CUDA",  "CUB",   "NULL", "INFINITY", "NAN",
                                        "FLT_",  "DBL_",  "INT",  "UINT",     "M_",
                                        "EXIT_", "RAND_", "FILE", "EOF",      "SEEK_"};
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (strncmp(name, known[i], strlen(known[i])) == 0) return false;
    if (strncmp(name, "block_size_", strlen("block_size_")) == 0) return true; /* Kernel Tuner's */
    for (const char *c = name; *c; c++)
        if (islower((unsigned char)*c)) return false;
    return isupper((unsigned char)*name) && !strchr("(:", *c_token_after(token).at);
}

/* A name that follows a type, #define or the like is the source's own, unless #ifndef lets it be
 * replaced. */
static void find_macros(pool *memory, const char *text, kernel_scan *out) {
    text_list used = {0}, own = {0}, optional = {0};
    c_token before = c_token_at(""), earlier = before;
    const char *end = c_token_closing(c_token_at(out->body)).at, *enumeration_end = text;
    for (c_token token = c_token_at(text); token.at < end;
         earlier = before, before = token, token = c_token_after(token)) {
        if (c_token_is(token, "enum")) enumeration_end = token.at + strcspn(token.at, "};");
        const char *name = text_of(memory, token), *after = c_token_after(token).at;
        if (!looks_like_macro(token, name)) continue;
        const bool is_tested = *earlier.at == '#' && !c_token_is(before, "define"),
                   follows_word = c_token_is_name(before) && !is_tested &&
                                  !c_token_is(before, "return") && !c_token_is(before, "unroll") &&
                                  !c_token_is(earlier, "define");
        if (c_token_is(before, "ifndef"))
            pool_add(memory, &optional, name);
        else if (follows_word || token.at < enumeration_end || (after[0] == '=' && after[1] != '='))
            pool_add(memory, &own, name);
        else if (!text_list_has(&used, name))
            pool_add(memory, &used, name);
    }
    for (size_t i = 0; i < used.count; i++)
        if (text_list_has(&own, used.items[i]) && !text_list_has(&optional, used.items[i]))
            pool_add(memory, &out->fixed, used.items[i]);
    for (int i = 0; i < out->parameters.count; i++)
        pool_add(memory, &own, out->parameters.items[i].name);
    for (size_t i = 0; i < used.count; i++)
        if (!text_list_has(&own, used.items[i]) || text_list_has(&optional, used.items[i]))
            pool_add(memory, &out->macros, used.items[i]);
}

bool kernel_scan_read(pool *memory, const char *text, const char *preferred, kernel_scan *out) {
    *out = (kernel_scan){0};
    find_kernel(memory, text, preferred, out);
    if (out->name) find_macros(memory, text, out);
    return out->name != NULL;
}

array_use kernel_use_of(const kernel_scan *kernel, const char *name) {
    const char *end = c_token_closing(c_token_at(kernel->body)).at;
    array_use use = {0};
    for (c_token token = c_token_at(kernel->body); token.at < end; token = c_token_after(token)) {
        if (!c_token_is(token, name) || *c_token_after(token).at != '[') continue;
        c_token after = c_token_after(c_token_closing(c_token_after(token)));
        if (*after.at == '.') after = c_token_after(c_token_after(after));
        const bool assigns = after.at[0] == '=' && after.at[1] != '=',
                   updates = *after.at && strchr("+-*/|&^", *after.at) && after.at[1] == '=';
        use.is_written |= assigns || updates || token.at[-1] == '&';
        use.is_read |= !assigns;
    }
    return use;
}
