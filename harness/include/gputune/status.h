/* How every gputune function reports an error: a status, and a message with context. */
#ifndef GPUTUNE_STATUS_H
#define GPUTUNE_STATUS_H

#ifdef __cplusplus
extern "C" {
#endif

#define GT_VERSION "0.2.0"

/* The numbers are stable. Treat one you do not know as GT_FAILED. */
typedef enum gt_status {
    GT_OK = 0,
    GT_INVALID = 1,   /* bad usage or bad input */
    GT_DECLINED = 2,  /* the variant does not apply to this case */
    GT_FAILED = 3,    /* a breakdown, no convergence, a library or I/O error */
    GT_WRONG = 4,     /* success was claimed, and the check disagrees */
    GT_NO_MEMORY = 5, /* host or device memory ran out */
    GT_NO_GPU = 6,
    GT_MISMATCH = 7, /* a table was loaded, and was measured with other hardware or software */
    GT_HOPELESS = 8  /* the variant gave up early, as gt_plan_set_patience allowed */
} gt_status;

/* It has a meaning only after a status other than GT_OK. Wherever one is taken, NULL discards the
 * message. */
typedef struct gt_error {
    char message[1024];
} gt_error;

void gt_error_set(gt_error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Puts "CONTEXT: " before the message already there. */
void gt_error_prefix(gt_error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Each is an expression with the value `status`: `return GT_FAIL(error, GT_INVALID, "why");` */
#define GT_FAIL(error, status, ...) (gt_error_set((error), __VA_ARGS__), (status))
#define GT_CONTEXT(error, status, ...) (gt_error_prefix((error), __VA_ARGS__), (status))

/* Returns from the calling function if `call` fails. */
#define GT_TRY(call)                                                                               \
    do {                                                                                           \
        const gt_status gt_tried = (call);                                                         \
        if (gt_tried != GT_OK) return gt_tried;                                                    \
    } while (0)

/* Turns a cudaError_t into a status, with `what` and CUDA's own words as the message. */
gt_status gt_cuda_status(int code, const char *what, gt_error *error);
#define GT_TRY_CUDA(call, error) GT_TRY(gt_cuda_status((call), #call, (error)))

#ifdef __cplusplus
}
#endif
#endif
