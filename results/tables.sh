#!/bin/sh
# Usage: results/tables.sh GPUTUNE FOLDER
# Writes the shipped tuning tables from the shipped databases. The H100's starts from its main sweep,
# and takes the entries of the unstructured systems.
set -eu
results=$(dirname "$0")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
for card in h100 h200; do
    xz -dc "$results/$card.db.xz" >"$scratch/$card.db"
    "$1" table --db "$scratch/$card.db" --format json >"$scratch/$card.json"
done
xz -dc "$results/systems/h100.db.xz" >"$scratch/systems.db"
for sweep in h100 systems; do
    python3 "$results/entries.py" "$1" "$scratch/$sweep.db" "$scratch/h100.json"
done
cp "$scratch/h100.json" "$2/h100.json"
# The H200's sweep lacks today's fastest kernels, so its table has the H100's entries: the lines that
# are indented twice, and all after them.
{ sed '/^    /,$d' "$scratch/h200.json" && sed -n '/^    /,$p' "$scratch/h100.json"; } >"$2/h200.json"
