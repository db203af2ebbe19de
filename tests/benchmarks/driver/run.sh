#!/usr/bin/env bash
# Times the built-in driver beside Intel's CPU runtime, PoCL 7.1, the installed PoCL and OpenMP loops, in
# one run of the lab, and prints the tables of docs/performance.md.
#
# Usage: run.sh [RESULTS.json]
# KL_PEERS names the folder for the two conda-forge drivers; micromamba installs those that are not there.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
root=$here/../../..
lab=${KL_LAB:-$root/lab}
peers=${KL_PEERS:-$root/build/peers}
results=${1:-$root/build/driver-benchmark.json}
native=${results%.json}-native.json

[ -d "$peers/intel" ] || micromamba create -y -p "$peers/intel" -c conda-forge intel-opencl-rt
[ -d "$peers/pocl7" ] || micromamba create -y -p "$peers/pocl7" -c conda-forge 'pocl-cpu=7.1'

# A peer's failed cell gives status 1, and shows in the table.
measure() { "$lab" run "$@" >/dev/null || [ $? = 1 ]; }

measure "$here"/../kernels/*/experiment.toml --budget 0.3 -o "$results" \
  --driver "$peers"/intel/etc/OpenCL/vendors/*.icd --driver "$peers"/pocl7/etc/OpenCL/vendors/*.icd \
  --device builtin --device intel --device pocl7 --device pocl
jq -r -f "$here/table.jq" "$results"

measure nbody-native matmul-native "$here/stencil/experiment.toml" --budget 1 -o "$native" --device builtin --device g++
printf '\n| Loop | builtin | g++ with OpenMP | Ratio |\n|---|--:|--:|--:|\n'
jq -r 'def best(f): map(select(.status == "ok" and f).median_ns) | min;
  def short: . * 100 | round / 100;
  .cells | group_by(.experiment)[] | best(.device == "builtin") as $ours | best(.variant == "openmp") as $theirs
  | "| \(.[0].experiment) | \($ours / 1e6 | short) | \($theirs / 1e6 | short) | \($theirs / $ours | short) |"' "$native"
