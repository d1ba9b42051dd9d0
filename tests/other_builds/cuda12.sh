#!/bin/sh
# Usage: cuda12.sh RELEASE...
# Runs `make test` with each of these CUDA Toolkits from conda-forge, in a copy of the sources under
# build/cuda12/. A second run builds only what has changed.
set -eu
. tests/other_builds/tree.sh
need_micromamba
root=$(pwd)
for release in "$@"; do
    toolkit=$root/build/cuda12/$release/toolkit tree=$root/build/cuda12/$release/tree
    if [ ! -f "$toolkit/whole" ]; then
        micromamba create -y -p "$toolkit" -c conda-forge "cuda-version=$release" cuda-nvcc-impl cuda-cudart-dev \
            cuda-nvrtc-dev cuda-profiler-api libcublas-dev libcusparse-dev libcusolver-dev
        # NVTX is headers alone, which conda-forge lacks for 12.2. Any release's will do.
        micromamba install -y -p "$toolkit" -c conda-forge --no-deps cuda-nvtx-dev=12.4
        touch "$toolkit/whole"
    fi
    copy_sources "$tree"
    echo "CUDA $release"
    CUDA_HOME=$toolkit make -C "$tree" --no-print-directory test CUDA_HOME="$toolkit"
done
