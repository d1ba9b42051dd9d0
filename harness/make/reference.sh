#!/bin/sh
# Usage: reference.sh BUILD REPORT.html
# Joins the shipped databases in BUILD/reference.db, and writes their report.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
for packed in results/*.db.xz; do
    xz -dc "$packed" >"$scratch/$(basename "$packed" .xz)"
done
rm -f "$1/reference.db"
"$1/gputune" merge -o "$1/reference.db" "$scratch"/*.db
"$1/gputune" report --db "$1/reference.db" -o "$2"
