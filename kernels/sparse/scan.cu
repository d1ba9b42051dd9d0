#define NDEBUG // or the assertions in CUB could abort the program

#include "kernels/sparse/scan.h"

#include <cub/device/device_scan.cuh>

namespace {

// The last element is read before it is written, and may hold anything: hence unsigned.
struct Saturating {
    __device__ uint32_t operator()(uint32_t a, uint32_t b) const {
        return min(min(a, INT32_MAX) + min(b, INT32_MAX), INT32_MAX);
    }
};

cudaError_t scan(void *workspace, size_t &bytes, int32_t *counts, int64_t count,
                 cudaStream_t stream) {
    auto *items = reinterpret_cast<uint32_t *>(counts);
    return cub::DeviceScan::ExclusiveScan(workspace, bytes, items, items, Saturating{}, 0U,
                                          static_cast<uint32_t>(count + 1), stream);
}

} // namespace

cudaError_t scan_bytes(int64_t count, size_t *bytes) {
    return scan(nullptr, *bytes, nullptr, count, nullptr);
}

cudaError_t scan_launch(int32_t *counts, int64_t count, scan_workspace workspace,
                        cudaStream_t stream) {
    return scan(workspace.at, workspace.bytes, counts, count, stream);
}
