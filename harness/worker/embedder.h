/* A program that runs the worker inside itself, and keeps the operands: the Python package. The
 * operation then declares no operands, and the worker has the embedder do what an arena would. */
#pragma once

#include <gputune/plan.h>

typedef enum embedder_task {
    EMBEDDER_ENTER,  /* what follows concerns the candidate that is named */
    EMBEDDER_MAKE,   /* number: a round of inputs to get ready, well before it is timed */
    EMBEDDER_LOAD,   /* number: the round of inputs to put in place; see protocol.h */
    EMBEDDER_RESET,  /* undo the last run; number: whether the next one will be checked */
    EMBEDDER_EVICT,  /* drop the inputs from the CPU's caches */
    EMBEDDER_STREAM, /* number: whether to work on capture_stream from now on, or on the usual */
    EMBEDDER_TASKS
} embedder_task;

typedef struct embedder embedder;
struct embedder {
    gt_status (*perform)(embedder *self, embedder_task task, int number, const char *name,
                         gt_error *error);
    gt_stream stream;         /* on which it works; NULL is the default stream */
    gt_stream capture_stream; /* a blocking one, so that stray work on the default one shows */
    bool hides_launch;        /* work that only queues is scored by the device's time alone */
    bool is_discarded;        /* it may set this during the race, which is then not stored */

    /* Either ends the race, and none of its results count. */
    bool has_stopped; /* as for an interrupt */
    bool has_faulted; /* the CUDA context is lost, and there can be no new worker */
};

/* Does nothing where there is no embedder. */
static inline gt_status embedder_ask(embedder *self, embedder_task task, int number,
                                     gt_error *error) {
    return self ? self->perform(self, task, number, "", error) : GT_OK;
}
