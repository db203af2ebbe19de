# shellcheck shell=bash
# Shared by the scripts that run other people's tests on one OpenCL driver.

# Makes the driver, a library or an .icd file, the only one that programs see.
use_only_driver() {
  local driver
  driver=$(realpath -e "$1") || exit 2
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  mkdir "$work/vendors"
  if [[ $driver == *.icd ]]; then cp "$driver" "$work/vendors"; else echo "$driver" >"$work/vendors/only.icd"; fi
  export OCL_ICD_VENDORS=$work/vendors XDG_CACHE_HOME=$work/cache
  unset OCL_ICD_FILENAMES
}

require_installed() {
  [[ -e $1 ]] && return
  echo "$1 is missing: install Debian's $2 package" >&2
  exit 2
}

# Calls the exported function $1 on each line of input, KL_JOBS at a time. It prints a verdict and a name.
# Shows all but the passes, then the totals, and fails if a verdict is neither "pass" nor "skip".
run_all() {
  xargs -r -d '\n' -n 1 -P "${KL_JOBS:-$(nproc)}" bash -c "$1 \"\$0\"" | tee "$work/verdicts" |
    { grep --line-buffered -v '^pass ' || true; }
  cut -d ' ' -f 1 "$work/verdicts" | sort | uniq -c
  [[ -s $work/verdicts ]] && ! grep -qvE '^(pass|skip) ' "$work/verdicts"
}
