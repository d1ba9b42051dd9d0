#!/bin/sh
# Usage: tests/memcheck.sh BUILD
# Runs our kernels under compute-sanitizer's memcheck and racecheck. It needs a GPU.
set -eu
sanitizer=$(command -v compute-sanitizer || echo "${CUDA_HOME:-/usr/local/cuda}/bin/compute-sanitizer")
[ -x "$sanitizer" ] || { echo "compute-sanitizer was not found; it comes with the CUDA Toolkit" >&2; exit 2; }
for tool in memcheck racecheck; do
    echo "compute-sanitizer --tool $tool"
    TEST_NEEDS_GPU=1 TEST_EDGES_ONLY=1 "$sanitizer" --tool $tool --error-exitcode 1 "$1/tests/test_kernels"
done
