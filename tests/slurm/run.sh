#!/bin/sh
# Usage: tests/slurm/run.sh BUILD
# Starts a one-node Slurm, runs tests/slurm/cases.sh on it, and stops it. It all happens in new
# namespaces, where loopback is the only network, and whose processes end with this script.
set -eu
if [ "${2:-}" != inside ]; then
    [ "$(id -u)" = 0 ] || exec sudo sh "$0" "$1"
    exec unshare --net --uts --pid --fork --kill-child --mount-proc sh "$0" "$1" inside
fi
export TEST_ROOT="$PWD" PATH="$(cd "$1" && pwd):$PATH:/usr/sbin" CUDA_VISIBLE_DEVICES= OMP_NUM_THREADS=1
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
chmod 755 "$folder"
mkdir "$folder/state" "$folder/spool" "$folder/work"
hostname localhost
ip link set lo up
# Slurm looks names up with AI_ADDRCONFIG, which finds none unless there is an address besides 127.0.0.1.
ip address add 127.0.0.2/8 dev lo

# Usage: await WHAT COMMAND...
await() {
    what=$1
    shift
    for _ in $(seq 300); do
        ! "$@" >/dev/null 2>&1 || return 0
        sleep 0.2
    done
    echo "Gave up waiting for $what" >&2
    tail -n 20 "$folder"/*.log >&2
    exit 1
}
is_idle() { [ "$(sinfo -h -o %T)" = idle ]; }

(umask 077 && head -c 128 /dev/urandom >"$folder/munge.key")
munged --foreground --key-file="$folder/munge.key" --socket="$folder/munge.socket" \
    --pid-file="$folder/munge.pid" --seed-file="$folder/munge.seed" 2>"$folder/munge.log" &
await munge munge -n --socket="$folder/munge.socket"
export SLURM_CONF="$folder/slurm.conf"
sed "s|@FOLDER@|$folder|" tests/slurm/slurm.conf >"$SLURM_CONF"
slurmctld -D 2>/dev/null &
slurmd -D 2>/dev/null &
await "the node" is_idle

cd "$folder/work"
. "$TEST_ROOT/tests/slurm/cases.sh"
