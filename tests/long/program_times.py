#!/usr/bin/python3 -B
"""Times whole programs on the built-in driver and on peers, with empty caches and then with full ones."""

import argparse
import math
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

from program_cases import workloads
from programs import BUILD, DidNotRun, run_on


def cold_and_warm(driver, case, seconds):
    """Both are infinite if the driver cannot run the program."""
    times = []
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(2):
            start = time.monotonic()
            try:
                run_on(driver, case, Path(folder), seconds)
            except DidNotRun as error:
                print(f"{case.name} on {driver}: {error}", file=sys.stderr)
                return math.inf, math.inf
            times.append(time.monotonic() - start)
    return times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="a regular expression that picks programs by name")
    parser.add_argument("--driver", type=Path, default=BUILD / "lib/libkernel-lab-cpu.so")
    parser.add_argument("--peer", type=Path, action="append", required=True, help="a library or .icd file")
    parser.add_argument("--seconds", type=int, default=600, help="the time allowed for one run")
    options = parser.parse_args()
    drivers = [driver.resolve() for driver in (options.driver, *options.peer)]

    print(f"| Seconds, cold / warm | Built-in | {' | '.join(peer.stem for peer in options.peer)} | Lead |")
    print("|---" + "|--:" * (len(drivers) + 1) + "|")
    leads = []
    for case in (case for case in workloads.CASES if re.search(options.pattern, case.name)):
        ours, *peers = (cold_and_warm(driver, case, options.seconds) for driver in drivers)
        leads.append([min(times) / own for own, times in zip(ours, zip(*peers))])
        cells = (f"{cold:.1f} / {warm:.1f}" if cold < math.inf else "fails" for cold, warm in (ours, *peers, leads[-1]))
        print(f"| {case.name} | {' | '.join(cells)} |", flush=True)
    if not leads or any(0 in lead or not math.isfinite(sum(lead)) for lead in leads):
        return 1
    cold, warm = map(statistics.geometric_mean, zip(*leads))
    print(f"\nGeometric mean of the lead: {cold:.2f} cold, {warm:.2f} warm.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
