#include "harness/util/output.h"

#include "harness/util/alloc.h"
#include "harness/util/cleanup_process.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

static gt_status cannot_write(const char *path, gt_error *error) {
    return GT_FAIL(error, GT_FAILED, "cannot write %s: %s", path, strerror(errno));
}

/* A file is replaced, or journalled, through another beside it, so its folder must take new files.
 */
static gt_status make_folders(const char *path, const char *target, gt_error *error) {
    char *folder = xstrdup(target);
    bool made = true;
    for (char *slash = strchr(folder + 1, '/'); slash && made; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        made = mkdir(folder, 0777) == 0 || errno == EEXIST;
        *slash = '/';
    }
    char *last = strrchr(folder, '/');
    if (last) last[1] = '\0';
    gt_status status = GT_OK;
    if (!made || access(last ? folder : ".", W_OK) != 0)
        status = GT_FAIL(error, GT_FAILED, "cannot write %s: its folder takes no new files: %s",
                         path, strerror(errno));
    free(folder);
    return status;
}

gt_status output_make_way(const char *path, gt_error *error) {
    struct stat info;
    if (!path[0]) return GT_FAIL(error, GT_INVALID, "the name of the file to write is empty");
    if (stat(path, &info) != 0) return make_folders(path, path, error);
    if (S_ISDIR(info.st_mode))
        return GT_FAIL(error, GT_INVALID, "%s is a folder: name a file", path);
    if (access(path, W_OK) != 0) return cannot_write(path, error);
    char *target = S_ISREG(info.st_mode) ? realpath(path, NULL) : NULL;
    const gt_status status = target ? make_folders(path, target, error) : GT_OK;
    free(target);
    return status;
}

gt_status output_spare_database(const char *path, gt_error *error) {
    static const char magic[] = "SQLite format 3";
    char start[sizeof magic] = "";
    struct stat info;
    FILE *file = stat(path, &info) == 0 && S_ISREG(info.st_mode) ? fopen(path, "re") : NULL;
    const bool is_database =
        file && fread(start, sizeof start, 1, file) == 1 && memcmp(start, magic, sizeof magic) == 0;
    if (file) fclose(file);
    return is_database
               ? GT_FAIL(error, GT_INVALID,
                         "%s is a database, which this would replace; choose another name", path)
               : GT_OK;
}

static gt_status fill(FILE *file, const char *name, output_writer *write, const void *context,
                      gt_error *error) {
    const gt_status status = write(file, context, error);
    if (status != GT_OK) return GT_CONTEXT(error, status, "%s", name);
    return fflush(file) == 0 && !ferror(file) ? GT_OK : cannot_write(name, error);
}

/* A file on its way to replacing `target`. */
typedef struct draft {
    const char *path, *target; /* as the user named it, and with links followed */
    FILE *file;
    char *name;              /* beside the target, for when it must have one */
    cleanup_process cleaner; /* running once it may have that name */
} draft;

static void remove_draft(const char *name) { (void)unlink(name); /* it may never have been made */ }

/* The draft has no name where the file system allows that, so it vanishes with the process. */
static gt_status open_draft(draft *d, gt_error *error) {
    char *copy = xstrdup(d->target);
    d->name = xformat("%s.%ld.part", d->target, (long)getpid());
    int file = open(dirname(copy), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    free(copy);
    if (file < 0) {
        GT_TRY(cleanup_process_start(&d->cleaner, remove_draft, d->name, error));
        file = open(d->name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    }
    d->file = file >= 0 ? fdopen(file, "w") : NULL;
    if (d->file) return GT_OK;
    const gt_status status = cannot_write(d->path, error);
    if (file >= 0) close(file);
    return status;
}

static bool link_draft(const draft *d, const char *name) {
    char handle[32];
    snprintf(handle, sizeof handle, "/proc/self/fd/%d", fileno(d->file));
    return linkat(AT_FDCWD, handle, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
}

/* A link cannot replace a file, so then the draft takes its name for as long as a rename takes. */
static gt_status publish(draft *d, gt_error *error) {
    struct stat old;
    if ((stat(d->target, &old) == 0 && fchmod(fileno(d->file), old.st_mode) != 0) ||
        fsync(fileno(d->file)) != 0)
        return cannot_write(d->path, error);
    if (!d->cleaner.pid) {
        if (link_draft(d, d->target)) return GT_OK;
        GT_TRY(cleanup_process_start(&d->cleaner, remove_draft, d->name, error));
        if (!link_draft(d, d->name)) return cannot_write(d->path, error);
    }
    return rename(d->name, d->target) == 0 ? GT_OK : cannot_write(d->path, error);
}

gt_status output_write(const char *path, output_writer *write, const void *context,
                       gt_error *error) {
    if (!path || strcmp(path, "-") == 0)
        return fill(stdout, "standard output", write, context, error);
    GT_TRY(output_make_way(path, error));
    GT_TRY(output_spare_database(path, error));

    /* A device or a pipe is written in place, and a link is followed: a rename would replace them.
     */
    struct stat old;
    const bool in_place = stat(path, &old) == 0 && !S_ISREG(old.st_mode);
    char *resolved = realpath(path, NULL);
    draft d = {.path = path,
               .target = resolved ? resolved : path,
               .file = in_place ? fopen(path, "we") : NULL};
    gt_status status = !in_place ? open_draft(&d, error)
                       : d.file  ? GT_OK
                                 : cannot_write(path, error);
    if (status == GT_OK) status = fill(d.file, path, write, context, error);
    if (status == GT_OK && !in_place) status = publish(&d, error);
    if (d.file && fclose(d.file) != 0 && status == GT_OK) status = cannot_write(path, error);
    if (status != GT_OK && d.cleaner.pid) remove_draft(d.name);
    cleanup_process_stop(&d.cleaner);
    FREE_EACH(d.name, resolved);
    return status;
}

gt_status output_copy(FILE *to, const void *path, gt_error *error) {
    FILE *from = fopen(path, "re");
    char block[1 << 16];
    for (size_t bytes = 0; from && (bytes = fread(block, 1, sizeof block, from)) > 0;)
        fwrite(block, 1, bytes, to);
    const bool is_read = from && !ferror(from);
    if (from) fclose(from);
    return is_read ? GT_OK : GT_FAIL(error, GT_FAILED, "cannot read %s", (const char *)path);
}

bool same_file(const char *a, const char *b) {
    struct stat first, second;
    return a && b && stat(a, &first) == 0 && stat(b, &second) == 0 &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

bool has_extension(const char *path, const char *extension) {
    const size_t length = strlen(path), tail = strlen(extension);
    return length >= tail && strcasecmp(path + length - tail, extension) == 0;
}

bool has_any_extension(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && dot > path && dot[-1] != '/' && !strchr(dot, '/');
}
