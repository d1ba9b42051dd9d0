# The tests of configs/slurm-sweep.sh, which run.sh reads once its Slurm is up.
export TASK_OPTIONS=--cpus-per-task=1
printf '[small]\nop = gemm\nn = 2..5\nbatch = 2, 3\n' >small.ini

queue_is_empty() { [ -z "$(squeue -h)" ]; }

# Waits for both jobs, and sets `ending` to the merge's exit status.
submit() {
    jobs=$("$TEST_ROOT/configs/slurm-sweep.sh" "$@")
    await "the jobs" queue_is_empty
    ending=$(scontrol show job "${jobs#* }" | sed -n 's/.*ExitCode=\([0-9]*\).*/\1/p')
}

selects() {
    found=$(sqlite3 "$2/gputune.db" "$3")
    [ "$found" = "$1" ] || { echo "$3 gives $found, not $1" && false; }
}

slurm_listens_on_loopback_alone() {
    [ "$(ss -Hltn | awk '{ print $4 }' | sort | xargs)" = "127.0.0.1:6817 127.0.0.1:6818" ]
}

an_array_is_merged_and_reported() {
    submit 3 'a 5% sweep' small.ini
    [ "$ending" = 0 ]
    selects '8|8|3' 'a 5% sweep' "SELECT sum(winner), count(DISTINCT race_id), count(DISTINCT run_id) FROM results"
    grep -q 'gemm n=5 batch=3' 'a 5% sweep/report.html'
    grep -q 'Sweeping 2 cases' 'a 5% sweep/shard-1.log'
}

a_lost_task_is_named_and_a_second_try_measures_only_its_cases() {
    printf '#!/bin/sh\n[ "$SLURM_ARRAY_TASK_ID" != 1 ] || kill -KILL $PPID $$\nexec gputune "$@"\n' >unlucky
    chmod +x unlucky
    GPUTUNE=$PWD/unlucky submit 2 lost small.ini
    [ "$ending" = 2 ]
    grep -q 'Shard 1 did not finish' lost/merge.log
    selects 4 lost "SELECT sum(winner) FROM results"
    unset GPUTUNE
    submit 2 lost small.ini
    [ "$ending" = 0 ]
    selects '8|8' lost "SELECT sum(winner), (SELECT count(*) FROM races) FROM results"
}

nodes_with_different_software_fail_the_merge() {
    printf '#!/bin/sh\nNVIDIA_TF32_OVERRIDE=$SLURM_ARRAY_TASK_ID exec gputune "$@"\n' >uneven
    chmod +x uneven
    GPUTUNE=$PWD/uneven submit 2 mixed small.ini
    [ "$ending" = 2 ]
    grep -q 'The nodes differ' mixed/merge.log
}

a_mistake_is_refused_before_anything_is_queued() {
    for arguments in "2 never gem" "0 never gemm" "2 never" "2 never gemm --db x.db"; do
        status=0
        # shellcheck disable=SC2086
        "$TEST_ROOT/configs/slurm-sweep.sh" $arguments 2>/dev/null || status=$?
        [ $status = 2 ]
    done
    [ ! -e never ]
    queue_is_empty
}

passed=0 failed=0
for name in slurm_listens_on_loopback_alone an_array_is_merged_and_reported \
    a_lost_task_is_named_and_a_second_try_measures_only_its_cases \
    nodes_with_different_software_fail_the_merge a_mistake_is_refused_before_anything_is_queued; do
    # Inside a condition, set -e would not stop a test at its first failure.
    set +e
    (set -ex && $name) >trace 2>&1
    status=$?
    set -e
    if [ $status = 0 ]; then
        passed=$((passed + 1)) && echo "ok    slurm: $name"
    else
        failed=$((failed + 1)) && echo "FAIL  slurm: $name" && tail -n 8 trace
    fi
done
echo "$passed passed, $failed failed, 0 skipped"
[ $failed = 0 ]
