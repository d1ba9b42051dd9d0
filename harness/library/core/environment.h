/* The device and the software that times depend on. A sweep records them, and a table that is
 * loaded is compared with them. */
#pragma once

#include <gputune/registry.h>

enum { MOST_FACTS = 40 };

typedef struct environment_fact {
    char name[48], value[208];
    bool matters;       /* a sweep measures again when it changes */
    bool is_scheduling; /* it changes times but not what is computed, so old results stay valid */
} environment_fact;

typedef struct device_limits {
    int multiprocessors, capability; /* such as 90 */
    int shared_bytes;                /* that one block may have */
} device_limits;

/* Of the current device. */
gt_status device_limits_read(device_limits *out, gt_error *error);

typedef struct environment {
    bool has_gpu;
    device_limits limits; /* where it has one */
    char device[256];     /* the current GPU's model, or else the CPU's */
    int fact_count;
    environment_fact facts[MOST_FACTS];

    /* The worker adds these. */
    char no_gpu[256];     /* why there is none */
    char fingerprint[17]; /* a hash of the facts that matter, but for those of scheduling */
    char scheduling[17];  /* a hash of those */
} environment;

gt_status environment_read(const gt_registry *registry, environment *out, gt_error *error);

/* Facts past MOST_FACTS are dropped. */
void environment_note(environment *machine, bool matters, const char *name, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
