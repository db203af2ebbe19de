#!/usr/bin/python3 -B
"""Captures Debian's programs, and runs each one's heaviest kernel on two drivers against the captured outputs."""

import argparse
import ctypes
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

from program_cases import darktable, ffmpeg, hashcat, opencv, openmm, output_of, picture

BUILD = Path(os.environ.get("KL_BUILD", Path(__file__).resolve().parents[2] / "build/release"))
PACKAGES = [*ffmpeg.PACKAGES, *darktable.PACKAGES, *opencv.PACKAGES, *openmm.PACKAGES, *hashcat.PACKAGES,
            "libclblast1", "python3-pyopencl"]


def blur():
    os.environ["OPENCV_OPENCL_DEVICE"] = ":CPU:0"
    import cv2 as cv

    real = cv.UMat(picture(240, 320)[..., 1].copy())
    for _ in range(5):
        edges = cv.Sobel(cv.GaussianBlur(real, (7, 7), 1.5), -1, 1, 0)
    print(edges.get().sum())


def crack():
    mode = hashcat.MODES["md5crypt"]
    example = json.loads(output_of("hashcat", "--hash-info", "--machine-readable", "--quiet", "-m", mode))[str(mode)]
    Path("words").write_text("".join(f"wrong{i}\n" for i in range(60)) + example["example_pass"] + "\n")
    output_of("hashcat", "-m", mode, "-O", "-D", "1", "--force", "--potfile-disable", "--restore-disable", "-n", "1",
              "-u", "100", "-T", "1", example["example_hash"], "words")


def multiply():
    import pyopencl as cl
    import pyopencl.array

    queue, side = cl.CommandQueue(cl.create_some_context(interactive=False)), 192
    a, b, c = (cl.array.to_device(queue, picture(side, side, seed)[..., 2].copy()) for seed in (1, 2, 3))
    size, real, handle = ctypes.c_size_t, ctypes.c_float, ctypes.c_void_p
    row_major, plain = 101, 111

    def matrix(array):
        return handle(array.data.int_ptr), size(0), size(side)

    status = ctypes.CDLL("libclblast.so.1").CLBlastSgemm(
        row_major, plain, plain, size(side), size(side), size(side), real(2), *matrix(a), *matrix(b), real(0.5),
        *matrix(c), ctypes.byref(handle(queue.int_ptr)), None)
    print(status, c.get().sum())


def arrays():
    import pyopencl as cl
    import pyopencl.array
    import pyopencl.clmath

    queue = cl.CommandQueue(cl.create_some_context(interactive=False))
    x = cl.array.to_device(queue, np.linspace(0, 9, 200_000, dtype=np.float32))
    for _ in range(5):
        x = cl.clmath.exp(-x * 0.5) + x * x / 9
    print(cl.array.sum(x).get())


CASES = {
    "ffmpeg": partial(ffmpeg.run, *ffmpeg.GRAPHS["unsharp"]),
    "darktable": partial(darktable.run, ["exposure", "sharpen"]),
    "opencv": blur,
    "openmm": partial(openmm.run, "CutoffPeriodic", "single"),
    "hashcat": crack,
    "clblast": multiply,
    "pyopencl": arrays,
}
# These are run without the layer first, so that the capture meets their caches full.
CACHE_BINARIES = {"darktable", "opencv", "hashcat", "pyopencl"}


def judge(name, place, options):
    """Returns whether the case passes, and what was seen."""
    place.mkdir(parents=True)
    environment = dict(os.environ, HOME=place, XDG_CACHE_HOME=place / "cache", XDG_DATA_HOME=place / "data",
                       XDG_CONFIG_HOME=place / "settings")
    drivers = [word for driver in options.driver for word in ("--driver", driver)]
    program = [sys.executable, "-B", Path(__file__).resolve(), "--child", name]

    def run(*command, **variables):
        with (place / "log.txt").open("a") as log:
            return subprocess.run(["timeout", "--kill-after=10", str(options.seconds), *command], cwd=place,
                                  env=environment | variables, stdin=subprocess.DEVNULL, stdout=log,
                                  stderr=log).returncode

    lab = BUILD / "bin/kernel-lab"
    if name in CACHE_BINARIES:
        devices = json.loads(subprocess.check_output([lab, "devices", "--json", *drivers], env=environment))
        (place / "vendors").mkdir()
        (place / "vendors/only.icd").write_text(next(d["driver"] for d in devices if d["id"] == options.device[0]))
        if run(*program, OCL_ICD_VENDORS=place / "vendors", OCL_ICD_FILENAMES="") != 0:
            return False, "the program fails without the layer"
    status = run(lab, "capture", "-o", "captured", "--top", "1", "--device", options.device[0], *drivers, "--timeout",
                 str(options.seconds), "--", *program)
    if status != 0 or not (place / "captured/capture.json").exists():
        return False, f"nothing was captured (status {status})"
    heaviest = json.loads((place / "captured/capture.json").read_text())["work"][0]
    if not heaviest["files"]:
        return False, f"{heaviest['name']} has no experiment: {heaviest['obstacle']}"
    run(lab, "run", f"captured/{heaviest['name']}", *(word for id in options.device for word in ("--device", id)),
        *drivers, "--budget", "0", "--timeout", str(options.seconds), "-o", "results.json")
    if not (place / "results.json").exists():
        return False, f"{heaviest['name']} did not run"
    cells = json.loads((place / "results.json").read_text())["cells"]
    correct = {cell["device"] for cell in cells if cell["status"] == "ok" and cell["check"]["against"] == "expected"}
    seen = (f"{cell['device']} {'correct' if cell['device'] in correct else cell['status']} "
            f"{cell.get('message') or cell['check'].get('detail', '')}".strip() for cell in cells)
    return correct == set(options.device), f"{heaviest['name']}: " + "; ".join(seen)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="a regular expression that picks cases by name")
    parser.add_argument("--device", action="append", help="the first one is captured on (builtin, pocl)")
    parser.add_argument("--driver", action="append", default=[], type=os.path.abspath, help="an extra .icd file")
    parser.add_argument("--keep", type=Path, help="a new folder that keeps the captures and logs")
    parser.add_argument("--seconds", type=int, default=1800, help="the time allowed for each step")
    parser.add_argument("--child", help=argparse.SUPPRESS)
    options = parser.parse_args()
    options.device = options.device or ["builtin", "pocl"]
    if options.child:
        CASES[options.child]()
        return 0
    missing = [package for package in PACKAGES if not Path("/usr/share/doc", package).exists()]
    if missing:
        sys.exit("Install these first: sudo apt-get install " + " ".join(missing))
    verdicts = []
    with tempfile.TemporaryDirectory() as scratch:
        for name in filter(partial(re.search, options.pattern), CASES):
            start = time.monotonic()
            passed, detail = judge(name, (options.keep or Path(scratch)).resolve() / name, options)
            print(f"{'pass' if passed else 'FAIL'} {name} ({time.monotonic() - start:.0f} s): {detail}", flush=True)
            verdicts.append(passed)
    return int(not verdicts or not all(verdicts))


if __name__ == "__main__":
    sys.exit(main())
