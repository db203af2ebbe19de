#!/bin/bash
# Usage: sweep.sh [CELLS]
# Compares a sweep of CELLS (default 10,000) with one of a tenth as many. Ratios up to 10 are in proportion.
set -euo pipefail
lab=$(realpath "${KL_BUILD:-$(dirname "$0")/../../../build/release}/bin/kernel-lab")
cells=${1:-10000}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export XDG_CACHE_HOME=$work/cache XDG_CONFIG_HOME=$work/config LC_ALL=C

echo 'kernel void fill(global float* y, float unused) { y[get_global_id(0)] = 1; }' >fill.cl
cat >sweep.toml <<'END'
format = 1
source = "fill.cl"
tuning.step = 1
buffers.y = { type = "float", count = 64, expected.value = 1 }
variants = [{ kernel = "fill", global = 64, args = { unused = "step" } }]
END

for count in 1 $((cells / 10)) "$cells"; do
  /usr/bin/time --format="$count %e %M" --append --output=figures \
    "$lab" run sweep.toml --device builtin --budget 0 --set "step=1..$count" -o results.json >/dev/null
done
awk 'NR > 1 { printf "%6d cells: %.1f s, %.0f MiB\n", $1, $2, $3 / 1024; seconds[NR] = $2; memory[NR] = $3 }
     END { printf "Ratios: time %.1f, peak memory %.1f\n", seconds[3] / seconds[2], memory[3] / memory[2] }' figures
