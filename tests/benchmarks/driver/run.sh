#!/usr/bin/env bash
# Times the built-in driver beside Intel's CPU runtime, PoCL 7.1, the installed PoCL and OpenMP loops, in
# one run of the lab, and prints the tables of docs/performance.md.
#
# Usage: run.sh [RESULTS.json]
# KL_ISA=avx2 holds every driver to AVX2, and leaves out the installed PoCL and OpenMP.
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

devices=(--device builtin --device intel --device pocl7)
if [[ ${KL_ISA-} == avx2 ]]; then
  export KERNEL_LAB_CPU_OPTIONS=-kl-isa=avx2 CL_CONFIG_CPU_TARGET_ARCH=core-avx2
  export POCL_KERNELLIB_NAME=avx2 POCL_LLVM_CPU_NAME=haswell
else
  devices+=(--device pocl)
fi

# kernels FOLDER SECONDS RESULTS
kernels() {
  measure "$here/../$1"/*/experiment.toml --budget "$2" -o "$3" "${devices[@]}" \
    --driver "$peers"/intel/etc/OpenCL/vendors/*.icd --driver "$peers"/pocl7/etc/OpenCL/vendors/*.icd
  jq -r -f "$here/table.jq" "$3"
  echo
}

kernels kernels 0.3 "$results"
[[ -z ${KL_ISA-} ]] || exit 0
# Long enough for the built-in driver to have tried its other tactics.
kernels irregular 0.6 "${results%.json}-irregular.json"

measure nbody-native matmul-native "$here/stencil/experiment.toml" --budget 1 -o "$native" --device builtin --device g++
printf '| Loop | builtin | g++ with OpenMP | Ratio |\n|---|--:|--:|--:|\n'
jq -r 'def best(f): map(select(.status == "ok" and f).median_ns) | min;
  def short: . * 100 | round / 100;
  .cells | group_by(.experiment)[] | best(.device == "builtin") as $ours | best(.variant == "openmp") as $theirs
  | "| \(.[0].experiment) | \($ours / 1e6 | short) | \($theirs / 1e6 | short) | \($theirs / $ours | short) |"' "$native"
