#!/usr/bin/python3 -B
"""Runs the OpenCL paths of Debian's programs on the built-in driver and on a peer, and compares the results."""

import argparse
import concurrent.futures
import os
import pickle
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from program_cases import (Compared, clblast, clfft, darktable, ffmpeg, hashcat, opencv, openmm, pyopencl_tests,
                           workloads)

SUITES = (ffmpeg, darktable, opencv, openmm, hashcat, clblast, clfft, pyopencl_tests)
BUILD = Path(os.environ.get("KL_BUILD", Path(__file__).resolve().parents[2] / "build/release"))


class DidNotRun(Exception):
    pass


def run_on(driver, case, folder, seconds):
    """The case's result, from a process of its own that sees only this driver."""
    place = folder / case.name
    (place / "vendors").mkdir(parents=True, exist_ok=True)
    # Without this folder, OpenCV keeps its binaries in /var/tmp. Two darktables that fill one cache at once fail.
    (place / "cache").mkdir(exist_ok=True)
    (place / "vendors/only.icd").write_text(driver.read_text() if driver.suffix == ".icd" else f"{driver}\n")
    result, log = place / "result.pickle", place / "log.txt"
    environment = dict(os.environ, OCL_ICD_VENDORS=place / "vendors", HOME=place, XDG_CACHE_HOME=place / "cache",
                       XDG_DATA_HOME=place / "data", XDG_CONFIG_HOME=place / "settings",
                       KERNEL_LAB_CPU_CACHE=place / "compiled", KERNEL_LAB_CPU_DEBUG="1")
    environment.pop("OCL_ICD_FILENAMES", None)
    library = Path((place / "vendors/only.icd").read_text().strip())
    if library.name == "libintelocl.so":
        # It does not find the libraries that come with it.
        environment["LD_LIBRARY_PATH"] = f"{library.parent}:{library.parent.parent}"
    result.unlink(missing_ok=True)
    with log.open("w") as output:
        child = subprocess.Popen([sys.executable, "-B", Path(__file__).resolve(), "--child", case.name], cwd=place,
                                 env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output,
                                 start_new_session=True)
    try:
        child.wait(seconds)
    except subprocess.TimeoutExpired:
        raise DidNotRun(f"took over {seconds} s") from None
    finally:
        if child.poll() is None:
            os.killpg(child.pid, signal.SIGKILL)
            child.wait()
    if child.returncode != 0:
        last_line = log.read_text(errors="replace").strip().rpartition("\n")[2]
        raise DidNotRun(f"status {child.returncode}: {last_line[:200]}")
    return pickle.loads(result.read_bytes())


def run_on_ours(case, folder, options):
    result = run_on(options.driver, case, folder, options.seconds)
    # Some programs quietly fall back to their own code. A launch leaves the front end's entry and a kernel's.
    entries = sum(path.is_file() for path in (folder / case.name / "compiled").rglob("*"))
    if isinstance(case, Compared) and entries < 2:
        raise DidNotRun("no kernel was launched")
    return result


def run_on_a_peer(case, work, options):
    """The result of the first peer that can run the case. One that an earlier run left is used again."""
    for number, peer in enumerate(options.peer, 1):
        folder = work / f"peer{number}"
        kept = folder / case.name / "result.pickle"
        try:
            return pickle.loads(kept.read_bytes()) if kept.exists() else run_on(peer, case, folder, options.seconds)
        except DidNotRun:
            if number == len(options.peer):
                raise


def judge(case, work, options):
    """Returns pass, skip or FAIL, and why."""
    ours = failure = None
    try:
        ours = run_on_ours(case, work / "ours", options)
    except DidNotRun as error:
        failure = error
    if not failure and case.needs_no_peer(ours):
        return "pass", case.describe(ours)
    try:
        theirs = run_on_a_peer(case, work, options)
    except DidNotRun as error:
        return "skip", f"no peer ran it ({error}); ours {failure or 'ran: ' + case.describe(ours)}"
    if failure:
        return "FAIL", str(failure)
    agrees, detail = case.compare(ours, theirs)
    return "pass" if agrees else "FAIL", detail


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="a regular expression that picks cases by name")
    parser.add_argument("--driver", type=Path, default=BUILD / "lib/libkernel-lab-cpu.so")
    parser.add_argument("--peer", type=Path, action="append",
                        help="a library or .icd file; each further one runs what those before it cannot (PoCL)")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the logs, and the peer's results for reuse")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--seconds", type=int, default=3600, help="the time allowed for a case on one driver")
    parser.add_argument("--list", action="store_true", help="prints the names of the cases")
    parser.add_argument("--child", help=argparse.SUPPRESS)
    options = parser.parse_args()
    options.driver = options.driver.resolve()
    options.peer = [peer.resolve() for peer in options.peer or [Path("/etc/OpenCL/vendors/pocl.icd")]]
    return options


def main():
    options = parse_arguments()
    cases = {case.name: (case, suite) for suite in SUITES for case in suite.CASES}
    if options.child:
        runs = {case.name: case.run for suite in (*SUITES, workloads) for case in suite.CASES}
        Path("result.pickle").write_bytes(pickle.dumps(runs[options.child]()))
        return 0
    chosen = [entry for name, entry in cases.items() if re.search(options.pattern, name)]
    if options.list:
        print("\n".join(case.name for case, _ in chosen))
        return 0
    missing = sorted({package for _, suite in chosen for package in suite.PACKAGES
                      if not Path("/usr/share/doc", package).exists()})
    if missing:
        sys.exit("Install these first: sudo apt-get install " + " ".join(missing))
    for driver in (options.driver, *options.peer):
        if not driver.exists():
            sys.exit(f"There is no driver at {driver}")

    with tempfile.TemporaryDirectory() as scratch, concurrent.futures.ThreadPoolExecutor(options.jobs) as pool:
        def report(entry):
            start = time.monotonic()
            verdict, detail = judge(entry[0], (options.keep or Path(scratch)).resolve(), options)
            print(f"{verdict} {entry[0].name} ({time.monotonic() - start:.0f} s): {detail}", flush=True)
            return verdict

        totals = Counter(pool.map(report, chosen))
    print(f"{totals['pass']} passed, {totals['FAIL']} failed, {totals['skip']} skipped")
    return int(totals["FAIL"] > 0 or totals["pass"] == 0)


if __name__ == "__main__":
    sys.exit(main())
