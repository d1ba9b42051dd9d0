#!/bin/sh
# Usage: tests/benchmarks/run.sh BUILD racing|timer|reading|spaces|search|library|compare|google|tuning|report|
#        autotune|python|sparse|solve-sweeps|host|scan|matmul|spmv
# The databases stay in BUILD/bench. CONFIG replaces the config that is swept.
# `search` replays the recorded spaces in the folder SPACES, with SEEDS seeds.
# `sparse` and `solve-sweeps` solve the Matrix Market files that MATRICES lists. `spmv` multiplies any.
# `scan` takes the options in SCAN.
set -eu
programs=$1/tests/benchmarks gputune=$1/gputune rigged=$1/tests/rigged.so out=$1/bench
mkdir -p "$out"

# Usage: sweep NAME ARGUMENT...
sweep() {
    name=$1
    shift
    rm -f "$out/$name.db"
    "$gputune" sweep "$@" --db "$out/$name.db" >"$out/$name.txt" 2>"$out/$name.log" || { tail -3 "$out/$name.log"; exit 1; }
    sed -n "/^Measured/,/^Database/s/^/$name: /p" "$out/$name.log"
}

case $2 in
racing)
    sweep first "${CONFIG:-configs/survey.ini}"
    sweep second "${CONFIG:-configs/survey.ini}"
    sweep exhaustive "${CONFIG:-configs/survey.ini}" --exhaustive
    "$programs/agreement" "$out/first.db" "$out/second.db" "$out/exhaustive.db"
    ;;
timer)
    sweep timer rig spin_us=10,30,100,300,1000,3000,10000 cache=cold,hot --variants gpu-spin --plugin "$rigged"
    "$gputune" table --db "$out/timer.db" --format csv | awk -F, '
        NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i; next }
        {
            known = $column["spin_us"]; miss = 1e6 * $column["score_s"] - known
            within = miss * miss <= 9 || miss * miss <= known * known / 1e4
            missed += !within
            printf "%6d us, cache %-4s  off by %+.2f us  %s\n", known, $column["cache"], miss, within ? "" : "over 1% and 3 us"
        }
        END { exit missed > 0 || NR < 2 }'
    ;;
reading)
    "$programs/reading" "$out/reading.tmp"
    ;;
spaces)
    "$programs/spaces"
    ;;
host)
    "$programs/host"
    ;;
scan)
    # shellcheck disable=SC2086
    "$programs/scan" ${SCAN:-} "$out/scan"
    ;;
search)
    "$programs/search" "${SPACES:-}" "${SEEDS:-20}" "${FIRST_SEED:-1}"
    ;;
library)
    sweep library "${CONFIG:-configs/headline.ini}"
    "$gputune" table --db "$out/library.db" -o "$out/library.json"
    "$programs/library" "$out/library.db" "$out/library.json"
    ;;
compare)
    sweep old "${CONFIG:-configs/survey.ini}"
    sweep new "${CONFIG:-configs/survey.ini}"
    spin="rig spin_us=10,30,100,300,1000,3000,10000 --variants gpu-spin --plugin $rigged"
    # shellcheck disable=SC2086
    sweep spin $spin && RIG_SLOWED=1 sweep slowed $spin
    "$gputune" compare "$out/spin.db" "$out/slowed.db" || [ $? = 1 ]
    "$programs/alarms" "$out/old.db" "$out/new.db"
    ;;
google)
    sweep google "${CONFIG:-tests/benchmarks/long.ini}"
    "$gputune" bench "${CONFIG:-tests/benchmarks/long.ini}" --db "$out/google.db" --benchmark_min_time=0.2 >"$out/google.out" 2>&1
    "$programs/medians" "$out/google.db:1" "$out/google.db:2"
    ;;
matmul)
    "${PYTHON:-python3}" -B tests/benchmarks/matmul.py "$gputune" "$out" "${CONFIG:-configs/matmul.ini}"
    ;;
tuning)
    "${PYTHON:-python3}" -B tests/benchmarks/tuning.py "$gputune" "$out"
    ;;
sparse | solve-sweeps)
    # shellcheck disable=SC2086
    "${PYTHON:-python3}" -B "tests/benchmarks/$(echo "$2" | tr - _).py" "$gputune" "$out" ${MATRICES:?name some Matrix Market files}
    ;;
spmv)
    # shellcheck disable=SC2086
    "${PYTHON:-python3}" -B tests/benchmarks/spmv.py "$gputune" "$out" ${MATRICES:-}
    ;;
autotune | python)
    "${PYTHON:-python3}" -m pip install -q --no-index --no-deps --upgrade --target "$out/site" "$1"/python/gputune-*.whl
    PYTHONPATH=$out/site "${PYTHON:-python3}" -B "tests/benchmarks/package/$2.py"
    ;;
report)
    sweep seed gemm n=2 batch=2
    /usr/bin/python3 -B tests/browser/speed.py "$gputune" "$out"
    ;;
esac
