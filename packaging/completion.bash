# shellcheck shell=bash
# Completion for bash, and for zsh after bashcompinit. The words come from waitscope's own --help.

_waitscope_words() {
    local program=${COMP_WORDS[0]/#\~/$HOME} command=${COMP_WORDS[1]}
    local previous=${COMP_WORDS[COMP_CWORD - 1]}
    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
    if ((COMP_CWORD == 1)); then
        "$program" --help | sed -n 's/^  \([a-z][a-z]*\) .*/\1/p'
        echo --help --version
    elif [[ ${COMP_WORDS[COMP_CWORD]} == -* ]]; then
        "$program" "$command" --help | sed -n 's/^  \(-.,\)\{0,1\}\(--[a-z-]*\).*/\2/p'
    elif [[ $previous == --* ]]; then
        "$program" "$command" --help |
            awk -v option="$previous" '$1 == option && $2 ~ /\|/ { gsub(/\|/, " ", $2); print $2 }'
    fi
}

_waitscope() {
    local index word words
    COMPREPLY=()
    for ((index = 1; index < COMP_CWORD; index++)); do
        [[ ${COMP_WORDS[index]} != -- ]] || break
    done
    if ((index == COMP_CWORD)); then
        words=$(compgen -W "$(_waitscope_words 2>/dev/null)" -- "${COMP_WORDS[COMP_CWORD]}")
    elif ((index == COMP_CWORD - 1)); then
        words=$(compgen -c -- "${COMP_WORDS[COMP_CWORD]}")
    fi
    while read -r word; do
        [[ -z $word ]] || COMPREPLY+=("$word")
    done <<<"$words"
}

complete -o default -F _waitscope waitscope
