# Bash completion for gputune. It reads the program's own help and lists, so it knows plugins too.

_gputune_words() {
    local program=$1 command=$2 previous=$3 op=$4
    shift 4
    case $previous in
    --format) [[ $command == compare ]] && echo text markdown json || echo text csv json header ;;
    --power) echo all long ;;
    --variant | --variants) echo winner && "$program" list "$op" "$@" | sed -n '/^variants:/,$s/^  \([^ ][^ ]*\).*/\1/p' ;;
    *)
        if [[ $cur == -* ]]; then
            "$program" "$command" --help | sed -n 's/^  \(-., \)\{0,1\}\(--[a-z-]*\).*/\2/p'
        elif [[ $previous == -* && $previous != --explain ]] &&
            "$program" "$command" --help | grep -qE -- "^  (-., )?($previous [A-Z]|$previous, )"; then
            : # a file, or a value that cannot be listed
        elif [[ -n $op && $command != list ]]; then
            "$program" list "$op" "$@" | sed -n '/^axes:/,/^$/s/^  \([^ ][^ ]*\).*/\1=/p'
        elif [[ -z $op ]] && "$program" "$command" --help | grep -qw OP; then
            "$program" list "$@" | sed -n 's/^\([^ :]*\): .*/\1/p'
        fi
        ;;
    esac
}

_gputune() {
    local cur=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} words op='' plugins=() i
    for ((i = 2; i < COMP_CWORD; i++)); do
        [[ ${COMP_WORDS[i - 1]} != --plugin ]] || plugins+=(--plugin "${COMP_WORDS[i]}")
    done
    if ((COMP_CWORD == 1)); then
        words="--help --version $("$1" --help | sed -n '/^commands:/,/^$/s/^  \([a-z]*\).*/\1/p')"
    elif [[ $previous != = && $cur != = ]]; then
        words=" $("$1" list "${plugins[@]}" 2>/dev/null | sed -n 's/^\([^ :]*\): .*/\1/p' | tr '\n' ' ')"
        for ((i = 2; i < COMP_CWORD; i++)); do
            [[ -n $op || $words != *" ${COMP_WORDS[i]} "* ]] || op=${COMP_WORDS[i]}
        done
        words=$(_gputune_words "$1" "${COMP_WORDS[1]}" "$previous" "$op" "${plugins[@]}" 2>/dev/null)
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$cur")
    [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace 2>/dev/null || true
}

complete -o default -F _gputune gputune
