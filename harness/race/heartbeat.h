/* Says on standard error, every few seconds, what a worker is doing. */
#pragma once

#include "harness/worker/process.h"

typedef struct heartbeat {
    wait_watcher watcher; /* for session.on_wait */
    double began, spoke_at;
} heartbeat;

heartbeat heartbeat_start(void);
