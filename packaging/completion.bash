# shellcheck shell=bash
# Completion for mstool. Subcommands, options and their values are parsed from --help.

_mstool_list_subcommands() {
    "$1" --help 2>/dev/null | sed -n 's/^       mstool \([a-z]*\) .*/\1/p'
}

# _mstool_list_candidates PROGRAM SUBCOMMAND PREVIOUS_WORD WORD
# Prints nothing where a file name is expected.
_mstool_list_candidates() {
    local help values
    help=$("$1" ${2:+"$2"} --help 2>/dev/null | sed -z 's/|\n */|/g')
    # An option with a fixed set of values has the line "--option NAME  a|b|c", which may wrap.
    values=$(awk -v option="$3" '$1 == option && $3 ~ /\|/ {print $3}' <<<"$help" | tr '|' ' ')
    echo "$values"
    case $3 in
    --memory) echo 512M {1,2,4,8,16,32,64}G ;;
    --output-format) echo "${values// /.gz }${values:+.gz}" ;;
    generate) sed -n '/^Families:/,/^$/s/^  \([a-z]*\) .*/\1/p' <<<"$help" ;;
    datasets) echo list get ;;
    esac
    if [[ $4 == -* ]]; then
        echo --help --version
        sed -n 's/^  \(-., \)\?\(--[a-z-]*\).*/\2/p' <<<"$help"
    fi
}

_mstool() {
    local program=${1/#\~/$HOME} word=$2 previous_word=$3 subcommands subcommand='' argument candidates
    program=${program%-mpi} # mstool-mpi has the same options, but would start MPI to list them
    subcommands=$(_mstool_list_subcommands "$program")
    for argument in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        if [[ -z $subcommand && $'\n'$subcommands$'\n' == *$'\n'"$argument"$'\n'* ]]; then
            subcommand=$argument
        fi
    done
    candidates=$(_mstool_list_candidates "$program" "$subcommand" "$previous_word" "$word")
    mapfile -t COMPREPLY < <(
        compgen -W "$candidates" -- "$word"
        # The first argument may be a subcommand or a file.
        if ((COMP_CWORD == 1)); then
            compgen -W "$subcommands" -- "$word"
            compgen -f -- "$word"
        fi
    )
}

complete -o default -o filenames -F _mstool mstool mstool-mpi
