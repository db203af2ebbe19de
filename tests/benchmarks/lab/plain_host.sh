#!/bin/bash
# Usage: plain_host.sh DEVICE_ID PLATFORM_NAME    for example: plain_host.sh nvidia NVIDIA
# Compares the lab's kernel times with those of a minimal OpenCL program.
set -euo pipefail
build=${KL_BUILD:-$(dirname "$0")/../../../build/release}
device=${1:?usage: plain_host.sh DEVICE_ID PLATFORM_NAME} platform=${2:?}

printf '| Cell | The lab, µs | The program, µs | Difference |\n|---|--:|--:|--:|\n'
while read -r experiment variant n; do
  lab=$("$build/bin/kernel-lab" run "$experiment" --variant "$variant" --set "n=$n" --flags= --device "$device" \
    --timeout 120 --json | grep -oP '"median_ns": ?\K[0-9.e+]+')
  plain=$("$build/tests/kl-plain-host" "$platform" "$build/share/kernel-lab/kernels" "$experiment" "$n")
  awk -v cell="$experiment, n=$n" -v lab="$lab" -v plain="$plain" \
    'BEGIN { printf "| %s | %.1f | %.1f | %+.1f%% |\n", cell, lab / 1000, plain / 1000, (lab / plain - 1) * 100 }'
done <<'END'
nbody plain 4096
nbody plain 16384
matmul naive 320
matmul naive 1024
saxpy saxpy 4194304
saxpy saxpy 67108864
END
