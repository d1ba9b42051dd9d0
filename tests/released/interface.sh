#!/bin/sh
# Usage: interface.sh BUILD
# Prints what a program's source can depend on, a line for each thing. Before a release, replace
# interface.txt with this; lines may only be added to it.
set -eu
gputune=$1/gputune scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

(cd "$1/include" && ls gputune/*.h) | sed 's/.*/#include <&>/' >"$scratch/all.c"
cc -I"$1/include" -g -fno-eliminate-unused-debug-types -aux-info "$scratch/declared" -c "$scratch/all.c" -o "$scratch/all.o"
nm -D --defined-only "$1/lib/libgputune.so" | awk '{ print " " $3 " ("; print "*" $3 " (" }' >"$scratch/exported"
sed -n 's|^/\* .*/gputune/.* \*/ extern |function |p' "$scratch/declared" | grep -Ff "$scratch/exported"

# A member's place counts, since initialisers may go by position. Limits may rise.
readelf --debug-dump=info "$scratch/all.o" | awk '
    /DW_TAG_/ { tag = $NF }
    /DW_AT_name/ { name = $NF; if (tag ~ /structure_type/) owner = name }
    /DW_TAG_structure_type/ { owner = ""; place = 0 }
    /DW_AT_data_member_location/ && owner ~ /^gt_/ && name != "reserved" { print "member", owner "." name, place++ }
    /DW_AT_const_value/ && name ~ /^GT_/ { print "constant", name (name ~ /_MAX_|_SIZE$/ ? "" : " " $NF) }'

for command in $("$gputune" --help | sed -n 's/^  \([a-z][a-z]*\)  .*/\1/p'); do
    "$gputune" "$command" --help | sed -n "s/^  *\(-[a-z], \)\{0,1\}\(--[a-z_-]*\).*/flag $command \1\2/p"
done

for op in $("$gputune" list | sed -n 's/^\([a-z]*\): .*/\1/p'); do
    "$gputune" list "$op" | awk -v op="$op" '
        /^[a-z]+:$/ { part = substr($1, 1, length($1) - 1); place = 0 }
        part && /^  [a-z]/ { print part, op, $1 (part == "operands" ? " " place++ : "") }'
done
