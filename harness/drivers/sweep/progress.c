#include "harness/drivers/sweep/progress.h"

#include "harness/util/clock.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { BAR_WIDTH = 20 };
static const double REDRAW_S = 0.1;

progress progress_start(size_t total, double deadline) {
    const char *terminal = getenv("TERM");
    return (progress){.is_terminal =
                          isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0),
                      .total = total,
                      .began = clock_now(),
                      .deadline = deadline};
}

static void say_time_left(const progress *bar, double fraction, char *text, size_t size) {
    const double now = clock_now(), done = (double)bar->measured + fraction;
    if (done < 0.25) {
        snprintf(text, size, "--:-- left");
        return;
    }
    const double to_do = (double)(bar->total - bar->index) - fraction;
    const long left = lround(fmax(0, fmin((now - bar->began) / done * to_do, bar->deadline - now)));
    if (left >= 3600)
        snprintf(text, size, "%ld:%02ld:%02ld left", left / 3600, left / 60 % 60, left % 60);
    else
        snprintf(text, size, "%ld:%02ld left", left / 60, left % 60);
}

void progress_update(void *context, double fraction) {
    progress *bar = context;
    if (!bar->is_terminal || (bar->is_drawn && clock_now() - bar->drawn_at < REDRAW_S)) return;
    char cells[BAR_WIDTH + 1] = "", left[48], line[512];
    const double filled = BAR_WIDTH * ((double)bar->index + fraction) / (double)bar->total;
    for (int i = 0; i < BAR_WIDTH; i++) cells[i] = i + 0.5 < filled ? '#' : '.';
    say_time_left(bar, fraction, left, sizeof left);
    snprintf(line, sizeof line, "[%s] %zu/%zu  %s  %s", cells, bar->index + 1, bar->total, left,
             bar->label);

    /* A line that wraps cannot be erased. */
    struct winsize window;
    const int width =
        ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col ? window.ws_col : 80;
    fprintf(stderr, "\r%.*s\033[K", width - 1, line);
    bar->is_drawn = true;
    bar->drawn_at = clock_now();
}

void progress_begin_case(progress *bar, size_t index, const char *label, const char *reasons) {
    bar->index = index;
    bar->label = label;
    if (reasons || !bar->is_terminal)
        fprintf(stderr, "[%zu/%zu] %s%s%s\n", index + 1, bar->total, label, reasons ? ": " : "",
                reasons ? reasons : "");
    progress_update(bar, 0);
}

void progress_end_case(progress *bar) {
    if (bar->is_drawn) fputs("\r\033[K", stderr);
    bar->is_drawn = false;
    bar->measured++;
}
