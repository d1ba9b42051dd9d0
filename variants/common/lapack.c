#include "variants/common/lapack.h"

#include <lapack.h>

int lapack_factor(batch shape, void *a, int *pivots) {
    const int *n = &shape.n;
    int info = 0;
    if (shape.dtype == GT_F32)
        LAPACK_sgetrf(n, n, a, n, pivots, &info);
    else if (shape.dtype == GT_F64)
        LAPACK_dgetrf(n, n, a, n, pivots, &info);
    else if (shape.dtype == GT_C64)
        LAPACK_cgetrf(n, n, a, n, pivots, &info);
    else
        LAPACK_zgetrf(n, n, a, n, pivots, &info);
    return info;
}

int lapack_solve(batch shape, const void *factors, const int *pivots, bool plain, void *b) {
    const char *form = plain ? "T" : "N";
    const int *n = &shape.n, one = 1;
    int info = 0;
    if (shape.dtype == GT_F32)
        LAPACK_sgetrs(form, n, &one, factors, n, pivots, b, n, &info);
    else if (shape.dtype == GT_F64)
        LAPACK_dgetrs(form, n, &one, factors, n, pivots, b, n, &info);
    else if (shape.dtype == GT_C64)
        LAPACK_cgetrs(form, n, &one, factors, n, pivots, b, n, &info);
    else
        LAPACK_zgetrs(form, n, &one, factors, n, pivots, b, n, &info);
    return info;
}

int lapack_invert(batch shape, void *a, void *work) {
    const int *n = &shape.n, room = shape.n * shape.n;
    int pivots[LAPACK_LARGEST_N], info = lapack_factor(shape, a, pivots);
    if (info != 0) return info;
    if (shape.dtype == GT_F32)
        LAPACK_sgetri(n, a, n, pivots, work, &room, &info);
    else if (shape.dtype == GT_F64)
        LAPACK_dgetri(n, a, n, pivots, work, &room, &info);
    else if (shape.dtype == GT_C64)
        LAPACK_cgetri(n, a, n, pivots, work, &room, &info);
    else
        LAPACK_zgetri(n, a, n, pivots, work, &room, &info);
    return info;
}

int lapack_invert_definite(batch shape, void *a) {
    const int *n = &shape.n;
    int info = 0;
    if (shape.dtype == GT_F32)
        LAPACK_spotrf("U", n, a, n, &info);
    else if (shape.dtype == GT_F64)
        LAPACK_dpotrf("U", n, a, n, &info);
    else if (shape.dtype == GT_C64)
        LAPACK_cpotrf("U", n, a, n, &info);
    else
        LAPACK_zpotrf("U", n, a, n, &info);
    if (info != 0) return info;
    if (shape.dtype == GT_F32)
        LAPACK_spotri("U", n, a, n, &info);
    else if (shape.dtype == GT_F64)
        LAPACK_dpotri("U", n, a, n, &info);
    else if (shape.dtype == GT_C64)
        LAPACK_cpotri("U", n, a, n, &info);
    else
        LAPACK_zpotri("U", n, a, n, &info);
    return info;
}
