/* inih would serve but for its settings, which are global: they would change those of a program
 * that links both it and this library. */
#include "harness/definitions/language/ini.h"

#include "harness/library/core/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

typedef struct parser {
    pool *memory;
    const char *path;
    gt_lines *lines;
    size_t keys;
    ini_section *first, *last;
    ini_entry **next_entry;
    gt_error *error;
} parser;

static const char *origin_of(const parser *in) {
    return pool_format(in->memory, "%s:%ld", in->path, gt_lines_number(in->lines));
}

static gt_status open_section(parser *in, const char *header) {
    const size_t length = strcspn(header + 1, "]");
    const char *name = pool_trimmed(in->memory, header + 1, length), *end = header + 1 + length;
    if (!name[0] || !*end || !strchr(";#", end[1 + strspn(end + 1, " \t")]))
        return GT_FAIL(in->error, GT_INVALID, "a section starts with a line like [name]");
    ini_section **link = in->last ? &in->last->next : &in->first;
    GT_TRY(pool_alloc(in->memory, sizeof **link, link, in->error));
    in->last = *link;
    *in->last =
        (ini_section){.name = name, .origin = origin_of(in), .line = gt_lines_number(in->lines)};
    in->next_entry = &in->last->entries;
    in->keys = 0;
    return GT_OK;
}

static gt_status add_entry(parser *in, const char *line) {
    const size_t length = strcspn(line, "=:");
    if (!line[length])
        return GT_FAIL(in->error, GT_INVALID, "expected [section], name = value, or a comment");
    if (!in->last)
        return GT_FAIL(in->error, GT_INVALID,
                       "this comes before any section; put a line like [name] above it");
    if (++in->keys > MOST_KEYS)
        return GT_FAIL(in->error, GT_INVALID, "a section may have up to %d keys", MOST_KEYS);
    GT_TRY(pool_alloc(in->memory, sizeof(ini_entry), in->next_entry, in->error));
    **in->next_entry =
        (ini_entry){pool_trimmed(in->memory, line, length),
                    pool_trimmed(in->memory, line + length + 1, strlen(line + length + 1)),
                    origin_of(in), gt_lines_number(in->lines), NULL};
    in->next_entry = &(*in->next_entry)->next;
    return GT_OK;
}

/* A comment starts with ; or #, at the start of a line or after a blank. */
static gt_status take_line(parser *in, char *line) {
    /* No-break spaces come with text pasted from a web page. */
    for (char *space = line; (space = strstr(space, "\xC2\xA0"));) space[0] = space[1] = ' ';
    while (isspace((unsigned char)*line)) line++;
    if (*line == '[') return open_section(in, line);
    char *mark = strpbrk(line, ";#");
    while (mark && mark > line && !isspace((unsigned char)mark[-1])) mark = strpbrk(mark + 1, ";#");
    if (mark) *mark = '\0';
    return *line ? add_entry(in, line) : GT_OK;
}

static gt_status parse(parser *in) {
    for (size_t bytes = 0;;) {
        char *line = NULL;
        GT_TRY(gt_lines_next(in->lines, &line, in->error));
        if (!line) return GT_OK;
        bytes += strlen(line) + 1;
        if (bytes > (size_t)LARGEST_CONFIG_MIB << 20)
            return GT_FAIL(in->error, GT_INVALID, "a config may have up to %d MiB; split it",
                           LARGEST_CONFIG_MIB);
        GT_TRY(take_line(in, line));
    }
}

/* A group may have any name, even "variant study". It is known by its key `op`. */
static void classify(ini_section *section) {
    static const char *const words[] = {
        [SECTION_OPERATION] = "operation", [SECTION_VARIANT] = "variant"};
    const size_t length = strcspn(section->name, " \t");
    if (ini_find(section, "op") && !ini_find(section, "source")) return;
    for (section_kind kind = SECTION_OPERATION; kind <= SECTION_VARIANT; kind++) {
        if (length != strlen(words[kind]) || strncasecmp(section->name, words[kind], length) != 0)
            continue;
        section->kind = kind;
        section->name += length + strspn(section->name + length, " \t");
        return;
    }
}

/* In a definition, quotes round a whole value mean nothing. In a path or an option they protect
 * commas and blanks, so those keep theirs. */
static void unquote(pool *memory, ini_entry *entry) {
    static const char *const kept[] = {"source", "expect.", "options", "link"};
    const char *text = entry->value;
    const size_t length = strlen(text);
    for (size_t i = 0; i < sizeof kept / sizeof *kept; i++)
        if (strncasecmp(entry->key, kept[i], strlen(kept[i])) == 0) return;
    if ((*text == '"' || *text == '\'') && strchr(text + 1, *text) == text + length - 1)
        entry->value = pool_trimmed(memory, text + 1, length - 2);
}

gt_status ini_read(pool *memory, const char *path, ini_section **out, gt_error *error) {
    parser in = {.memory = memory, .path = path, .error = error};
    GT_TRY(at_origin(path, gt_lines_open(path, &in.lines, error), error));
    const gt_status parsed = parse(&in), status = at_origin(origin_of(&in), parsed, error);
    gt_lines_close(in.lines);
    for (ini_section *section = in.first; section; section = section->next) {
        classify(section);
        for (ini_entry *entry = section->entries; entry && section->kind != SECTION_GROUP;
             entry = entry->next)
            unquote(memory, entry);
    }
    *out = in.first;
    return pool_status(memory, status, error);
}

const ini_entry *ini_find(const ini_section *section, const char *key) {
    const ini_entry *entry = section->entries;
    while (entry && strcasecmp(entry->key, key) != 0) entry = entry->next;
    return entry;
}

gt_status ini_refuse_misspelt(const ini_section *section, gt_error *error) {
    char word[32];
    if (section->kind != SECTION_GROUP || ini_find(section, "op")) return GT_OK;
    snprintf(word, sizeof word, "%.*s", (int)strcspn(section->name, " \t"), section->name);
    text_options options = {.given = word};
    text_offer_all(&options, (const char *const[]){"operation", "variant", NULL});
    const char *meant = options.closest               ? options.closest
                        : ini_find(section, "source") ? "variant"
                                                      : NULL;
    return meant ? GT_FAIL(error, GT_INVALID, "%s: unknown section [%s] (did you mean [%s NAME]?)",
                           section->origin, section->name, meant)
                 : GT_OK;
}
