/* The device and the software that times depend on. Internal: a sweep records it, and a table is
 * held against it. */
#ifndef HARNESS_CORE_STACK_H
#define HARNESS_CORE_STACK_H

#include <gputune/status.h>
#include <stdbool.h>

enum { GT_MOST_FACTS = 40 };

typedef struct gt_fact {
    char name[48], value[208];
    bool matters;       /* a sweep measures again when it changes */
    bool is_scheduling; /* it changes times but not what is computed, so old results stay valid */
} gt_fact;

typedef struct gt_stack {
    bool has_gpu;
    char device[256]; /* the current GPU's model, or else the CPU's */
    int fact_count;
    gt_fact facts[GT_MOST_FACTS];
} gt_stack;

gt_status gt_stack_read(gt_stack *out, gt_error *error);

/* Facts past GT_MOST_FACTS are dropped. */
void gt_stack_note(gt_stack *stack, bool matters, const char *name, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

#endif
