/* Reads the worker's environment, and hashes the facts whose change makes stored results stale. */
#pragma once

#include "harness/worker/gpu.h"
#include "harness/worker/protocol.h"

gt_status fingerprint_read(const gt_registry *registry, const gpu *card, environment *machine,
                           gt_error *error);
