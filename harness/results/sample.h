/* What the worker measures of one candidate: its times, and the memory that it takes. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct timing {
    double timed_s;   /* what it is scored by: see worker/timer.h */
    double in_call_s; /* the host's time until the call returned */
    double exposed_s; /* the part of timed_s that a slower host would lengthen, at most */
    double host_s;    /* by the host's clock, after a device-wide synchronise */
    double escaped_s; /* how long the device went on working after the stream had finished */
} timing;

typedef struct sample {
    timing prepare, run;
    double pace_s;             /* see host_pace */
    unsigned sm_mhz;           /* 0 without NVML */
    uint64_t throttle_reasons; /* NVML's bits */
    size_t leaked_bytes[2];    /* by gt_home; zero from the first sample that leaks nothing */
} sample;

typedef struct plan_memory {
    size_t plan_bytes[2], operand_bytes[2]; /* by gt_home */
} plan_memory;
