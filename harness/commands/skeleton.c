#include "harness/commands/skeleton.h"

#include "harness/commands/kernel_scan.h"
#include "harness/definitions/language/c_types.h"
#include "harness/library/core/registry.h"
#include "harness/util/output.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ANY_BLOCK "THREADS_IN_A_BLOCK"

typedef struct skeleton {
    pool *memory;
    const char *source, *op;
    kernel_scan found;
    const char *size;        /* the axis that every array is taken to have */
    const char *block;       /* the parameter that is the block's size */
    const char *fixed_block; /* or the source's own name for that, with its value */
    long fixed_threads;
} skeleton;

static bool is_type_parameter(const c_declaration *each) {
    return strcmp(each->type, "typename") == 0 || strcmp(each->type, "class") == 0;
}

/* An element type, or a template's parameter; NULL for any other. */
static const char *type_of(const skeleton *s, const c_declaration *each) {
    for (int i = 0; i < s->found.generics.count; i++)
        if (strcmp(s->found.generics.items[i].name, each->type) == 0) return each->type;
    const gt_dtype dtype = c_type_named(each->type).dtype;
    return dtype == GT_UNKNOWN_DTYPE ? NULL : gt_dtype_name(dtype);
}

static bool is_whole_number(const c_declaration *each) {
    return !each->pointers && gt_dtype_is_integer(c_type_named(each->type).dtype) &&
           strcmp(each->type, "bool") != 0;
}

/* Some names have a meaning in a config already. */
static const char *name_of(const skeleton *s, const c_declaration *each) {
    const bool is_taken =
        strstr("|data|cache|reuse|op|stream|sm_count|", pool_format(s->memory, "|%s|", each->name));
    if (!each->name[0])
        return pool_format(s->memory, "argument%d", (int)(each - s->found.parameters.items) + 1);
    return is_taken ? pool_format(s->memory, "%s_", each->name) : each->name;
}

static void write_axes(FILE *file, const skeleton *s) {
    const c_declarations *all = &s->found.parameters;
    int sizes = 0;
    for (int i = 0; i < all->count; i++) sizes += is_whole_number(&all->items[i]);
    fputs("# The sizes and other numbers of a case, each with its default.\n", file);
    if (sizes == 0) fprintf(file, "axis.%s = 1048576\n", s->size);
    for (const c_declaration *each = all->items; each < all->items + all->count; each++)
        if (!each->pointers)
            fprintf(file, "axis.%s = %s\n", name_of(s, each),
                    !is_whole_number(each) ? "1.0"
                    : sizes == 1           ? "1048576"
                                           : "1024");
    for (int i = 0; i < s->found.generics.count; i++)
        if (is_type_parameter(&s->found.generics.items[i]))
            fprintf(file, "axis.%s = f32, f64\n", s->found.generics.items[i].name);
}

static void write_operands(FILE *file, const skeleton *s) {
    const c_declarations *all = &s->found.parameters;
    const c_declaration *last_pointer = NULL;
    bool has_output = false;
    for (const c_declaration *each = all->items; each < all->items + all->count; each++) {
        if (each->pointers && !each->is_const) last_pointer = each;
        has_output |= each->pointers && kernel_use_of(&s->found, each->name).is_written;
    }
    fputs("\n# Give each array its true shape, such as f32[m, n]. An input may have a fill, such "
          "as normal(0, 1) or\n"
          "# integers(0, 256). One that is read and then overwritten is inout, and one that is "
          "added to is f32[n] zeros.\n",
          file);
    for (int i = 0; i < all->count; i++) {
        const c_declaration *each = &all->items[i];
        const char *type = type_of(s, each);
        const int lanes = c_type_named(each->type).lanes;
        if (!each->pointers) continue;
        const array_use use = kernel_use_of(&s->found, each->name);
        const bool is_output = !each->is_const && (use.is_written || !use.is_read ||
                                                   (!has_output && each == last_pointer));
        fprintf(file, "%s.%s = %s[%s%s]", is_output ? use.is_read ? "inout" : "output" : "input",
                name_of(s, each), type ? type : "f32", s->size,
                lanes > 1 ? pool_format(s->memory, ", %d", lanes) : "");
        fputs(type ? "\n"
                   : pool_format(s->memory, "   # a guess: the kernel says %s\n", each->type),
              file);
    }
    fputs("\n# Name the variant whose answer is right, such as a plain loop. With none, the first "
          "candidate's is.\n"
          "# reference = plain\n",
          file);
}

static void write_param(FILE *file, const skeleton *s, const char *name, bool is_switch) {
    fprintf(file, "param.%s = %s\n", name,
            strcmp(name, s->block) == 0 ? "64..1024:x2"
            : is_switch                 ? "false, true"
                                        : "1, 2, 4   # a guess");
}

static void write_variant(FILE *file, const skeleton *s) {
    const kernel_scan *k = &s->found;
    bool has_block = false;
    fprintf(file,
            "\n[variant mine]\nsource = %s\n\n# Each parameter is a macro. Rule out combinations "
            "with lines such as: require = %s <= 512\n",
            strpbrk(basename(s->source), ",#;")
                ? pool_format(s->memory, "\"%s\"", basename(s->source))
                : basename(s->source),
            s->block);
    for (const c_declaration *each = k->generics.items;
         each < k->generics.items + k->generics.count; each++) {
        if (!is_type_parameter(each))
            write_param(file, s, each->name, strcmp(each->type, "bool") == 0);
        has_block |= strcmp(each->name, s->block) == 0;
    }
    for (size_t i = 0; i < k->macros.count; i++) write_param(file, s, k->macros.items[i], false);
    if (s->fixed_block)
        fprintf(file,
                "# The source fixes %s. To tune it, remove it there and write param.%s.\nlet.%s = "
                "%ld\n",
                s->fixed_block, s->fixed_block, s->block, s->fixed_threads);
    else if (!has_block && !text_list_has(&k->macros, s->block))
        write_param(file, s, s->block, false);

    fprintf(file,
            "\n# This gives a thread to each element. For two dimensions, write <<<(X, Y), (16, "
            "16)>>>.\nlaunch = %s",
            k->name);
    for (int i = 0; i < k->generics.count; i++)
        fprintf(file, "%s%s%s", i ? ", " : "<", k->generics.items[i].name,
                i + 1 == k->generics.count ? ">" : "");
    fprintf(file, "<<<ceil_div(%s, %s), %s>>>(", s->size, s->block, s->block);
    for (int i = 0; i < k->parameters.count; i++)
        fprintf(file, "%s%s", i ? ", " : "", name_of(s, &k->parameters.items[i]));
    fputs(")\n", file);
    for (size_t i = 0; i < k->others.count; i++)
        fprintf(file, "# The source also has the kernel %s.\n", k->others.items[i]);
}

static gt_status write_config(FILE *file, const void *context, gt_error *error) {
    const skeleton *s = context;
    fprintf(file,
            "# Made from the signature of %s. The shapes and the launch are guesses: check "
            "them.\n\n[operation %s]\n",
            s->found.name, s->op);
    write_axes(file, s);
    write_operands(file, s);
    write_variant(file, s);
    fprintf(file, "\n# To sweep other sizes:\n# [sizes]\n# %s = 1024..1048576:x4\n", s->size);
    return pool_status(s->memory, GT_OK, error);
}

static bool sounds_like_block(const char *name) {
    return (strcasestr(name, "block") || strcasestr(name, "threads")) &&
           !strcasestr(name, "blocks") && !strchr("yzYZ", name[strlen(name) - 1]);
}

/* The number in "#define NAME 256" or "NAME = 256"; 0 if there is none. */
static long value_in(const char *text, const char *name) {
    c_token token = c_token_at(text);
    while (token.length && !c_token_is(token, name)) token = c_token_after(token);
    token = c_token_after(token);
    return strtol(token.at + strspn(token.at, "=( "), NULL, 0);
}

static void find_fixed_block(skeleton *s, const char *text) {
    for (size_t i = 0; i < s->found.fixed.count && strcmp(s->block, ANY_BLOCK) == 0; i++) {
        if (!sounds_like_block(s->found.fixed.items[i]) ||
            value_in(text, s->found.fixed.items[i]) < 1)
            continue;
        s->fixed_block = s->found.fixed.items[i];
        s->fixed_threads = value_in(text, s->fixed_block);
    }
}

static void choose_names(skeleton *s, const gt_registry *registry, const char *stem) {
    const kernel_scan *k = &s->found;
    char *op = pool_format(s->memory, "%.48s", stem[0] ? stem : "kernel");
    for (char *c = op; *c; c++) *c = (char)(isalnum((unsigned char)*c) || *c == '-' ? *c : '_');
    s->op = registry_name_is_taken(registry, op) ? pool_format(s->memory, "my-%s", op) : op;
    s->size = "elements";
    s->block = ANY_BLOCK;
    for (int i = k->parameters.count - 1; i >= 0; i--)
        if (is_whole_number(&k->parameters.items[i]) && strcmp(s->size, "n") != 0)
            s->size = name_of(s, &k->parameters.items[i]);
    for (size_t i = 0; i < k->macros.count; i++)
        if (sounds_like_block(k->macros.items[i])) s->block = k->macros.items[i];
    for (int i = 0; i < k->generics.count; i++)
        if (k->generics.items[i].name[0] && sounds_like_block(k->generics.items[i].name))
            s->block = k->generics.items[i].name;
}

static gt_status carry_out(skeleton *s, const gt_registry *registry, gt_error *error) {
    const char *stem = pool_format(s->memory, "%.*s", (int)(strrchr(s->source, '.') - s->source),
                                   s->source),
               *path = pool_format(s->memory, "%s.ini", stem), *text = NULL;
    GT_TRY(c_read_file(s->memory, s->source, &text, error));
    if (!kernel_scan_read(s->memory, text, basename(stem), &s->found))
        return GT_FAIL(error, GT_INVALID,
                       "%s defines no __global__ function, so there is no signature to read",
                       s->source);
    if (access(path, F_OK) == 0)
        return GT_FAIL(error, GT_INVALID,
                       "%s already exists; move it away to have a new one written", path);
    choose_names(s, registry, basename(stem));
    find_fixed_block(s, text);
    GT_TRY(output_write(path, write_config, s, error));
    puts(path);
    fprintf(stderr, "Next: check its shapes and its launch, and then: gputune sweep %s\n", path);
    return GT_OK;
}

gt_status skeleton_write(const gt_registry *registry, const char *source, gt_error *error) {
    pool memory = {0};
    const gt_status status =
        carry_out(&(skeleton){.memory = &memory, .source = source}, registry, error);
    pool_clear(&memory);
    return status;
}
