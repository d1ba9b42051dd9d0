#!/bin/sh
# Usage: results/tables.sh GPUTUNE FOLDER
# Writes the shipped tuning tables from the shipped databases. Each starts from its card's whole sweep,
# and takes the entries of the later ones in turn.
set -eu
results=$(dirname "$0")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
for card in h100 h200; do
    xz -dc "$results/$card.db.xz" >"$scratch/$card.db"
    "$1" table --db "$scratch/$card.db" --format json >"$2/$card.json"
done
for packed in "$results"/*/*.db.xz; do
    later=$(mktemp -p "$scratch")
    xz -dc "$packed" >"$later"
    python3 "$results/entries.py" "$1" "$later" "$2/h100.json" "$2/h200.json"
done
