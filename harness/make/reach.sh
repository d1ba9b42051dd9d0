#!/bin/sh
# Usage: reach.sh SOURCE...
# Prints the sources, and the project's code that they reach: the files that they include or embed,
# the sources beside those, and so on.
set -eu
reached=
pending=$*
while [ -n "$pending" ]; do
    reached="$reached $pending"
    named=
    for file in $pending; do
        # A quoted name may be relative to the root or to the file.
        named="$named $(sed -n -E -e 's|^\s*#\s*include\s*<gputune/([^>]*)>.*|harness/library/inputs/\1|p' \
            -e "s@^\s*(#\s*include|EMBED\(\w+,)\s*\"([^\"]*)\".*@\2 $(dirname "$file")/\2@p" "$file")"
    done
    pending=
    for header in $named; do
        for file in "$header" "${header%.*}.c" "${header%.*}.cu"; do
            [ -f "$file" ] || continue
            case $file in *./*) file=$(realpath -s --relative-to=. "$file") ;; esac
            case "$reached $pending " in *" $file "*) ;; *) pending="$pending $file" ;; esac
        done
    done
done
echo "$reached"
