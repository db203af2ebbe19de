#!/usr/bin/python3 -B
"""How much the capture layer slows a loop of launches, for kernels of several lengths. Prints the ratio of the
quickest of several runs under the layer to the quickest without it. The arguments go to `kernel-lab capture`."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

BUILD = Path(os.environ.get("KL_BUILD", Path(__file__).resolve().parents[3] / "build/release"))
RUNS = int(os.environ.get("KL_RUNS", 7))


def launch_ns(command, folder):
    said = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stderr
    return float(re.search(r"^([\d.]+) ns a launch", said, re.MULTILINE)[1])


def main():
    print("Rounds  Alone, µs  Captured, µs  Ratio")
    for rounds in (0, 1000, 10_000, 100_000):
        program = [BUILD / "tests/kl-subject", "steady", str(rounds)]
        alone, captured = [], []
        for _ in range(RUNS):
            with tempfile.TemporaryDirectory() as folder:
                alone.append(launch_ns(program, folder))
                captured.append(launch_ns([BUILD / "bin/kernel-lab", "capture", "-o", "c", *sys.argv[1:], "--",
                                           *program], folder))
        print(f"{rounds:6} {min(alone) / 1000:10.2f} {min(captured) / 1000:13.2f} {min(captured) / min(alone):6.3f}")


if __name__ == "__main__":
    main()
