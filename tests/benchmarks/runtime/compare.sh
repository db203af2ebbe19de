#!/bin/bash
# Prints each driver's launch overheads, and its median time from source to first result.
# usage: compare.sh BUILD_FOLDER DRIVER...    a driver is a library or an .icd file
set -euo pipefail
here=$(dirname "$0")
# shellcheck source=tests/cpu-backend/suites/suite.sh
source "$here/../../cpu-backend/suites/suite.sh"

benchmark=${1:?usage: compare.sh BUILD_FOLDER DRIVER...}/tests/kl-runtime-benchmark
shift

# The median of each name's values, in the order in which the names first appear.
medians() {
  local lines name
  lines=$(cat)
  cut -f 1 <<<"$lines" | awk '!seen[$0]++' | while read -r name; do
    awk -F '\t' -v name="$name" '$1 == name { print $2 }' <<<"$lines" | sort -g |
      awk -v name="$name" '{ value[NR] = $1 } END { printf "  %-48s %s\n", name, value[int((NR + 1) / 2)] }'
  done
}

for driver; do
  echo "$driver"
  (
    use_only_driver "$driver"
    "$benchmark" launches
    for kernel in "$here"/kernels/*.cl; do
      rm -rf "$XDG_CACHE_HOME"
      "$benchmark" first-result "$kernel" | sed 's/^/empty cache: /'
      "$benchmark" first-result "$kernel" | sed 's/^/cached: /'
    done
  ) | medians
done
