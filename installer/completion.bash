# shellcheck shell=bash
# Bash completion for kernel-lab. Commands and options come from its --help, so they cannot go out of date.

_kernel_lab() {
  local program=$1 word=$2 previous=$3 command=${COMP_WORDS[1]} choices=
  if [[ $word == -* ]]; then
    ((COMP_CWORD > 1)) || command=
    choices=$("$program" ${command:+"$command"} --help 2>/dev/null | grep -E '^ +-' | grep -oE -- '(^ +|,)--[a-z-]+' | tr -d ' ,')
  elif ((COMP_CWORD == 1)); then
    choices=$("$program" --help 2>/dev/null | awk '/[Cc]ommands:/ { on = 1; next } !NF { on = 0 } on && /^  [a-z]/ { print $1 }')
  elif [[ $previous == --*device ]]; then
    choices=$("$program" devices --json 2>/dev/null | grep -oE '"id": *"[^"]*"' | cut -d '"' -f 4)
  elif [[ $previous != -* && $command == @(run|tune|build|check|profile|trace) ]]; then
    choices=$("$program" library --json 2>/dev/null | grep -oE '"name": *"[^"]*"' | cut -d '"' -f 4)
  fi

  # Not compgen -W, which would expand what a driver or a file put in a name.
  local choice
  COMPREPLY=()
  while read -r choice; do
    [[ -n $choice && $choice == "$word"* ]] && COMPREPLY+=("$choice")
  done <<<"$choices"
  [[ $word == -* || $previous == --*device ]] || mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$word")
}

complete -o filenames -F _kernel_lab kernel-lab
