#include "harness/definitions/language/ini.h"

#include "harness/library/core/text.h"

#include <ini.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

typedef struct parser {
    pool *memory;
    const char *path;
    gt_lines *lines;
    size_t bytes, keys;
    ini_section *first, *last;
    ini_entry **next_entry;
    gt_status status;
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

static gt_status read_line(parser *in, char **line) {
    GT_TRY(gt_lines_next(in->lines, line, in->error));
    if (!*line) return GT_OK;
    in->bytes += strlen(*line) + 1;
    if (in->bytes > (size_t)LARGEST_CONFIG_MIB << 20)
        return GT_FAIL(in->error, GT_INVALID, "a config may have up to %d MiB; split it",
                       LARGEST_CONFIG_MIB);
    /* No-break spaces come with text pasted from a web page. */
    for (char *space = NULL; (space = strstr(*line, "\xC2\xA0"));) space[0] = space[1] = ' ';
    *line += strspn(*line, " \t"); /* or inih would join it to the line before */
    return **line == '[' ? open_section(in, *line) : GT_OK;
}

/* Feeds inih. Sections are noted here, since it reports neither empty ones nor long names whole. */
static char *next_line(char *buffer, int size, void *context) {
    parser *in = context;
    char *line = NULL;
    if (in->status == GT_OK) in->status = read_line(in, &line);
    if (in->status != GT_OK || !line) return NULL;
    snprintf(buffer, (size_t)size, "%s", line);
    return buffer;
}

static gt_status add_entry(parser *in, const char *key, const char *value) {
    if (!in->last)
        return GT_FAIL(in->error, GT_INVALID,
                       "this comes before any section; put a line like [name] above it");
    if (++in->keys > MOST_KEYS)
        return GT_FAIL(in->error, GT_INVALID, "a section may have up to %d keys", MOST_KEYS);
    GT_TRY(pool_alloc(in->memory, sizeof(ini_entry), in->next_entry, in->error));
    **in->next_entry =
        (ini_entry){pool_format(in->memory, "%s", key), pool_format(in->memory, "%s", value),
                    origin_of(in), gt_lines_number(in->lines), NULL};
    in->next_entry = &(*in->next_entry)->next;
    return GT_OK;
}

static int take_entry(void *context, const char *section, const char *key, const char *value) {
    (void)section;
    parser *in = context;
    in->status = add_entry(in, key, value);
    return in->status == GT_OK;
}

/* inih's settings are global, and the program that links this library may have its own. */
static int parse_with_our_settings(parser *in) {
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    static char comment_marks[] = ";#";
    pthread_mutex_lock(&turn);
    const int their_line = ini_max_line;
    char *their_marks = ini_inline_comment_prefixes;
    const bool they_stop = ini_stop_on_first_error;
    ini_max_line = GT_LONGEST_LINE + 3;
    ini_inline_comment_prefixes = comment_marks;
    ini_stop_on_first_error = true;
    const int bad_line = ini_parse_stream(next_line, in, take_entry, in);
    ini_max_line = their_line;
    ini_inline_comment_prefixes = their_marks;
    ini_stop_on_first_error = they_stop;
    pthread_mutex_unlock(&turn);
    return bad_line;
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

gt_status ini_read(pool *memory, const char *path, ini_section **out, gt_error *error) {
    parser in = {.memory = memory, .path = path, .error = error};
    GT_TRY(at_origin(path, gt_lines_open(path, &in.lines, error), error));
    if (parse_with_our_settings(&in) != 0 && in.status == GT_OK)
        in.status = GT_FAIL(error, GT_INVALID, "expected [section], name = value, or a comment");
    const gt_status status = at_origin(origin_of(&in), in.status, error);
    gt_lines_close(in.lines);
    for (ini_section *section = in.first; section; section = section->next) classify(section);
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
