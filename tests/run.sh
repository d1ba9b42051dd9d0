#!/bin/sh
# Usage: tests/run.sh BUILD
# Runs every test program, each in an empty folder of its own, and ends with the totals. A line as
# each program ends shows which are slow, and how far a run got if it is stopped.
set -eu
TEST_BUILD=$(cd "$1" && pwd)
TEST_ROOT=$(pwd)
TEST_DATA=${TEST_DATA:-$TEST_ROOT/../shared/data}
[ ! -d "$TEST_DATA" ] || TEST_DATA=$(cd "$TEST_DATA" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
CUDA_HOME=${CUDA_HOME:-$(dirname "$(dirname "$(readlink -f "$(command -v nvcc || echo /usr/local/cuda/bin/nvcc)")")")}
CUDA_LIB=$(dirname "$(ldd "$TEST_BUILD/gputune" | awk '$1 ~ /^libcudart/ { print $3 }')")
export CUDA_LIB CUDA_INCLUDE="$CUDA_LIB/../include"
export CUDA_HOME RIGGED="$TEST_BUILD/tests/rigged.so" GPUTUNE_CACHE="$scratch/cache"
export TEST_BUILD TEST_ROOT TEST_DATA scratch CMOCKA_MESSAGE_OUTPUT=TAP PATH="$TEST_BUILD:$PATH"

# The programs share the cores, so their threads must not spin.
jobs=$(nproc) # before OMP_NUM_THREADS, which nproc obeys
export OMP_WAIT_POLICY=passive OMP_NUM_THREADS=4
names=$(cd tests && ls test_*.c | sed 's/\.c$//')
# Its $0 names the log, and its arguments are the command.
logged='
    began=$(date +%s)
    "$@" >"$scratch/$0.log" 2>&1
    status=$?
    echo "exit $status" >>"$scratch/$0.log"
    echo "$0 ended with status $status after $(($(date +%s) - began)) s"'
one='mkdir "$scratch/$0" && cd "$scratch/$0" && set -- "$TEST_BUILD/tests/$0" &&'$logged
# Usage: python_tests LOG PYTEST-ARGUMENT...
python_tests() {
    log=$1
    shift
    sh -c "$logged" "$log" sh tests/python.sh "$@"
}
# Python's tests are long, and go beside the others where there are cores to spare.
parts=python
if [ "$jobs" -ge 8 ]; then
    parts="python_1 python_2 python_3" at=python/tests
    python_tests python_1 $at/test_autotune.py $at/test_loss.py &
    python_tests python_2 $at/test_operations.py &
    python_tests python_3 $at --ignore=$at/test_autotune.py --ignore=$at/test_loss.py --ignore=$at/test_operations.py &
fi
# The programs that try many candidates on a GPU start first, so that none runs on alone at the end.
longest='solve|own_loss|users_files'
long='right_sides|kernels|exp[mo]|examples|quadform|inverse|direct|gemm|matmul_variants|host_data'
{
    echo "$names" | grep -E "$longest"
    echo "$names" | grep -E "$long"
    echo "$names" | grep -Ev "$longest|$long|^test_alone\$"
} | xargs -n 1 -P "$jobs" sh -c "$one"
[ "$jobs" -ge 8 ] || python_tests python python/tests
wait
sh -c "$one" test_alone

for name in $names $parts; do
    echo "program $name"
    cat "$scratch/$name.log"
done | awk '
    /^program / { name = $2; failed_before = failed; planned = -1; seen = 0; next }
    /^1\.\.[0-9]+$/ { planned = substr($0, 4) + 0; next }
    /^(not )?ok [0-9]+ # SKIP/ { skipped++; seen++; print "skip  " name ": " $NF; next }
    /^ok [0-9]/ { passed++; seen++; print "ok    " name ": " $NF; next }
    /^not ok [0-9]/ { failed++; seen++; print "FAIL  " name ": " $NF; next }
    /^# (not )?ok - / { next }
    /^exit [0-9]+$/ {
        if (seen != planned || ($2 != 0 && failed == failed_before)) {
            failed++
            print "FAIL  " name " ended with status " $2 " after " seen " tests"
        }
        next
    }
    { print "      " $0 }
    END {
        printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped
        exit failed > 0 || passed == 0
    }'
