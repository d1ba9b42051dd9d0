/* For operations that read text files of their own. */
#ifndef GPUTUNE_TEXT_H
#define GPUTUNE_TEXT_H

#include <gputune/status.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* True if all of `text` is a number. The decimal mark is a point in every locale. */
bool gt_text_number(const char *text, double *out);

/* Sets "unknown WHAT 'given' (did you mean ...?); choose from: ...". `names` ends with NULL. */
void gt_error_unknown(gt_error *error, const char *what, const char *given,
                      const char *const *names);

enum { GT_LONGEST_LINE = 1 << 16 };

/* A file, plain or gzipped, read a line at a time. Takes LF, CRLF or CR, and a UTF-8 BOM. */
typedef struct gt_lines gt_lines;

/* Messages do not name the file: the caller adds that, with gt_lines_number. */
gt_status gt_lines_open(const char *path, gt_lines **out, gt_error *error);
void gt_lines_close(gt_lines *lines);

/* Gives the next line without its end, or NULL after the last. It may be changed, and lasts until
 * the next call. */
gt_status gt_lines_next(gt_lines *lines, char **line, gt_error *error);

/* The line last given or refused, counting from 1. */
long gt_lines_number(const gt_lines *lines);

#ifdef __cplusplus
}
#endif
#endif
