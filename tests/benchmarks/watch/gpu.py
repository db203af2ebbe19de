#!/usr/bin/python3
"""Sets `kernel-lab profile` against a real NVIDIA GPU, on the kernels of kernels.cl.

counts: compares six counts with Nsight Compute's for the same source as CUDA. Needs nvcc and ncu.
advice: times each slow kernel and its cure, and sees whether the first advice names a line that the cure changes.
"""

import argparse
import csv
import json
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
SOURCE = (HERE / "kernels.cl").read_text()
METRICS = {
    "global_load_requests": "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum",
    "global_store_requests": "l1tex__t_requests_pipe_lsu_mem_global_op_st.sum",
    "global_load_sectors": "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum",
    "global_store_sectors": "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum",
    "local_load_wavefronts": "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum",
    "local_store_wavefronts": "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum",
}
TOLERANCE = 0.02
# Small enough to watch whole, and large enough to time.
COUNTED_SIZE = 512
TIMED_SIZE = 4096
# A pair whose cure gains less than this on the GPU at hand is no test of the advice.
LEAST_CURE = 1.1


@dataclass
class Kernel:
    name: str
    extents: list[str]
    local: list[int]
    slow_lines: list[int]


def read_kernels() -> list[Kernel]:
    kernels = []
    for found in re.finditer(r"^// global (.+); local (.+)\nkernel void (\w+)(?s:.*?)^}", SOURCE, re.MULTILINE):
        first = SOURCE.count("\n", 0, found.start()) + 1
        slow = [first + i for i, line in enumerate(found[0].splitlines()) if line.endswith("// slow")]
        kernels.append(Kernel(found[3], found[1].split(", "), [int(size) for size in found[2].split(", ")], slow))
    return kernels


def write_experiment(path: Path, kernels: list[Kernel], size: int) -> Path:
    text = f"""format = 1
source = "kernels.cl"
problem.n = {size}
measure = {{ budget = 0.05, check = 0 }}
buffers.a = {{ type = "float", count = "n * n", random = [1, 2] }}
buffers.out = {{ type = "float", count = "n * n", scratch = true }}
"""
    for kernel in kernels:
        extents = [f"round_up({extent}, {local})" for extent, local in zip(kernel.extents, kernel.local)]
        text += f'[[variants]]\nkernel = "{kernel.name}"\nglobal = {json.dumps(extents)}\nlocal = {kernel.local}\n'
    (path.parent / "kernels.cl").write_text(SOURCE)
    path.write_text(text)
    return path


def ask(*command: str | Path) -> Any:
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False).stdout)


def count_with_nsight(folder: Path, kernels: list[Kernel]) -> dict[str, dict[str, float]]:
    launches = ""
    for kernel in kernels:
        groups = ", ".join(f"({extent} + {local - 1}) / {local}" for extent, local in zip(kernel.extents, kernel.local))
        launches += f"  {kernel.name}<<<dim3({groups}), dim3({str(kernel.local)[1:-1]})>>>(a, out, n);\n"
    (folder / "kernels.cuh").write_text(re.sub(r"\bglobal ", "", SOURCE))
    (folder / "main.cu").write_text(f"""#include "{HERE / 'as_cuda.cuh'}"
#include "kernels.cuh"
int main() {{
  const int n = {COUNTED_SIZE};
  float *a, *out;
  cudaMalloc(&a, 4 * n * n);
  cudaMalloc(&out, 4 * n * n);
  cudaMemset(a, 0x3f, 4 * n * n);
{launches}  return cudaDeviceSynchronize();
}}
""")
    subprocess.run(["nvcc", "-O3", "-arch=native", "main.cu", "-o", "main"], cwd=folder, check=True)
    # The counts do not depend on clocks or caches, so those are left alone.
    report = subprocess.run(["ncu", "--csv", "--clock-control", "none", "--cache-control", "none", "--metrics",
                             ",".join(METRICS.values()), "./main"],
                            cwd=folder, stdout=subprocess.PIPE, text=True, check=False)
    if report.returncode != 0:
        sys.exit(report.stdout)
    counts: dict[str, dict[str, float]] = {}
    for row in csv.DictReader(line for line in report.stdout.splitlines() if line.startswith('"')):
        counts.setdefault(row["Kernel Name"], {})[row["Metric Name"]] = float(row["Metric Value"].replace(",", ""))
    return counts


def compare_counts(lab: str, device: str, folder: Path) -> bool:
    kernels = read_kernels()
    experiment = write_experiment(folder / "counts.toml", kernels, COUNTED_SIZE)
    theirs = count_with_nsight(folder, kernels)
    agreeing = 0
    for profile in ask(lab, "profile", experiment, "--device", device, "--budget", "20", "--json")["profiles"]:
        measured = theirs[profile["variant"]]
        pairs = {name: (profile["totals"][name], measured[metric]) for name, metric in METRICS.items()}
        off = [f"{name} {ours} against {real:.0f}" for name, (ours, real) in pairs.items()
               if abs(ours - real) > TOLERANCE * real]
        agreeing += not off
        print(f"{profile['variant']:18} {'; '.join(off) or 'agrees'}")
    print(f"All six counts are within {TOLERANCE:.0%} for {agreeing} of {len(kernels)} kernels.")
    return agreeing >= 0.9 * len(kernels)


def judge_advice(lab: str, device: str, folder: Path) -> bool:
    kernels = [kernel for kernel in read_kernels() if kernel.name.endswith(("_slow", "_cured"))]
    experiment = write_experiment(folder / "pairs.toml", kernels, TIMED_SIZE)
    cells = ask(lab, "run", experiment, "--device", device, "--json")["cells"]
    times = {cell["variant"]: cell["median_ns"] for cell in cells}
    profiles = ask(lab, "profile", experiment, "--device", device, "--budget", "0.3", "--json")["profiles"]
    advice = {profile["variant"]: profile["advice"] for profile in profiles}
    model = {profile["variant"]: profile["modelled_ns"] for profile in profiles}
    named = cured = 0
    for kernel in (kernel for kernel in kernels if kernel.slow_lines):
        cure = kernel.name.replace("_slow", "_cured")
        gain = times[kernel.name] / times[cure]
        first = advice[kernel.name][0] if advice[kernel.name] else {"line": 0, "kind": "none"}
        is_named = first["line"] in kernel.slow_lines
        cured += gain >= LEAST_CURE
        named += gain >= LEAST_CURE and is_named
        print(f"{kernel.name:16} {times[kernel.name] / 1000:8.1f} us, cured {gain:6.2f}x"
              f" (model {model[kernel.name] / model[cure]:6.2f}x)  {first['kind']:20}"
              f" {'named' if is_named else 'MISSED'}  advice on the cure: {[a['kind'] for a in advice[cure]]}")
    print(f"The first advice names the cured line in {named} of the {cured} pairs"
          f" whose cure gains {LEAST_CURE}x or more.")
    return named >= 0.9 * cured


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["counts", "advice"])
    parser.add_argument("--lab", default=str(HERE.parents[2] / "build/release/bin/kernel-lab"))
    parser.add_argument("--device", default="nvidia")
    arguments = parser.parse_args()
    benchmark = compare_counts if arguments.what == "counts" else judge_advice
    with tempfile.TemporaryDirectory() as folder:
        passed = benchmark(arguments.lab, arguments.device, Path(folder))
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
