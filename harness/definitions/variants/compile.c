/* Chooses the compiler for an instance, and reads the signatures in what it makes. */
#include "harness/definitions/variants/instance.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

/* For each step and then each constant, its name and its signature. */
static void list_names(instance *self) {
    const defined_variant *v = self->v;
    for (int i = 0; i < v->step_count; i++) {
        pool_add(&self->memory, &self->names, self->steps[i].function);
        pool_add(&self->memory, &self->names,
                 pool_format(&self->memory, "gputune_signature<gputune_type_%d>", i));
    }
    for (int i = 0; i < v->constant_count; i++) {
        pool_add(&self->memory, &self->names, v->constants[i].symbol);
        pool_add(
            &self->memory, &self->names,
            pool_format(&self->memory, "gputune_signature<gputune_type_%d>", v->step_count + i));
    }
}

/* An option that ends in =NAME takes that parameter's value, as --maxrregcount=REGISTERS does. */
static text_list spelt_options(instance *self, const text_list *options) {
    text_list out = {0};
    for (size_t i = 0; i < options->count; i++) {
        const char *option = options->items[i], *equals = strrchr(option, '=');
        const int param = equals && strncmp(option, "-D", 2) != 0
                              ? variant_param_index(&self->v->variant, equals + 1)
                              : -1;
        pool_add(&self->memory, &out,
                 param < 0
                     ? option
                     : pool_format(&self->memory, "%.*s=%s", (int)(equals - option), option,
                                   self->v->params[param].values[self->candidate.choice[param]]));
    }
    return out;
}

static gt_status compile_with_nvrtc(instance *self, char **log, gt_error *error) {
    const source_file *source = &self->v->source;
    text_list options = {0};
    char *text = NULL;
    list_names(self);
    /* NVRTC always optimises, and refuses to be asked. */
    const text_list given = spelt_options(self, &source->others);
    for (size_t i = 0; i < given.count; i++)
        if (strcmp(given.items[i], "-O3") != 0 && strcmp(given.items[i], "-O2") != 0)
            pool_add(&self->memory, &options, given.items[i]);
    gt_status status = unit_write(self, true, NULL, &text, error);
    if (status == GT_OK)
        status = binary_compile(NULL,
                                &(gt_source){text, self->names.items, source->folders.items,
                                             options.items, source->path, NULL},
                                self->device.capability, &self->compiled, log, error);
    free(text);
    if (status == GT_OK)
        self->log =
            pool_format(&self->memory, "%s", binary_text(self->compiled, self->names.count));
    else
        self->names = (text_list){0};
    return status;
}

typedef gt_status tool(const host_source *host, binary *out, char **log, gt_error *error);

static gt_status run_tool(instance *self, tool *run, const char *preprocessed, binary *out,
                          char **log, gt_error *error) {
    const source_file *source = &self->v->source;
    char *text = NULL;
    gt_status status = unit_write(self, false, preprocessed, &text, error);
    if (status == GT_OK)
        status = run(&(host_source){{text, NULL, source->folders.items, source->others.items,
                                     source->path, NULL},
                                    source->language,
                                    source->folder,
                                    spelt_options(self, &source->options).items,
                                    source->link.items,
                                    source->files.text,
                                    self->device.capability},
                     out, log, error);
    free(text);
    return status;
}

static gt_status compile_with_toolchain(instance *self, char **log, gt_error *error) {
    binary preprocessed = {0};
    if (self->v->source.language == LANGUAGE_C)
        GT_TRY(run_tool(self, toolchain_preprocess, NULL, &preprocessed, log, error));
    const gt_status status =
        run_tool(self, toolchain_compile, preprocessed.data, &self->compiled, log, error);
    free(preprocessed.data);
    if (status == GT_OK) self->log = binary_text(self->compiled, 0);
    return status;
}

/* NVRTC takes no host code, and few of the system's headers. A source that it refuses may still be
 * sound CUDA, so nvcc has the last word. */
static gt_status compile_kernels(instance *self, char **log, gt_error *error) {
    gt_error second = {""};
    char *second_log = NULL;
    const gt_status status = compile_with_nvrtc(self, log, error);
    if (!*log || log_rejects_values(*log)) return status;
    const gt_status retried = compile_with_toolchain(self, &second_log, &second);
    if (retried != GT_OK && !second_log) return status;
    free(*log);
    *log = second_log;
    return retried == GT_OK ? GT_OK : GT_FAIL(error, retried, "%s", second.message);
}

bool log_rejects_values(const char *log) {
    return strcasestr(log, "static assertion") || strstr(log, "static_assert") ||
           strstr(log, "#error") || strstr(log, "ptxas error") || strstr(log, "ptxas fatal");
}

/* ptxas gives both figures in hexadecimal. */
static gt_status explain_excess(const char *log, gt_status status, gt_error *error) {
    static const char WORDS[] = "uses too much shared data (";
    const char *found = log ? strstr(log, WORDS) : NULL;
    char *end = NULL;
    if (!found) return status;
    const long needed = strtol(found + strlen(WORDS), &end, 0),
               most = strtol(end + strcspn(end, "0"), NULL, 0);
    return GT_FAIL(error, GT_DECLINED,
                   "it needs %ld bytes of static shared memory, and CUDA allows %ld", needed, most);
}

gt_status instance_compile(instance *self, char **log, gt_error *error) {
    char *refusal = NULL;
    source_hash now;
    GT_TRY(source_hash_files(self->v, &now, error));
    if (strcmp(now.text.hex, self->v->source.files.text.hex) != 0)
        return GT_FAIL(error, GT_FAILED,
                       "a file that it includes or links has changed since %s was loaded",
                       self->v->config);
    gt_status status = (variant_has_calls(self->v) ? compile_with_toolchain
                                                   : compile_kernels)(self, &refusal, error);
    status = explain_excess(refusal, status, error);
    if (log)
        *log = refusal;
    else
        free(refusal);
    return pool_status(&self->memory, status, error);
}

gt_status instance_identify(instance *self, digest *out, gt_error *error) {
    pool *memory = &self->memory;
    text_list parts = {0};
    for (int i = 0; i < self->v->scratch_count; i++)
        pool_add(memory, &parts, pool_format(memory, "%s", say_layout(&self->scratch[i]).text));
    for (int i = 0; i < self->v->step_count; i++) {
        const bound_step *s = &self->steps[i];
        const int64_t shape[] = {s->grid[0],  s->grid[1],  s->grid[2],     s->block[0],
                                 s->block[1], s->block[2], s->shared_bytes};
        pool_add(memory, &parts,
                 pool_format(memory, "%s %s", s->function, hash_bytes(shape, sizeof shape).hex));
        /* `whole` also holds the bits of a real. */
        for (int k = 0; k < self->v->steps[i].count; k++)
            pool_add(
                memory, &parts,
                pool_format(memory, "%d %lld", s->numbers[k].kind, (long long)s->numbers[k].whole));
    }
    *out =
        hash_texts(hash_bytes(self->compiled.data, binary_code_bytes(self->compiled)), parts.items);
    return pool_status(memory, GT_OK, error);
}

void *instance_symbol(const instance *self, const char *kind, int index) {
    char name[48];
    snprintf(name, sizeof name, "gputune_%s_%d", kind, index);
    return dlsym(self->library, name);
}

gt_status instance_link(instance *self, gt_error *error) {
    if (self->names.count == 0) GT_TRY(host_library_open(self->compiled, &self->library, error));
    for (int i = 0; i < self->v->step_count + self->v->constant_count; i++) {
        const char *(*signature)(void) =
            self->library ? instance_symbol(self, "signature", i) : NULL;
        if (self->library && !signature)
            return GT_FAIL(error, GT_FAILED,
                           "its options hide the functions that gputune calls it through");
        if (signature && i < self->v->step_count)
            self->steps[i].call = instance_symbol(self, "call", i);
        GT_TRY(signature_apply(
            self, i, signature ? signature() : binary_text(self->compiled, 2 * (size_t)i + 1),
            error));
    }
    return pool_status(&self->memory, GT_OK, error);
}
