# Turns docs/tutorial.md into a shell script that does what its reader does.
# A block of `sh` is run. A listing is saved, or added, to the file that its first line names.
/^```/ && language {
    if (saving) print "END_OF_LISTING"
    language = saving = ""
    next
}
/^```./ { language = substr($0, 4); next }
language == "sh" || saving { print; next }
language ~ /^(c|cuda|ini)$/ {
    print "cat " ($2 == "add" ? ">>" : ">") $NF " <<'END_OF_LISTING'"
    saving = 1
}
