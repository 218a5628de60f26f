# Completion for vmaf. Flags, models and extractors come from the program itself.
# shellcheck shell=bash

# The names of the objects in a listing, without those of their options and outputs.
_vmaf_names() {
    "$1" "$2" 2>/dev/null | awk -F'"' '$2 == "name" && (!indent || $1 == indent) { indent = $1; print $4 }'
}

# The values that the help gives for a flag, as in "--align check|auto|off".
_vmaf_choices() {
    "$1" --help | awk -v flag="$2" '{
        for (i = 1; i <= 2; i++)
            if ($i == flag || $i == flag ",") {
                values = $(i + ($i == flag ? 1 : 2))
                if (values ~ /\|/ && values !~ /[A-Z]/) print values
            }
    }' | tr '|' '\n' | grep -v -F ..
}

_vmaf() {
    local program=$1 word=$2 previous=$3 words
    case $previous in
    -m | --model) words=$(_vmaf_names "$program" --list-models) ;;
    --feature) words=$(_vmaf_names "$program" --list-features) ;;
    -*) words=$(_vmaf_choices "$program" "$previous") ;;
    esac
    if [[ $word == -* ]]; then
        words=$("$program" --help | grep '^  -' | grep -o -e '--[a-z][a-z_-]*')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

# Where nothing matches, file names are offered.
complete -o default -F _vmaf vmaf
