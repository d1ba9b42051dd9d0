#!/bin/sh
# Usage: results/tables.sh GPUTUNE FOLDER
# Writes the shipped tuning tables from the shipped databases. Each card's starts from its own sweep,
# and takes the entries of the unstructured systems, which were swept on the H100.
set -eu
results=$(dirname "$0")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
xz -dc "$results/systems/h100.db.xz" >"$scratch/systems.db"
for card in h100 h200; do
    xz -dc "$results/$card.db.xz" >"$scratch/$card.db"
    "$1" table --db "$scratch/$card.db" --format json >"$scratch/$card.json"
    for sweep in "$card" systems; do
        python3 "$results/entries.py" "$1" "$scratch/$sweep.db" "$scratch/$card.json"
    done
    cp "$scratch/$card.json" "$2/$card.json"
done
