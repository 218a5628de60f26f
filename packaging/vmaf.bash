# Completion for vmaf. Flags, models and extractors come from the program itself.
# shellcheck shell=bash

# The names of the objects in a listing, without those of their options and outputs.
_vmaf_names() {
    "$1" "$2" 2>/dev/null | awk -F'"' '$2 == "name" && (!indent || $1 == indent) { indent = $1; print $4 }'
}

# The help has a line for each flag, as in "  -p, --pixel_format 420|422". These are their starts.
_vmaf_flags() {
    "$1" --help | awk -F'  +' '/^  -/ { print $2 }'
}

# A flag's choices, without placeholders such as N, FILE.csv or 1..17.
_vmaf_choices() {
    _vmaf_flags "$1" | awk -v flag="$2" '($1 == flag "," || $(NF - 1) == flag) && $NF !~ /^-/ { print $NF }' |
        tr '|' '\n' | grep -v -e '[[:upper:]]' -e '\.\.'
}

_vmaf() {
    local program=$1 word=$2 previous=$3 words
    case $previous in
    -m | --model) words=$(_vmaf_names "$program" --list-models) ;;
    --feature) words=$(_vmaf_names "$program" --list-features) ;;
    -*) words=$(_vmaf_choices "$program" "$previous") ;;
    esac
    if [[ $word == -* ]]; then
        words=$(_vmaf_flags "$program" | grep -o -e '--[a-z][a-z_-]*')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

# Where nothing matches, file names are offered.
complete -o default -F _vmaf vmaf
