#!/bin/sh
# Usage: tests/memcheck.sh BUILD
# Runs our kernels under compute-sanitizer's memcheck and racecheck. It needs a GPU.
set -eu
sanitizer=$(command -v compute-sanitizer || echo "${CUDA_HOME:-/usr/local/cuda}/bin/compute-sanitizer")
[ -x "$sanitizer" ] || { echo "compute-sanitizer was not found; it comes with the CUDA Toolkit" >&2; exit 2; }
jobs=$(nproc) # before OMP_NUM_THREADS, which nproc obeys
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export scratch sanitizer programs="$(realpath "$1")/tests" TEST_NEEDS_GPU=1 TEST_EDGES_ONLY=1 OMP_NUM_THREADS=1

# Its $0 is PROGRAM:TEST.
check='
    log=$(cd "$(mktemp -d -p "$scratch")" && TEST_ONLY=${0#*:} "$sanitizer" "$@" --error-exitcode 1 "$programs/${0%:*}" 2>&1) || { echo "FAIL $2 $0: $log"; exit 1; }
    echo "ok $2 $0: $(echo "$log" | sed -n "s/.*SUMMARY: //p")"'

# Under the sanitizer of CUDA 13.0, even a trivial graph that loops faults if another process shares the
# card, so this test runs alone. Racecheck cannot judge it: it takes the loop for one launch, and reports
# races between the shared memory of different kernels.
looping=test_kernels:the_graph_solvers_kernels_are_right
sh -c "$check" $looping --tool memcheck

# Racecheck looks only at shared memory, so it gets only the kernels that use any. Most of its work is
# on the host, so each test has a process of its own. It does not get the blocked kernels: see
# docs/building.md.
ours=$(for name in tiled resident_solver hashed_product invert_coarsest refine rescue inspect follow_paths \
    next_term taylor_action survey fused_product tensor_product pack_halves look_again deliver_rows \
    team_fits answer_questions open_windows apply_tiles column_products whole_products \
    wgmma_products dmma_products exponentials multiply_tiles stream_product \
    unaligned_product transpose_lines; do
    printf -- ' --kernel-name kns=%s' "$name"
done)
for test in $(cd tests && grep '^TEST(' test_*kernels.c | grep -v ^test_own | sed 's/\.c:TEST(\([a-z_]*\)).*/:\1/' | grep -vx $looping); do
    echo "$test --tool memcheck"
    echo "$test --tool racecheck$ours"
done | xargs -L1 -P "$jobs" sh -c "$check"
