/* The real parts of w^H Q w, for many vectors w and many d x d matrices Q.
 *
 * Q's Hermitian part and the outer product of w each pack into d^2 reals (d (d + 1) / 2 if they are
 * real), whose dot product is the form. So the whole job is one real matrix product. */
#pragma once

#include "kernels/launch.h"

#include <math.h>

enum { LARGEST_D = 64 };

typedef struct forms {
    kernel_type type;
    int d;
    int64_t vectors, matrices;
    bool wants_table;
    const void *q, *w;
    void *values;   /* real: the maxima, or the table of vectors x matrices */
    int32_t *index; /* of each maximum; the lowest, among equals */
} forms;

KERNEL_INLINE bool forms_are_complex(const forms *f) {
    return f->type == KERNEL_C64 || f->type == KERNEL_C128;
}

KERNEL_INLINE int packed_length(const forms *f) {
    return forms_are_complex(f) ? f->d * f->d : f->d * (f->d + 1) / 2;
}

/* The power of two that brings a vector of this size to within 2^32 of 1, and no further. Its outer
 * product is then in range, and so are its forms with any matrix, if the true ones are: those that
 * grow stay far from overflow, and those that shrink from underflow. Nearly always it is 1. */
KERNEL_INLINE double vector_scale(double size) {
    if (size > 0x1p32 && isfinite(size)) return ldexp(1.0, 32 - ilogb(size));
    return size > 0 && size < 0x1p-32 ? ldexp(1.0, -32 - ilogb(fmax(size, 0x1p-1000))) : 1;
}

/* Place k holds the real part of element (i, j) where i <= j, and otherwise its imaginary part. For
 * Q that element is q(i, j) + conj(q(j, i)), or on the diagonal q(i, i); for w it is w(i)
 * conj(w(j)). No factor of root two is needed, so ties that are exact in small numbers stay exact.
 * Where Q is not scaled, its sum could overflow: it is then halved, and w's product doubled. */
KERNEL_INLINE void packed_place(int d, bool is_complex, int k, int *i, int *j) {
    /* Exact for such small numbers, and far quicker in a kernel than a division of integers. */
    const int width = is_complex ? d : d + 1,
              row = (int)(((float)k + 0.5F) * (1.0F / (float)width)), column = k - row * width;
    if (is_complex) {
        *i = row;
        *j = column;
        return;
    }
    /* Each row of the triangle shares a row of d + 1 with its mirror image. */
    const bool is_mirrored = column >= d - row;
    *i = is_mirrored ? d - 1 - row : row;
    *j = is_mirrored ? column - 1 : row + column;
}
