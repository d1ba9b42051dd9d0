#!/bin/sh
# Usage: revision.sh SOURCE OBJECT
# Prints a hash of SOURCE and of the project's code that it reaches: the files it includes or embeds,
# the sources beside those, and so on. Writes OBJECT.reach, which has make rebuild OBJECT when one
# changes.
set -eu
reached=
pending=$1
while [ -n "$pending" ]; do
    reached="$reached $pending"
    named=
    for file in $pending; do
        # A quoted name may be relative to the root or to the file.
        named="$named $(sed -n -E -e 's|^\s*#\s*include\s*<gputune/([^>]*)>.*|harness/inputs/\1|p' \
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
printf '%s:%s\n%s:\n' "$2" "$reached" "$reached" >"$2.reach"
# shellcheck disable=SC2086
cat $reached | sha256sum | cut -c1-16
