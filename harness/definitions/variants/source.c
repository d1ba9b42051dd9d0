/* A variant's source, its options, and all the files that go into its code. */
#include "harness/definitions/variants/variant.h"

#include "harness/definitions/language/lists.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

gt_status source_read(section_reader *r, const char *name, const ini_entry *entry) {
    (void)name;
    source_file *source = &((defined_variant *)r->into)->source;
    struct stat info;
    GT_TRY(keys_path(r, entry, &source->path));
    source->folder = r->folder;
    if (!language_of(source->path, &source->language))
        return GT_FAIL(
            r->error, GT_INVALID,
            "the name of a source must end in .cu, .c or .cpp, which gives its language");
    keys_sign(r, entry->key, strrchr(source->path, '.'));
    if (stat(source->path, &info) != 0)
        return GT_FAIL(r->error, GT_INVALID, "%s: %s; a path starts from the config's folder",
                       source->path, strerror(errno));
    if (!S_ISREG(info.st_mode))
        return GT_FAIL(r->error, GT_INVALID, "%s is no ordinary file", source->path);
    return c_read_file(r->memory, source->path, &source->text, r->error);
}

/* If word *i starts with `flag`, gives its value, which may be the next word. */
static const char *flag_value(const text_list *words, size_t *i, const char *flag) {
    const char *word = words->items[*i];
    if (!word || strncmp(word, flag, strlen(flag)) != 0) return NULL;
    word += strlen(flag);
    return *word ? word + (*word == '=') : *i + 1 < words->count ? words->items[++*i] : NULL;
}

gt_status source_read_options(section_reader *r, const char *name, const ini_entry *entry) {
    static const char *const flags[] = {"-I", "--include-path", "-isystem", "-iquote",
                                        "-idirafter"};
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

/* A shared library must also be found when it is loaded. */
static void note_linked(section_reader *r, source_file *source, const char *path) {
    struct stat info;
    if (stat(path, &info) != 0 || !S_ISREG(info.st_mode)) return;
    pool_add(r->memory, &source->linked, path);
    if (!strstr(strrchr(path, '/'), ".so")) return;
    pool_add(r->memory, &source->link, "-Xlinker");
    pool_add(r->memory, &source->link,
             pool_format(r->memory, "-rpath=%.*s", (int)(strrchr(path, '/') - path), path));
}

/* The linker's words, with those that -Wl, joins taken apart. */
static text_list linker_words(pool *memory, const source_file *source) {
    text_list words = {0};
    for (size_t i = 0; i < source->others.count + source->link.count; i++) {
        const char *word = i < source->others.count ? source->others.items[i]
                                                    : source->link.items[i - source->others.count];
        if (strncmp(word, "-Wl,", 4) == 0)
            list_arguments(memory, word + 4, strlen(word + 4), &words);
        else
            pool_add(memory, &words, word);
    }
    return words;
}

/* A static library is copied into the cached code, so one that LIBRARY_PATH finds counts too. */
static void find_archives(section_reader *r, source_file *source, const text_list *names) {
    const char *given = getenv("LIBRARY_PATH");
    char *rest = given ? pool_format(r->memory, "%s", given) : NULL;
    for (const char *folder = NULL; (folder = strsep(&rest, ":"));)
        for (size_t i = 0; i < names->count; i++)
            if (!strstr(names->items[i], ".so"))
                note_linked(
                    r, source,
                    pool_format(r->memory, "%s/%s", *folder ? folder : ".", names->items[i]));
}

/* The user's own files that the linker reads: those given by path, or in a folder of -L. */
static void find_linked(section_reader *r, source_file *source) {
    const text_list words = linker_words(r->memory, source);
    text_list folders = {0}, names = {0};
    /* The loader would look for a relative path from wherever the program runs. */
    for (size_t i = 0; i < source->link.count; i++)
        if (source->link.items[i][0] != '-' && strstr(source->link.items[i], ".so"))
            source->link.items[i] = path_from(r->memory, r->folder, source->link.items[i]);
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i], *folder = flag_value(&words, &i, "-L"),
                   *name = folder ? NULL : flag_value(&words, &i, "-l");
        if (folder) pool_add(r->memory, &folders, path_from(r->memory, r->folder, folder));
        for (int kind = 0; name && kind < 2; kind++)
            pool_add(r->memory, &names,
                     *name == ':' ? name + 1
                                  : pool_format(r->memory, "lib%s.%s", name, kind ? "a" : "so"));
        if (!folder && !name && word[0] != '-')
            note_linked(r, source, path_from(r->memory, r->folder, word));
    }
    for (size_t i = 0; i < folders.count * names.count; i++)
        note_linked(r, source,
                    pool_format(r->memory, "%s/%s", folders.items[i / names.count],
                                names.items[i % names.count]));
    find_archives(r, source, &names);
}

gt_status source_hash_includes(const source_file *source, text_visitor *visit, void *context,
                               source_hash *out, gt_error *error) {
    return includes_hash(&(gt_source){source->text, NULL, source->folders.items,
                                      source->others.items, source->path, NULL},
                         visit, context, out, error);
}

static uint64_t stamp_of(const char *path) {
    struct stat info;
    return stat(path, &info) == 0 ? file_stamp(&info) : 0;
}

/* A source among the linked files may include others in turn. */
static gt_status hash_linked(const source_file *source, const char *path, source_hash *into,
                             gt_error *error) {
    const bool is_source = language_of(path, &(language){0});
    source_hash own = {.is_complete = true, .stamp = stamp_of(path)};
    pool memory = {0};
    const char *text = pool_format(&memory, "#include \"%s\"\n", path);
    const gt_status status =
        is_source ? includes_hash(&(gt_source){text, .folders = source->folders.items}, NULL, NULL,
                                  &own, error)
                  : hash_file(path, &own.text, error);
    pool_clear(&memory);
    into->text = hash_texts(into->text, (const char *const[]){own.text.hex, NULL});
    into->stamp = 31 * into->stamp + own.stamp;
    into->is_complete &= own.is_complete;
    return status;
}

gt_status source_hash_files(const defined_variant *v, source_hash *out, gt_error *error) {
    GT_TRY(source_hash_includes(&v->source, NULL, NULL, out, error));
    out->stamp += 3 * stamp_of(v->source.path) + 5 * stamp_of(v->config);
    for (size_t i = 0; i < v->source.linked.count; i++)
        GT_TRY(hash_linked(&v->source, v->source.linked.items[i], out, error));
    return GT_OK;
}

gt_status source_survey(section_reader *r) {
    defined_variant *v = r->into;
    find_linked(r, &v->source);
    GT_TRY(at_origin(v->origin, source_hash_files(v, &v->source.files, r->error), r->error));
    keys_sign(r, "files", v->source.files.text.hex);
    /* The version is that of how sources are compiled and called. */
    v->revision = hash_texts(hash_text("variant 1"), r->signed_lines.items);
    return macros_choose(r);
}
