/* A real CSR matrix and the vectors of its size, on the host or on the device. A method that the
 * host drives is written once over these operations, and a variant pairs it with a backend. */
#pragma once

#include "variants/common/variant.h"

enum { LARGEST_BASIS = 128 };

typedef struct backend backend;

typedef struct dot_pair {
    const void *x, *y;
} dot_pair;

/* Wherever b is zero, y is not read. */
typedef struct backend_ops {
    size_t state_size;
    gt_status (*create)(backend *s, gt_error *error);
    gt_status (*prepare)(backend *s, gt_error *error); /* optional */
    /* y = a A x + b y */
    gt_status (*multiply)(backend *s, double a, const void *x, double b, void *y, gt_error *error);
    /* y = a x + b y. With a zero, x is not read. */
    gt_status (*combine)(backend *s, double a, const void *x, double b, void *y, gt_error *error);
    /* y = d x, element by element */
    gt_status (*weigh)(backend *s, const void *d, const void *x, void *y, gt_error *error);
    /* Several at once, because each call may cost a wait for the device. */
    gt_status (*dots)(backend *s, int count, const dot_pair *pairs, double *out, gt_error *error);
    /* Safe from overflow. */
    gt_status (*norm)(backend *s, const void *x, double *out, gt_error *error);
    /* With `count` vectors packed in `basis`: h = basis' y, and y += a basis h. */
    gt_status (*project)(backend *s, const void *basis, int count, const void *y, double *h,
                         gt_error *error);
    gt_status (*expand)(backend *s, double a, const void *basis, int count, const double *h,
                        void *y, gt_error *error);
} backend_ops;

struct backend {
    const backend_ops *ops;
    void *state;
    gt_plan *plan;
    gt_operand a; /* has its pointers once prepared */
    int64_t n;
    bool single;
};

gt_status backend_create(gt_plan *plan, const backend_ops *ops, const gt_operand *a, backend *out,
                         gt_error *error);
gt_status backend_prepare(backend *s, const gt_operand *a, gt_error *error);

/* `count` vectors, packed, that the plan owns. */
gt_status backend_alloc(const backend *s, int count, void **out, gt_error *error);

static inline void *backend_vector(const backend *s, const void *packed, int index) {
    return (char *)packed + (size_t)index * (size_t)s->n * gt_dtype_size(s->a.dtype);
}

/* Arnoldi's step. Vector `count` of the basis loses its parts along those before it, which go to
 * h[0 .. count - 1], and is divided by the norm that is left, which goes to h[count]. That is zero
 * if only rounding is left. */
gt_status backend_orthonormalise(backend *s, void *basis, int count, double *h, gt_error *error);
