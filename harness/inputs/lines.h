/* Reads a text file, plain or gzipped, a line at a time. Takes LF, CRLF or CR, and a UTF-8 BOM. */
#ifndef HARNESS_INPUTS_LINES_H
#define HARNESS_INPUTS_LINES_H

#include <gputune/status.h>

enum { GT_LONGEST_LINE = 1 << 16 };

typedef struct gt_lines gt_lines;

/* Messages do not name the file: the caller adds that, with gt_lines_number. */
gt_status gt_lines_open(const char *path, gt_lines **out, gt_error *error);
void gt_lines_close(gt_lines *lines);

/* Gives the next line without its end, or NULL after the last. It may be changed, and lasts until
 * the next call. */
gt_status gt_lines_next(gt_lines *lines, char **line, gt_error *error);

/* The line last given or refused, counting from 1. */
long gt_lines_number(const gt_lines *lines);

#endif
