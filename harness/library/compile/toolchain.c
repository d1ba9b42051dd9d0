/* The source, the output and the log are files in memory, so no ending leaves a temporary file. */
#include "harness/library/compile/toolchain.h"

#include "harness/library/core/registry.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* The compiler finds the first two as descriptors 3 and 4. */
enum { SOURCE_FILE, OUTPUT_FILE, LOG_FILE, FILES, FIRST_DESCRIPTOR = 3 };
#define SOURCE_PATH "/proc/self/fd/3"
#define OUTPUT_PATH "/proc/self/fd/4"

typedef struct command {
    pool memory;
    const host_source *host;
    bool only_preprocesses;
    text_list words;
} command;

static void add(command *c, const char *word) { pool_add(&c->memory, &c->words, word); }

static void add_all(command *c, const char *const *words) {
    for (; words && *words; words++) add(c, *words);
}

static void add_split(command *c, const char *text) {
    char *rest = NULL;
    for (char *word = strtok_r(pool_format(&c->memory, "%s", text), " \t", &rest); word;
         word = strtok_r(NULL, " \t", &rest))
        add(c, word);
}

/* The absolute path of a program, by $PATH; NULL if there is none. */
static const char *find_program(pool *memory, const char *name) {
    char *folders = pool_format(memory, "%s", getenv("PATH") ? getenv("PATH") : "/usr/bin:/bin");
    if (name[0] == '/') return access(name, X_OK) == 0 ? name : NULL;
    for (const char *folder = NULL; (folder = strsep(&folders, ":"));) {
        const char *path = pool_format(memory, "%s/%s", folder, name);
        if (folder[0] == '/' && access(path, X_OK) == 0) return path;
    }
    return NULL;
}

static const char *find_nvcc(pool *memory) {
    const char *home = getenv("CUDA_HOME"),
               *found =
                   home ? find_program(memory, pool_format(memory, "%s/bin/nvcc", home)) : NULL;
    if (!found) found = find_program(memory, "nvcc");
    return found ? found : find_program(memory, "/usr/local/cuda/bin/nvcc");
}

static bool has_option(const host_source *host, const char *part) {
    for (const char *const *each = host->options; each && *each; each++)
        if (strstr(*each, part)) return true;
    return false;
}

/* Its symbols are hidden, so a function that shares a name with the C library's is still its own.
 */
static gt_status begin_with_nvcc(command *c, const char *beside, gt_error *error) {
    char toolkit[PATH_MAX];
    const char *nvcc = find_nvcc(&c->memory);
    if (!nvcc || !realpath(nvcc, toolkit))
        return GT_FAIL(error, GT_DECLINED, "it needs nvcc: put that on PATH, or set CUDA_HOME");
    add(c, pool_format(&c->memory, "%s", toolkit));
    *strrchr(toolkit, '/') = '\0';
    add_split(c, "-x cu -O3 -shared -cudart shared --extended-lambda -Xptxas -v "
                 "-Xcompiler -fPIC,-fopenmp,-fvisibility=hidden -Xlinker --no-undefined");
    add(c, pool_format(&c->memory, "-Xlinker=-rpath=%s/../lib64:%s/../lib", toolkit, toolkit));
    add(c, pool_format(&c->memory, "-I%s", beside));
    if (!has_option(c->host, "-arch") && !has_option(c->host, "-gencode"))
        add(c, pool_format(&c->memory, "-arch=sm_%d", c->host->capability));
    return GT_OK;
}

static gt_status begin_with_system(command *c, const char *beside, gt_error *error) {
    const bool is_c = c->host->language == LANGUAGE_C;
    const char *variable = is_c ? "CC" : "CXX";
    if (getenv(variable)) add_split(c, getenv(variable));
    if (c->words.count == 0) add(c, is_c ? "cc" : "c++");
    GT_TRY(pool_status(&c->memory, GT_OK, error));
    const char *path = find_program(&c->memory, c->words.items[0]);
    if (!path)
        return GT_FAIL(error, GT_DECLINED, "it needs the compiler %s: install that, or set %s",
                       c->words.items[0], variable);
    c->words.items[0] = path;
    add_split(c, "-O3 -fPIC -fopenmp -fvisibility=hidden -iquote");
    add(c, beside);
    add_split(c, c->only_preprocesses ? "-E -P" : "-shared -Wl,--no-undefined");
    add_split(c, is_c ? "-x c" : "-x c++");
    return GT_OK;
}

/* nvcc runs its own steps through a shell, with each word in double quotes at best. */
static gt_status refuse_shell_syntax(const command *c, gt_error *error) {
    for (size_t i = 1; i < c->words.count; i++) {
        const char *word = c->words.items[i], *mark = strpbrk(word, "$`\"'\\;&|<>(){}*?!#\n");
        if (mark)
            return GT_FAIL(error, GT_INVALID,
                           "nvcc would give the %c in '%.200s' to a shell: rename the folder, or "
                           "put the macro in the source",
                           *mark, word);
    }
    return GT_OK;
}

static gt_status build_command(command *c, gt_error *error) {
    const host_source *host = c->host;
    const char *path = host->source.path;
    /* The source's folder, from where the compiler runs if it lies below that. */
    const size_t shared = strlen(host->folder);
    const bool is_below = strncmp(path, host->folder, shared) == 0;
    if (is_below) path = pool_format(&c->memory, "./%s", path + shared);
    GT_TRY(pool_status(&c->memory, GT_OK, error));
    const char *beside = pool_format(&c->memory, "%.*s/", (int)(strrchr(path, '/') - path), path);
    const bool is_cuda = host->language == LANGUAGE_CUDA;
    GT_TRY((is_cuda ? begin_with_nvcc : begin_with_system)(c, beside, error));
    add_all(c, host->options);
    add_split(c, SOURCE_PATH " -o " OUTPUT_PATH);
    if (!c->only_preprocesses) {
        if (!is_cuda) add_split(c, "-x none");
        add_all(c, host->link);
        add(c, "-lm");
    }
    return pool_status(&c->memory, is_cuda ? refuse_shell_syntax(c, error) : GT_OK, error);
}

/* A file in memory that holds `data`, with a descriptor above those that the compiler gets. */
static gt_status memory_file(const char *data, size_t bytes, int *out, gt_error *error) {
    const int file = memfd_create("gputune", MFD_CLOEXEC);
    *out = file < 0 ? -1 : fcntl(file, F_DUPFD_CLOEXEC, FIRST_DESCRIPTOR + FILES);
    if (file >= 0) close(file);
    if (*out >= 0 && pwrite(*out, data, bytes, 0) == (ssize_t)bytes) return GT_OK;
    return GT_FAIL(error, GT_FAILED, "cannot make a file in memory: %s", strerror(errno));
}

/* A zero follows the contents. */
static gt_status read_back(int file, char **out, size_t *bytes, gt_error *error) {
    const off_t size = lseek(file, 0, SEEK_END);
    *out = size < 0 ? NULL : calloc(1, (size_t)size + 1);
    *bytes = (size_t)size;
    if (*out && pread(file, *out, *bytes, 0) == size) return GT_OK;
    return GT_FAIL(error, GT_FAILED, "cannot read the compiler's output: %s", strerror(errno));
}

static gt_status run_compiler(const command *c, const int *files, int *ending, gt_error *error) {
    posix_spawn_file_actions_t actions;
    pid_t child = 0;
    int code = posix_spawn_file_actions_init(&actions);
    if (code) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    code = posix_spawn_file_actions_addchdir_np(&actions, c->host->folder);
    const int copies[][2] = {{files[LOG_FILE], STDOUT_FILENO},
                             {files[LOG_FILE], STDERR_FILENO},
                             {files[SOURCE_FILE], FIRST_DESCRIPTOR + SOURCE_FILE},
                             {files[OUTPUT_FILE], FIRST_DESCRIPTOR + OUTPUT_FILE}};
    for (size_t i = 0; i < sizeof copies / sizeof *copies && !code; i++)
        code = posix_spawn_file_actions_adddup2(&actions, copies[i][0], copies[i][1]);
    if (!code)
        code = posix_spawn(&child, c->words.items[0], &actions, NULL, (char *const *)c->words.items,
                           environ);
    posix_spawn_file_actions_destroy(&actions);
    while (!code && waitpid(child, ending, 0) < 0) code = errno == EINTR ? 0 : errno;
    if (code)
        return GT_FAIL(error, GT_FAILED, "cannot run %s: %s", c->words.items[0], strerror(code));
    return WIFSIGNALED(*ending) ? GT_FAIL(error, GT_FAILED, "%s died of signal %d",
                                          c->words.items[0], WTERMSIG(*ending))
                                : GT_OK;
}

static gt_status compile_with(const command *c, int *files, binary *out, char **log,
                              gt_error *error) {
    const char *text = c->host->source.text;
    int ending = 0;
    size_t bytes = 0;
    for (int i = 0; i < FILES; i++)
        GT_TRY(memory_file(text, i == SOURCE_FILE ? strlen(text) : 0, &files[i], error));
    GT_TRY(run_compiler(c, files, &ending, error));
    GT_TRY(read_back(files[LOG_FILE], log, &bytes, error));
    if (ending != 0) return GT_FAILED;
    gt_status status = read_back(files[OUTPUT_FILE], &out->data, &bytes, error);
    if (status == GT_OK)
        status = binary_pack(out->data, bytes + c->only_preprocesses,
                             (const char *const[]){*log, NULL}, out, error);
    free(*log);
    *log = NULL;
    return status;
}

static gt_status compile(const void *job, binary *out, char **log, gt_error *error) {
    int files[FILES] = {-1, -1, -1};
    const gt_status status = compile_with(job, files, out, log, error);
    for (int i = 0; i < FILES; i++)
        if (files[i] >= 0) close(files[i]);
    return status;
}

/* The compiler's file stands for its version. Code for the native CPU is for this host alone. */
static digest settings_of(command *c) {
    struct stat info = {0};
    char host[HOST_NAME_MAX + 1] = "";
    (void)stat(c->words.items[0], &info); /* if it is gone, running it fails */
    if (has_option(c->host, "native")) (void)gethostname(host, sizeof host - 1);
    return hash_texts(hash_text(pool_format(&c->memory, "%lld %lld %s %s %s",
                                            (long long)info.st_size, (long long)info.st_mtime, host,
                                            c->host->folder, c->host->libraries.hex)),
                      c->words.items);
}

static gt_status carry_out(command c, binary *out, char **log, gt_error *error) {
    *out = (binary){0};
    gt_status status = build_command(&c, error);
    if (status == GT_OK)
        status = binary_recall(&c.host->source, settings_of(&c), compile, &c, out, log, error);
    pool_clear(&c.memory);
    return status;
}

gt_status toolchain_compile(const host_source *host, binary *out, char **log, gt_error *error) {
    return carry_out((command){.host = host}, out, log, error);
}

gt_status toolchain_preprocess(const host_source *host, binary *out, char **log, gt_error *error) {
    return carry_out((command){.host = host, .only_preprocesses = true}, out, log, error);
}

/* The loader knows a library by its path, and one that will not unload outlives its descriptor. So
 * the path spells the file's inode number too, in steps that lead nowhere. */
gt_status host_library_open(binary compiled, void **out, gt_error *error) {
    char path[256] = "/proc/self/fd/";
    struct stat info = {0};
    int file = -1;
    gt_status status = memory_file(compiled.data, binary_code_bytes(compiled), &file, error);
    if (status == GT_OK && fstat(file, &info) != 0)
        status = GT_FAIL(error, GT_FAILED, "cannot load it: %s", strerror(errno));
    size_t used = strlen(path);
    for (ino_t bits = info.st_ino; bits; bits /= 2)
        used += (size_t)snprintf(path + used, sizeof path - used, "%s", bits % 2 ? "./" : "/");
    snprintf(path + used, sizeof path - used, "%d", file);
    *out = status == GT_OK ? library_open(path) : NULL;
    if (status == GT_OK && !*out)
        status = GT_FAIL(error, GT_FAILED, "cannot load it: %s", dlerror());
    if (file >= 0) close(file);
    return status;
}

gt_status gt_compile_for_host(const gt_source *source, void **library, gt_error *error) {
    if (!source->path || source->path[0] != '/')
        return GT_FAIL(error, GT_INVALID, "a source for the host needs an absolute path");
    pool memory = {0};
    text_list options = {0};
    binary compiled = {0};
    for (const char *const *each = source->folders; each && *each; each++)
        pool_add(&memory, &options, pool_format(&memory, "-I%s", *each));
    for (const char *const *each = source->options; each && *each; each++)
        pool_add(&memory, &options, *each);
    const host_source host = {
        .source = *source, .language = LANGUAGE_CXX, .folder = "./", .options = options.items};
    gt_status status = pool_status(&memory, GT_OK, error);
    if (status == GT_OK) status = toolchain_compile(&host, &compiled, NULL, error);
    if (status == GT_OK) status = host_library_open(compiled, library, error);
    free(compiled.data);
    pool_clear(&memory);
    return status;
}

bool language_of(const char *path, language *out) {
    static const struct {
        const char *extension;
        language language;
    } known[] = {{".cu", LANGUAGE_CUDA}, {".cuh", LANGUAGE_CUDA}, {".c", LANGUAGE_C},
                 {".cpp", LANGUAGE_CXX}, {".cc", LANGUAGE_CXX},   {".cxx", LANGUAGE_CXX}};
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < sizeof known / sizeof *known; i++) {
        *out = known[i].language;
        if (strcasecmp(extension, known[i].extension) == 0) return true;
    }
    return false;
}
