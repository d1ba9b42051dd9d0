#include <gputune/text.h>

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { CAPACITY = 4 * GT_LONGEST_LINE };

struct gt_lines {
    gzFile file;
    long number;
    size_t start, end; /* of the unread text in the buffer */
    bool exhausted, after_cr;
    char buffer[CAPACITY + 1];
};

static gt_status refill(gt_lines *lines, gt_error *error) {
    memmove(lines->buffer, lines->buffer + lines->start, lines->end - lines->start);
    lines->end -= lines->start;
    lines->start = 0;
    const int wanted = (int)(CAPACITY - lines->end);
    const int got = gzread(lines->file, lines->buffer + lines->end, (unsigned)wanted);
    int code = Z_OK;
    gzerror(lines->file, &code);
    if (code == Z_ERRNO) return GT_FAIL(error, GT_INVALID, "cannot read it: %s", strerror(errno));
    if (code != Z_OK || got < 0)
        return GT_FAIL(error, GT_INVALID, "the gzip data is %s",
                       code == Z_BUF_ERROR ? "truncated" : "damaged");
    lines->end += (size_t)got;
    lines->buffer[lines->end] = '\0';
    lines->exhausted = got < wanted;
    return GT_OK;
}

gt_status gt_lines_open(const char *path, gt_lines **out, gt_error *error) {
    gt_lines *lines = calloc(1, sizeof *lines);
    if (!lines) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    lines->file = gzopen(path, "rbe");
    const gt_status status =
        lines->file ? refill(lines, error)
                    : GT_FAIL(error, GT_INVALID, "cannot open it: %s", strerror(errno));
    if (status != GT_OK) {
        gt_lines_close(lines);
        return status;
    }
    while (strncmp(lines->buffer + lines->start, "\xEF\xBB\xBF", 3) == 0) lines->start += 3;
    *out = lines;
    return GT_OK;
}

void gt_lines_close(gt_lines *lines) {
    if (lines && lines->file)
        (void)gzclose(lines->file); /* read errors were reported as they came */
    free(lines);
}

gt_status gt_lines_next(gt_lines *lines, char **line, gt_error *error) {
    *line = NULL;
    if (!lines->exhausted && lines->end - lines->start <= GT_LONGEST_LINE + 1)
        GT_TRY(refill(lines, error));
    if (lines->after_cr && lines->buffer[lines->start] == '\n') lines->start++;
    if (lines->start == lines->end) return GT_OK;

    lines->number++;
    char *text = lines->buffer + lines->start;
    const size_t length = strcspn(text, "\r\n");
    const bool is_last = lines->start + length == lines->end;
    if (length >= GT_LONGEST_LINE)
        return GT_FAIL(error, GT_INVALID, "the line is longer than %d bytes", GT_LONGEST_LINE - 1);
    if (!is_last && text[length] == '\0')
        return GT_FAIL(
            error, GT_INVALID,
            "it holds a zero byte, as UTF-16 and binary files do: save it as UTF-8 text");
    lines->after_cr = text[length] == '\r';
    text[length] = '\0';
    lines->start += length + !is_last;
    *line = text;
    return GT_OK;
}

long gt_lines_number(const gt_lines *lines) { return lines->number; }
