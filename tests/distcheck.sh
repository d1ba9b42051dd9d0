#!/bin/sh
# Usage: tests/distcheck.sh TARBALL [DEPS]
# Builds and installs from the tarball, deletes the sources, and runs the quick sweep in an empty folder.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/source" "$scratch/empty"
tar -xzf "$1" -C "$scratch/source" --strip-components=1
make -C "$scratch/source" install PREFIX="$scratch/prefix" DESTDIR= PREBUILT= DEPS="${2:-}"
rm -rf "$scratch/source"
cd "$scratch/empty"
PATH=$scratch/prefix/bin:$PATH
gputune --version
gputune sweep "$scratch/prefix/share/gputune/configs/quick.ini" >sweep.txt
gputune table
gputune report -o report.html
