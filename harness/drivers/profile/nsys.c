#include "harness/drivers/profile/nsys.h"

#include "harness/util/clock.h"
#include "harness/util/interrupt.h"
#include "harness/util/output.h"
#include "harness/util/units.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define HOW_TO_GET_IT                                                                              \
    "Nsight Systems is free from https://developer.nvidia.com/nsight-systems, and is the package " \
    "nsight-systems or cuda-nsight-systems-13-0; name its nsys with --nsys, or put it on PATH"

static bool is_program(const char *path) {
    struct stat info;
    return stat(path, &info) == 0 && S_ISREG(info.st_mode) && access(path, X_OK) == 0;
}

/* Each of these three gives a path for free(), or NULL. */
static char *on_path(const char *name) {
    for (const char *rest = getenv("PATH"); rest && *rest;) {
        const size_t length = strcspn(rest, ":");
        char *path = xformat("%.*s/%s", (int)length, rest, name);
        if (length && is_program(path)) return path;
        free(path);
        rest += length + (rest[length] == ':');
    }
    return NULL;
}

/* The last match, which is the latest version. */
static char *under(const char *folder, const char *pattern) {
    char *whole = xformat("%s/%s", folder, pattern), *path = NULL;
    glob_t found = {0};
    for (size_t i = glob(whole, 0, NULL, &found) == 0 ? found.gl_pathc : 0; i > 0 && !path; i--)
        if (is_program(found.gl_pathv[i - 1])) path = xstrdup(found.gl_pathv[i - 1]);
    globfree(&found);
    free(whole);
    return path;
}

static char *beside_nsight_compute(void) {
    static const char *const places[] = {"host/target-linux-*/nsys",
                                         "../nsight-compute*/host/target-linux-*/nsys"};
    char *ncu = on_path("ncu"), *folder = ncu ? realpath(ncu, NULL) : NULL, *path = NULL;
    if (folder) *strrchr(folder, '/') = '\0';
    for (size_t i = 0; folder && !path && i < sizeof places / sizeof *places; i++)
        path = under(folder, places[i]);
    free(ncu);
    free(folder);
    const char *toolkit = getenv("CUDA_HOME") ? getenv("CUDA_HOME") : "/usr/local/cuda";
    if (!path) path = under(toolkit, "nsight-systems*/bin/nsys");
    if (!path) path = under("/opt/nvidia", "nsight-systems*/*/bin/nsys");
    if (!path) path = under(toolkit, "nsight-compute*/host/target-linux-*/nsys");
    return path ? path : under("/opt/nvidia", "nsight-compute/*/host/target-linux-*/nsys");
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *place) {
    (void)info, (void)type, (void)place;
    (void)remove(path); /* the rest still goes */
    return 0;
}

static void remove_folder(const char *path) {
    (void)nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

gt_status nsys_open(nsys *out, const char *named, gt_error *error) {
    out->program = named && strchr(named, '/') ? xstrdup(named) : on_path(named ? named : "nsys");
    if (!out->program && !named) out->program = beside_nsight_compute();
    if (named && !(out->program && is_program(out->program)))
        return GT_FAIL(error, GT_INVALID, "--nsys %s: there is no such program. " HOW_TO_GET_IT,
                       named);
    if (!out->program)
        return GT_FAIL(error, GT_INVALID,
                       "nsys is neither on PATH nor beside Nsight Compute. " HOW_TO_GET_IT);
    const char *temporary = getenv("TMPDIR");
    if (!temporary || !temporary[0]) temporary = "/tmp";
    out->scratch = xformat("%s/gputune-XXXXXX", temporary);
    return mkdtemp(out->scratch)
               ? cleanup_process_start(&out->cleaner, remove_folder, out->scratch, error)
               : GT_FAIL(error, GT_FAILED, "cannot make a folder in %s: %s", temporary,
                         strerror(errno));
}

void nsys_close(nsys *tool) {
    if (tool->scratch) remove_folder(tool->scratch);
    cleanup_process_stop(&tool->cleaner);
    free(tool->program);
    free(tool->scratch);
}

static _Noreturn void become(const nsys *tool, const strings *arguments, const char *log) {
    char **words = xcalloc(arguments->count + 2, sizeof *words);
    words[0] = tool->program;
    for (size_t i = 0; i < arguments->count; i++) words[i + 1] = arguments->items[i];
    const int file = open(log, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    /* It must not go on writing in the scratch folder once the program has been killed. */
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && file >= 0 && dup2(file, STDOUT_FILENO) >= 0 &&
        dup2(file, STDERR_FILENO) >= 0 && setenv("TMPDIR", tool->scratch, 1) == 0)
        execv(tool->program, words);
    perror(tool->program);
    _exit(127);
}

/* Less its progress bars, which are lines that it returns to the start of. */
static void show_log(const char *log) {
    FILE *file = fopen(log, "re");
    char *line = NULL;
    for (size_t size = 0; file && getline(&line, &size, file) > 0;)
        if (!strchr(line, '\r')) fprintf(stderr, "nsys: %s", line);
    free(line);
    if (file) fclose(file);
}

static int await(pid_t child, double until) {
    int ending = 0;
    bool was_told = false;
    for (pid_t done = 0; (done = waitpid(child, &ending, WNOHANG)) != child; usleep(20000)) {
        if (done < 0) return -1;
        if ((interrupt_signal() || clock_now() > until) && !was_told)
            was_told = kill(child, SIGTERM) == 0;
    }
    return WIFEXITED(ending) ? WEXITSTATUS(ending) : 128 + WTERMSIG(ending);
}

/* nsys can end with status 0 and no file. */
static gt_status make_file(const nsys *tool, const strings *arguments, const char *path,
                           double limit_s, gt_error *error) {
    const double until = clock_now() + limit_s;
    char *log = xformat("%s/log", tool->scratch);
    const pid_t child = fork();
    if (child == 0) become(tool, arguments, log);
    const int code = child < 0 ? -1 : await(child, until), cause = errno;
    const bool is_made = code == 0 && access(path, R_OK) == 0;
    if (!is_made && !interrupt_signal()) show_log(log);
    free(log);
    if (interrupt_signal()) return GT_FAIL(error, GT_FAILED, "interrupted");
    if (is_made) return GT_OK;
    if (clock_now() > until)
        return GT_FAIL(error, GT_FAILED,
                       "the capture was stopped after %s; --timeout allows longer",
                       say_time(limit_s).text);
    if (code < 0)
        return GT_FAIL(error, GT_FAILED, "cannot run %s: %s", tool->program, strerror(cause));
    return code ? GT_FAIL(error, GT_FAILED, "%s %s ended with status %d", tool->program,
                          arguments->items[0], code)
                : GT_FAIL(
                      error, GT_FAILED,
                      "%s wrote no %s. One cause is a lack of libdw.so.1, from the package libdw1",
                      tool->program, strrchr(path, '.'));
}

static void add_all(strings *list, const char *const *words) {
    for (; *words; words++) strings_add(list, *words);
}

gt_status nsys_capture(const nsys *tool, const strings *command, bool has_gpu, double limit_s,
                       const char *trace_path, gt_error *error) {
    char *draft = xformat("%s/capture.nsys-rep", tool->scratch);
    strings arguments = {0};
    add_all(&arguments,
            (const char *[]){"profile", "--sample=none", "--cpuctxsw=none", "--output", draft,
                             has_gpu ? "--trace=cuda,nvtx" : "--trace=nvtx", NULL});
    if (has_gpu)
        add_all(&arguments,
                (const char *[]){"--capture-range=cudaProfilerApi", "--capture-range-end=stop",
                                 "--cuda-graph-trace=node", NULL});
    for (size_t i = 0; i < command->count; i++) strings_add(&arguments, command->items[i]);
    gt_status status = make_file(tool, &arguments, draft, limit_s, error);
    if (status == GT_OK) status = output_write(trace_path, output_copy, draft, error);
    strings_clear(&arguments);
    free(draft);
    return status;
}

gt_status nsys_export(const nsys *tool, const char *trace_path, char **out, gt_error *error) {
    char *export = *out = xformat("%s/export.sqlite", tool->scratch);
    char *path = xformat("%s%s", trace_path[0] == '-' ? "./" : "", trace_path);
    strings arguments = {0};
    add_all(&arguments,
            (const char *[]){"export", "--type=sqlite", "--output", export, path, NULL});
    const gt_status status = make_file(tool, &arguments, export, INFINITY, error);
    strings_clear(&arguments);
    free(path);
    return status;
}
