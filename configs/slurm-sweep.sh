#!/bin/sh
# Usage: slurm-sweep.sh SHARDS FOLDER SWEEP_ARGUMENT...
# Submits a sweep as a Slurm job array, and a job that then merges the tasks' databases and writes
# FOLDER/report.html. It prints the two job ids. The same command again measures only what is missing.
#
#   GPUTUNE       the program, as the nodes see it (default: the gputune on PATH)
#   TASK_OPTIONS  sbatch's options for a task (default: --gres=gpu:1 --cpus-per-task=8)
#   MERGE_OPTIONS sbatch's options for the merge, which needs no GPU
set -eu

case ${1:-} in
--task)
    # Each task has a database of its own, because SQLite's locks are not safe on network file systems.
    shards=$2 folder=$3 program=$4
    shift 4
    name=$folder/shard-$SLURM_ARRAY_TASK_ID
    status=0
    "$program" sweep "$@" --shard "$SLURM_ARRAY_TASK_ID/$shards" --db "$name.db" || status=$?
    echo $status >"$name.status"
    exit $status
    ;;
--merge)
    shards=$2 folder=$3 program=$4 worst=0
    set --
    for index in $(seq 0 $((shards - 1))); do
        name=$folder/shard-$index
        [ ! -s "$name.db" ] || set -- "$@" "$name.db"
        case $(cat "$name.status" 2>/dev/null) in
        0) ;;
        1) echo "Shard $index has a case with no correct candidate: see $name.log" && worst=$((worst ? worst : 1)) ;;
        *) echo "Shard $index did not finish: see $name.log, and submit the sweep again" && worst=2 ;;
        esac
    done
    [ $# -gt 0 ] || exit 2
    holdings=$("$program" merge -o "$folder/gputune.db" "$@")
    echo "$holdings"
    case $holdings in *" stale, "*)
        echo "The nodes differ in driver or libraries: submit again, with TASK_OPTIONS that keep to one kind" && worst=2 ;;
    esac
    "$program" report --db "$folder/gputune.db" -o "$folder/report.html"
    exit $worst
    ;;
'' | 0* | *[!0-9]*) set -- ;;
esac

if [ $# -lt 3 ]; then
    sed -n '2,/^set/s/^# \{0,1\}//p' "$0" >&2
    exit 2
fi
program=$(command -v "${GPUTUNE:-gputune}") || { echo "${GPUTUNE:-gputune} was not found; set GPUTUNE" >&2 && exit 2; }
shards=$1 folder=$2
shift 2

# A mistake in the sweep shows here, and not after a wait in the queue.
"$program" sweep "$@" --shard "0/$shards" --db "$folder/shard-0.db" --dry-run >/dev/null
mkdir -p "$folder"
rm -f "$folder"/shard-*.status
logs=$(printf '%s\n' "$folder" | sed 's/%/%%/g')

# shellcheck disable=SC2086
array=$(sbatch --parsable --job-name=gputune-sweep --array="0-$((shards - 1))" --output="$logs/shard-%a.log" \
    ${TASK_OPTIONS---gres=gpu:1 --cpus-per-task=8} "$0" --task "$shards" "$folder" "$program" "$@")
# shellcheck disable=SC2086
merge=$(sbatch --parsable --job-name=gputune-merge --dependency="afterany:${array%%;*}" --output="$logs/merge.log" \
    ${MERGE_OPTIONS-} "$0" --merge "$shards" "$folder" "$program")
echo "${array%%;*} ${merge%%;*}"
