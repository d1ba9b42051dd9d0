/* A variant's source: its options, what it includes, and which of the config's names it mentions.
 */
#include "harness/definitions/variants/variant.h"

#include "harness/definitions/language/lists.h"
#include "harness/library/core/text.h"

#include <errno.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

gt_status source_read(section_reader *r, const char *name, const ini_entry *entry) {
    static const struct {
        const char *extension;
        language language;
    } known[] = {{".cu", LANGUAGE_CUDA}, {".cuh", LANGUAGE_CUDA}, {".c", LANGUAGE_C},
                 {".cpp", LANGUAGE_CXX}, {".cc", LANGUAGE_CXX},   {".cxx", LANGUAGE_CXX}};
    (void)name;
    source_file *source = &((defined_variant *)r->into)->source;
    struct stat info;
    GT_TRY(keys_path(r, entry, &source->path));
    source->folder = r->folder;
    const char *extension = strrchr(source->path, '.');
    for (size_t i = 0; extension && i < sizeof known / sizeof *known; i++) {
        if (strcasecmp(extension, known[i].extension) != 0) continue;
        source->language = known[i].language;
        keys_sign(r, entry->key, known[i].extension);
        if (stat(source->path, &info) != 0)
            return GT_FAIL(r->error, GT_INVALID, "%s: %s; a path starts from the config's folder",
                           source->path, strerror(errno));
        if (!S_ISREG(info.st_mode))
            return GT_FAIL(r->error, GT_INVALID, "%s is no ordinary file", source->path);
        return c_read_file(r->memory, source->path, &source->text, r->error);
    }
    return GT_FAIL(r->error, GT_INVALID,
                   "the name of a source must end in .cu, .c or .cpp, which gives its language");
}

/* If word *i starts with `flag`, gives its value, which may be the next word. */
static const char *flag_value(const text_list *words, size_t *i, const char *flag) {
    const char *word = words->items[*i];
    if (strncmp(word, flag, strlen(flag)) != 0) return NULL;
    word += strlen(flag);
    return *word ? word + (*word == '=') : *i + 1 < words->count ? words->items[++*i] : NULL;
}

gt_status source_read_options(section_reader *r, const char *name, const ini_entry *entry) {
    static const char *const flags[] = {"-I", "--include-path", "-isystem", "-iquote"};
    (void)name;
    source_file *source = &((defined_variant *)r->into)->source;
    size_t i = source->options.count;
    GT_TRY(list_words(r->memory, entry->value, &source->options, r->error));
    for (; i < source->options.count; i++) {
        const char *folder = NULL;
        for (size_t k = 0; k < sizeof flags / sizeof *flags && !folder; k++)
            folder = flag_value(&source->options, &i, flags[k]);
        if (folder)
            pool_add(r->memory, &source->folders, path_from(r->memory, r->folder, folder));
        else
            pool_add(r->memory, &source->others, source->options.items[i]);
    }
    return GT_OK;
}

gt_status source_read_link(section_reader *r, const char *name, const ini_entry *entry) {
    (void)name;
    return list_words(r->memory, entry->value, &((defined_variant *)r->into)->source.link,
                      r->error);
}

/* Hashes a file that the linker may read. A shared library must also be found when it is loaded. */
static gt_status note_library(section_reader *r, source_file *source, const char *path) {
    struct stat info;
    digest contents;
    if (stat(path, &info) != 0 || !S_ISREG(info.st_mode)) return GT_OK;
    GT_TRY(hash_file(path, &contents, r->error));
    source->libraries = hash_texts(source->libraries, (const char *const[]){contents.hex, NULL});
    if (!strstr(strrchr(path, '/'), ".so")) return GT_OK;
    pool_add(r->memory, &source->link, "-Xlinker");
    pool_add(r->memory, &source->link,
             pool_format(r->memory, "-rpath=%.*s", (int)(strrchr(path, '/') - path), path));
    return GT_OK;
}

/* The user's own libraries: those given by path, or in a folder of -L. */
static gt_status survey_libraries(section_reader *r, source_file *source) {
    text_list folders = {0}, names = {0}, files = {0};
    for (size_t i = 0; i < source->link.count; i++) {
        const char *folder = flag_value(&source->link, &i, "-L"),
                   *name = folder ? NULL : flag_value(&source->link, &i, "-l");
        if (folder) pool_add(r->memory, &folders, path_from(r->memory, r->folder, folder));
        if (name) pool_add(r->memory, &names, name);
        if (folder || name || source->link.items[i][0] == '-') continue;
        pool_add(r->memory, &files, path_from(r->memory, r->folder, source->link.items[i]));
        if (strstr(source->link.items[i], ".so"))
            source->link.items[i] = path_from(r->memory, r->folder, source->link.items[i]);
    }
    for (size_t i = 0; i < 2 * folders.count * names.count; i++)
        pool_add(r->memory, &files,
                 pool_format(r->memory, "%s/lib%s.%s", folders.items[i / 2 / names.count],
                             names.items[i / 2 % names.count], i % 2 ? "a" : "so"));
    for (size_t i = 0; i < files.count; i++) GT_TRY(note_library(r, source, files.items[i]));
    return GT_OK;
}

/* The names that might be macros, and what the texts do with each. */
typedef struct survey {
    pool memory;
    text_list names;
    bool *is_mentioned, *is_declared;
} survey;

static void note_template(survey *s, c_token opening) {
    c_declarations list;
    c_read_declarations(&s->memory, opening, &list);
    for (size_t i = 0; i < s->names.count; i++)
        for (int k = 0; k < list.count; k++)
            s->is_declared[i] |= strcmp(list.items[k].name, s->names.items[i]) == 0;
}

static void note_text(const char *text, void *context) {
    survey *s = context;
    for (c_token token = c_token_at(text); token.length; token = c_token_after(token)) {
        if (!c_token_is_name(token)) continue;
        if (c_token_is(token, "template") && *c_token_after(token).at == '<')
            note_template(s, c_token_after(token));
        for (size_t i = 0; i < s->names.count; i++)
            s->is_mentioned[i] |= c_token_is(token, s->names.items[i]);
    }
}

static bool mentions(const char *text, const char *name) {
    for (c_token token = c_token_at(text); token.length; token = c_token_after(token))
        if (c_token_is(token, name)) return true;
    return false;
}

static bool config_mentions(const ini_section *section, const char *name) {
    for (const ini_entry *entry = section->entries; entry; entry = entry->next)
        if (strncasecmp(entry->key, "param.", strlen("param.")) != 0 &&
            strcasecmp(entry->key, "description") != 0 && strcasecmp(entry->key, "source") != 0 &&
            mentions(entry->value, name))
            return true;
    return false;
}

static gt_status refuse_unused(const section_reader *r, const defined_variant *v, const char *name,
                               bool is_declared) {
    const char *origin = scope_find(v->names, name, strlen(name))->origin;
    text_options options = {.given = name};
    if (is_declared)
        return GT_FAIL(r->error, GT_INVALID,
                       "%s: %s is the parameter of a template, so it cannot be a macro; pass it, "
                       "as in function<%s>",
                       origin, name, name);
    for (c_token token = c_token_at(v->source.text); token.length; token = c_token_after(token))
        if (c_token_is_name(token))
            text_offer(&options, pool_trimmed(r->memory, token.at, token.length));
    return GT_FAIL(r->error, GT_INVALID,
                   "%s: neither %s nor the config mentions the parameter %s, so its values would "
                   "race identical code; %s",
                   origin, strrchr(v->source.path, '/') + 1, name,
                   options.closest ? pool_format(r->memory, "did you mean '%s'?", options.closest)
                                   : "use it, or remove it");
}

/* A macro that the source never mentions is left out, so candidates that differ only in that share
 * a binary. So is one that names a template's parameter, whose declaration it would break. */
static gt_status choose_macros(section_reader *r, defined_variant *v, survey *s) {
    source_hash hash;
    for (int i = 0; i < v->param_count; i++) pool_add(&s->memory, &s->names, v->params[i].name);
    for (size_t i = 0; i < v->macros.count; i++)
        if (!text_list_has(&s->names, v->macros.items[i]))
            pool_add(&s->memory, &s->names, v->macros.items[i]);
    GT_TRY(pool_alloc(&s->memory, s->names.count, &s->is_mentioned, r->error));
    GT_TRY(pool_alloc(&s->memory, s->names.count, &s->is_declared, r->error));
    for (size_t i = 0; i < v->source.others.count; i++) note_text(v->source.others.items[i], s);
    GT_TRY(includes_hash(&(gt_source){v->source.text, NULL, v->source.folders.items,
                                      v->source.others.items, v->source.path},
                         note_text, s, &hash, r->error));
    keys_sign(r, hash.text.hex, v->source.libraries.hex);
    v->source.is_tracked = hash.is_complete;
    v->macros = (text_list){0};
    for (size_t i = 0; i < s->names.count; i++) {
        const bool may_be_used = s->is_mentioned[i] || !hash.is_complete;
        if (may_be_used && !s->is_declared[i]) pool_add(r->memory, &v->macros, s->names.items[i]);
        if (may_be_used && !s->is_declared[i]) continue;
        if (i < (size_t)v->param_count && !config_mentions(r->section, s->names.items[i]))
            return refuse_unused(r, v, s->names.items[i], s->is_declared[i]);
    }
    return GT_OK;
}

gt_status source_survey(section_reader *r) {
    defined_variant *v = r->into;
    survey s = {0};
    GT_TRY(at_origin(v->origin, survey_libraries(r, &v->source), r->error));
    const gt_status status = pool_status(&s.memory, choose_macros(r, v, &s), r->error);
    pool_clear(&s.memory);
    /* The version is that of how sources are compiled and called. */
    v->revision = hash_texts(hash_text("variant 1"), r->signed_lines.items);
    return status;
}
