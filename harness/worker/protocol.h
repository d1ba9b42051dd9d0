/* What the program and its worker say to each other. Both are the same executable, so structs
 * travel as they are. One request gets one reply. */
#ifndef HARNESS_WORKER_PROTOCOL_H
#define HARNESS_WORKER_PROTOCOL_H

#include <gputune/op.h>

#define WORKER_COMMAND "worker"
#define NO_GPU_REASON "no GPU" /* how `no_gpu` starts */
enum { WORKER_SOCKET = 3, MOST_FACTS = 40 };

typedef enum request_kind {
    /* These run the harness's own code, and may take as long as they need. */
    ASK_START,    /* number: the GPU's index. Gives the environment. */
    ASK_CEILINGS, /* gives metrics */
    ASK_OPEN,  /* text: the operation, then axis and value in turn, each ending in zero. number: the
                  seed. */
    ASK_LOAD,  /* number: which round of inputs to put in place. Gives free_bytes. */
    ASK_CHECK, /* of the last ASK_RUN. Gives the verdict. */
    ASK_WRITE, /* text: where to write the output last checked */

    /* These run the code of the candidate named in the text, and are held to the time-out. */
    ASK_CREATE, /* and prepare */
    ASK_RUN,    /* once, on poisoned outputs */
    ASK_WARM,   /* gives watts where the run is long enough to show them, and otherwise NaN */
    ASK_WARM_FOR_POWER, /* the same, and however short the run, it is repeated until they show */
    ASK_SAMPLE,
    ASK_DROP /* gives the plan's memory */
} request_kind;

typedef struct request {
    request_kind kind;
    int64_t number;
    char text[1 << 15]; /* only the part in use is sent */
} request;

typedef struct fact {
    char name[48], value[208];
} fact;

typedef struct environment {
    bool has_gpu;
    char device[256];     /* the GPU's model, or else the CPU's */
    char no_gpu[256];     /* why there is none */
    char fingerprint[17]; /* of the facts that change results, and are the same on cards that may
                             pool */
    int fact_count;
    fact facts[MOST_FACTS];
} environment;

typedef struct timing {
    double timed_s;   /* by events; by the host's clock for a CPU variant */
    double host_s;    /* by the host's clock, after a device-wide synchronise */
    double escaped_s; /* how much longer the device worked than the events saw */
} timing;

typedef struct sample {
    timing prepare, run;
    unsigned sm_mhz;           /* 0 without NVML */
    uint64_t throttle_reasons; /* NVML's bits */
} sample;

typedef struct plan_memory {
    size_t plan_bytes[2], operand_bytes[2]; /* by gt_home */
} plan_memory;

typedef struct reply {
    gt_status status;
    bool fatal; /* the CUDA context is lost, and the worker is leaving */
    gt_error error;
    union {
        environment environment;
        gt_metrics metrics;
        size_t free_bytes[2]; /* by gt_home */
        gt_verdict verdict;
        double watts;
        sample sample;
        plan_memory memory;
    };
} reply;

#endif
