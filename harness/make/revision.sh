#!/bin/sh
# Usage: revision.sh SOURCE OBJECT
# Prints a hash of SOURCE and of the project's code that it reaches: the headers it includes, the
# sources beside those, and so on. Writes OBJECT.reach, which has make rebuild OBJECT when one changes.
set -eu
reached=
pending=$1
while [ -n "$pending" ]; do
    reached="$reached $pending"
    # shellcheck disable=SC2086
    named=$(sed -n -e 's|^#include "\(.*\)".*|\1|p' -e 's|^#include <gputune/\(.*\)>.*|harness/inputs/\1|p' $pending)
    pending=
    for header in $named; do
        for file in "$header" "${header%.*}.c" "${header%.*}.cu"; do
            case "$reached $pending " in *" $file "*) continue ;; esac
            [ ! -f "$file" ] || pending="$pending $file"
        done
    done
done
printf '%s:%s\n%s:\n' "$2" "$reached" "$reached" >"$2.reach"
# shellcheck disable=SC2086
cat $reached | sha256sum | cut -c1-16
