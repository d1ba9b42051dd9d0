#include "harness/race/heartbeat.h"

#include "harness/util/clock.h"

#include <stdio.h>

static const double INTERVAL_S = 5;

static void notice(wait_watcher *watcher, const request *asked) {
    static const char *const doing[ASK_DROP + 1] = {[ASK_OPEN] = "reading the inputs",
                                                    [ASK_LOAD] = "working out the reference",
                                                    [ASK_CHECK] = "checking ",
                                                    [ASK_WRITE] = "writing ",
                                                    [ASK_CREATE] = "setting up ",
                                                    [ASK_PREPARE] = "preparing ",
                                                    [ASK_RUN] = "running "};
    heartbeat *self = (heartbeat *)watcher;
    if (clock_now() < self->spoke_at + INTERVAL_S || !doing[asked->kind]) return;
    self->spoke_at = clock_now();
    fprintf(stderr, "After %.0f s: %s%s\n", self->spoke_at - self->began, doing[asked->kind],
            asked->kind >= ASK_CHECK ? asked->text : "");
}

heartbeat heartbeat_start(void) { return (heartbeat){{notice}, clock_now(), clock_now()}; }
