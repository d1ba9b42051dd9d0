#pragma once

#include "kernels/scalar.cuh"

// Zero where nothing is stored.
template <class T> __device__ T entry_at(const kernel_csr &a, int row, int column) {
    int low = a.row_starts[row], high = a.row_starts[row + 1];
    while (low < high) {
        const int middle = low + (high - low) / 2, found = a.columns[middle];
        if (found == column) return static_cast<const T *>(a.values)[middle];
        if (found < column)
            low = middle + 1;
        else
            high = middle;
    }
    return 0;
}
