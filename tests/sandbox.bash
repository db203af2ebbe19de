# shellcheck shell=bash
# Sourced by tests written in shell: enters an empty folder that is also the home, and goes when the test ends.

set -euo pipefail
sandbox=$(mktemp -d)
trap 'rm -rf "$sandbox"' EXIT
cd "$sandbox"
export HOME=$sandbox
unset XDG_CONFIG_HOME XDG_DATA_HOME XDG_CACHE_HOME DISPLAY WAYLAND_DISPLAY

fail() {
  echo "FAILED at line ${BASH_LINENO[-2]}: $*" >&2
  exit 1
}

# has FILE TEXT
has() {
  grep -qF -- "$2" "$1" || fail "$1 lacks '$2':"$'\n'"$(head -c 3000 "$1")"
}

# exits STATUS COMMAND...   The command's output is left in the file `said`.
exits() {
  local status=0
  "${@:2}" >said 2>&1 || status=$?
  ((status == $1)) || fail "'${*:2}' exited with $status, not $1:"$'\n'"$(cat said)"
}
