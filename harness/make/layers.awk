# Usage: awk -f layers.awk SOURCE...
# Refuses an include that goes against the layers of docs/architecture.md.
BEGIN {
    below = "util library include"
    may["commands"] = "outputs drivers race worker store results definitions " below
    may["binding"] = may["commands"]
    may["outputs"] = "store results " below
    may["drivers"] = "race worker store results definitions " below
    may["race"] = "worker results " below
    may["worker"] = "results measure " below
    may["store"] = "results " below
    may["results"] = below
    may["definitions"] = below
    may["util"] = "library include"
    may["library"] = "include"
    may["variants"] = "kernels include"
    may["measure"] = "kernels"
}

function layer_of(path, parts) {
    split(path, parts, "/")
    if (path ~ /\.\.\//) return "a relative path"
    if (parts[1] == "gputune") return "include"
    if (parts[1] == "reports") return "outputs"
    return parts[1] == "harness" || parts[2] == "measure" ? parts[2] : parts[1]
}

/^[ \t]*#[ \t]*include *("[^"]*\/|<(gputune|harness|variants|kernels|reports)\/)/ {
    split($0, words, /["<>]/)
    from = layer_of(FILENAME)
    to = layer_of(words[2])
    # Below the drivers, only the library itself looks things up in tuning tables.
    is_dispatch = words[2] ~ /library\/dispatch/ && from !~ /commands|binding|outputs|drivers|library/
    # These definitions are part of the library, which may not exit as the program's helpers do.
    is_exiting = FILENAME ~ /definitions\// && FILENAME !~ /definitions\/(cases|config)\// && words[2] ~ /util\/|\/(cases|config)\//
    if (!is_dispatch && !is_exiting && (from == to || index(" " may[from] " ", " " to " "))) next
    printf "%s:%d: %s may not include %s\n", FILENAME, FNR, from, words[2]
    failed = 1
}

END { exit failed }
