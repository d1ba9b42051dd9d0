#include "variants/common/lapack.h"

#include <lapack.h>

/* Calls the routine of that name for the dtype of `shape`. */
#define FOR_DTYPE(name, ...)                                                                       \
    (shape.dtype == GT_F32   ? LAPACK_s##name(__VA_ARGS__)                                         \
     : shape.dtype == GT_F64 ? LAPACK_d##name(__VA_ARGS__)                                         \
     : shape.dtype == GT_C64 ? LAPACK_c##name(__VA_ARGS__)                                         \
                             : LAPACK_z##name(__VA_ARGS__))

int lapack_factor(batch shape, void *a, int *pivots) {
    const int *n = &shape.n;
    int info = 0;
    FOR_DTYPE(getrf, n, n, a, n, pivots, &info);
    return info;
}

int lapack_solve(batch shape, const void *factors, const int *pivots, bool plain, void *b) {
    const char *form = plain ? "T" : "N";
    const int *n = &shape.n, one = 1;
    int info = 0;
    FOR_DTYPE(getrs, form, n, &one, factors, n, pivots, b, n, &info);
    return info;
}

int lapack_invert(batch shape, void *a, void *work) {
    const int *n = &shape.n, room = shape.n * shape.n;
    int pivots[LAPACK_LARGEST_N], info = lapack_factor(shape, a, pivots);
    if (info != 0) return info;
    FOR_DTYPE(getri, n, a, n, pivots, work, &room, &info);
    return info;
}

int lapack_invert_definite(batch shape, void *a) {
    const int *n = &shape.n;
    int info = 0;
    FOR_DTYPE(potrf, "U", n, a, n, &info);
    if (info != 0) return info;
    FOR_DTYPE(potri, "U", n, a, n, &info);
    return info;
}
