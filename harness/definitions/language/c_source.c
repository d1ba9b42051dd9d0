#include "harness/definitions/language/c_source.h"

#include "harness/definitions/language/c_types.h"

#include <ctype.h>
#include <gputune/text.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_SOURCE_MIB = 64 };

static bool is_in_name(char c) { return isalnum((unsigned char)c) || c == '_'; }

static const char *past_blanks_and_comments(const char *text) {
    for (;;) {
        while (isspace((unsigned char)*text)) text++;
        if (text[0] != '/' || (text[1] != '/' && text[1] != '*')) return text;
        const char *end = text[1] == '*' ? strstr(text + 2, "*/") : strchr(text, '\n');
        text = end ? end + 1 + (text[1] == '*') : text + strlen(text);
    }
}

c_token c_token_at(const char *text) {
    const char *at = past_blanks_and_comments(text), *end = at + (*at != '\0');
    if (is_in_name(*at)) {
        /* A number may have a point, and quotes between its digits. */
        while (is_in_name(*end) || (isdigit((unsigned char)*at) && (*end == '.' || *end == '\'')))
            end++;
    } else if (*at == '"' || *at == '\'') {
        while (*end && *end != *at && *end != '\n') end += 1 + (*end == '\\' && end[1]);
        end += *end == *at;
    }
    return (c_token){at, (size_t)(end - at)};
}

bool c_token_is(c_token token, const char *text) {
    return token.length == strlen(text) && memcmp(token.at, text, token.length) == 0;
}

bool c_token_is_name(c_token token) {
    return is_in_name(*token.at) && !isdigit((unsigned char)*token.at);
}

bool is_c_name(const char *text) {
    const c_token token = c_token_at(text);
    return c_token_is_name(token) && token.length == strlen(text);
}

static bool is_qualifier(c_token token) {
    static const char *const words[] = {
        "const",      "volatile",     "register",          "restrict",
        "__restrict", "__restrict__", "__grid_constant__", "&"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (c_token_is(token, words[i])) return true;
    return false;
}

static int nesting_of(c_token token) {
    return !token.length ? 0 : (strchr("([{<", *token.at) != 0) - (strchr(")]}>", *token.at) != 0);
}

c_token c_token_closing(c_token opening) {
    /* In ASCII the other brackets close two places on. */
    const char open = *opening.at, close = (char)(open == '(' ? ')' : open + 2);
    c_token token = opening;
    for (int depth = 0; token.length; token = c_token_after(token)) {
        depth += (*token.at == open) - (*token.at == close);
        if (depth == 0) break;
    }
    return token;
}

static c_token past_group(c_token opening) { return c_token_after(c_token_closing(opening)); }

/* Adds to a type's name, with a space only between two words. */
static void extend(pool *memory, c_declaration *out, const char *text, size_t length) {
    const size_t used = strlen(out->type);
    const bool is_apart = used && length && is_in_name(out->type[used - 1]) && is_in_name(*text);
    out->type = pool_format(memory, "%s%s%.*s", out->type, is_apart ? " " : "", (int)length, text);
}

/* The latest word is held as the name, until something shows that it is part of the type. */
static void give_name_to_type(pool *memory, c_declaration *out) {
    extend(memory, out, out->name, strlen(out->name));
    out->name = "";
}

static c_token read_declaration(pool *memory, c_token token, c_declaration *out) {
    bool has_ended = false, is_array = false;
    *out = (c_declaration){.name = "", .type = ""};
    while (token.length && *token.at != ',' && nesting_of(token) >= 0) {
        c_token next = nesting_of(token) > 0 ? past_group(token) : c_token_after(token);
        has_ended |= *token.at == '='; /* a default value */
        if (has_ended || is_qualifier(token)) {
            out->is_const |= c_token_is(token, "const") && !out->pointers && !has_ended;
        } else if (c_token_is(token, "__attribute__")) {
            next = *next.at == '(' ? past_group(next) : next;
        } else if (*token.at == '[' || *token.at == '(') {
            if (*token.at == '(') give_name_to_type(memory, out); /* as in float (*rows)[4] */
            is_array = true;
        } else {
            give_name_to_type(memory, out);
            if (c_token_is_name(token))
                out->name = pool_trimmed(memory, token.at, token.length);
            else if (*token.at == '*')
                out->pointers++;
            else
                extend(memory, out, token.at, (size_t)(next.at - token.at));
        }
        token = next;
    }
    out->pointers += is_array;
    const char *whole = pool_format(memory, "%s %s", out->type, out->name);
    if (!out->type[0] || c_type_named(whole).dtype != GT_UNKNOWN_DTYPE)
        give_name_to_type(memory, out);
    return token;
}

c_token c_read_declarations(pool *memory, c_token opening, c_declarations *out) {
    c_token token = opening;
    out->count = 0;
    do {
        c_declaration read;
        token = read_declaration(memory, c_token_after(token), &read);
        const bool is_none = !read.type[0] || (strcmp(read.type, "void") == 0 && !read.pointers);
        if (!is_none && out->count < MOST_ARGUMENTS) out->items[out->count++] = read;
    } while (*token.at == ',');
    return c_token_after(token);
}

static gt_status copy_lines(gt_lines *lines, FILE *to, gt_error *error) {
    for (char *line = NULL;;) {
        GT_TRY(gt_lines_next(lines, &line, error));
        if (!line) return GT_OK;
        fprintf(to, "%s\n", line);
        if (ftell(to) > (long)LARGEST_SOURCE_MIB << 20)
            return GT_FAIL(error, GT_INVALID, "a source may have up to %d MiB", LARGEST_SOURCE_MIB);
    }
}

gt_status c_read_file(pool *memory, const char *path, const char **out, gt_error *error) {
    gt_lines *lines = NULL;
    char *text = NULL;
    size_t bytes = 0;
    gt_status status = gt_lines_open(path, &lines, error);
    FILE *copy = open_memstream(&text, &bytes);
    if (status == GT_OK && copy) status = copy_lines(lines, copy, error);
    memory->lacks_memory |= !copy || fclose(copy) != 0;
    *out = pool_format(memory, "%s", text ? text : "");
    free(text);
    gt_lines_close(lines);
    return pool_status(memory, status == GT_OK ? GT_OK : GT_CONTEXT(error, status, "%s", path),
                       error);
}

bool c_mentions(const char *text, const char *name) {
    for (c_token token = c_token_at(text); token.length; token = c_token_after(token))
        if (c_token_is(token, name)) return true;
    return false;
}
