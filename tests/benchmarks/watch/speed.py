#!/usr/bin/python3
"""Times check, profile and trace on a stencil, and check against Oclgrind on the same work-items.

It fails if a command takes 2 s for a million work-items, or check is not 20 times as fast as Oclgrind.
Processor time is of all the processes of a command, so it says more than the clock on a busy machine.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
LIBRARY = HERE.parents[2] / "kernels"
OCLGRIND = "/usr/lib/oclgrind/liboclgrind-rt-icd.so"

MOST_SECONDS = 2
LEAST_SPEED_UP = 20


def measure(*command: str | Path, environment: dict[str, str] | None = None) -> tuple[float, float, float, str]:
    """Seconds, processor seconds, the MiB of the largest process, and the output."""
    start = time.monotonic()
    with tempfile.TemporaryFile("w+") as output:
        variables = {**os.environ, "KERNEL_LAB_CPU_CACHE": "off", **(environment or {})}
        process = subprocess.Popen(command, stdout=output, env=variables)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
        output.seek(0)
        text = output.read()
    if status != 0:
        sys.exit(f"{command} failed:\n{text}")
    return time.monotonic() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, text


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lab", default=str(HERE.parents[2] / "build/release/bin/kernel-lab"))
    lab = parser.parse_args().lab
    stencil = HERE / "stencil.toml"
    passed = True
    for n in (1024, 2048, 4096):
        for words in (["check", "--budget", "100"], ["profile", "--budget", "100"], ["trace", "--item", "500,500"]):
            if n == 1024 or words[0] == "check":
                seconds, cpu, memory, _ = measure(lab, words[0], stencil, "--set", f"n={n}", *words[1:])
                passed &= n > 1024 or seconds < MOST_SECONDS
                print(f"{words[0]:8} {n * n:>10,} work-items, {n * n >> 17:3} MiB of buffers: {seconds:5.2f} s,"
                      f" {cpu:5.2f} processor s, {memory:5.0f} MiB")

    # A run launches a cell several times, so Oclgrind's time is that of its first launch alone.
    checking = {"OCLGRIND_DATA_RACES": "1", "OCLGRIND_UNINITIALIZED": "1"}
    product = LIBRARY / "matmul/experiment.toml"
    for target, choice in ((stencil, ["--set", "n=1024"]), (product, ["--set", "n=128", "--variant", "tiled"])):
        seconds, _, _, text = measure(lab, "check", target, *choice, "--budget", "100")
        assert re.search(r"Covered all", text), text
        results = measure(lab, "run", target, *choice, "--driver", OCLGRIND, "--device", "oclgrind",
                          "--budget", "0", "--timeout", "600", "--json", environment=checking)[3]
        theirs = json.loads(results)["cells"][0]["first_launch_ns"] / 1e9
        passed &= theirs >= LEAST_SPEED_UP * seconds
        print(f"{target.parent.name}: the whole check command {seconds:.2f} s,"
              f" Oclgrind's launch {theirs:.1f} s: {theirs / seconds:.0f}x")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
