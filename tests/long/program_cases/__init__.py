"""Each module has the CASES of one program, and the Debian PACKAGES that they need.

A case runs in a process and a working folder of its own. A module imports its program only when a case runs.
"""

import subprocess
from dataclasses import dataclass
from typing import Callable

import numpy as np


@dataclass
class Compared:
    """`run` returns a dictionary of arrays. Each may differ from the peer's by `tolerance`, as a share of its largest
    value. A share `outliers` of its elements may differ by more, for programs whose thresholds turn on rounding."""

    name: str
    run: Callable
    tolerance: float = 0
    outliers: float = 0

    def needs_no_peer(self, _):
        return False

    def describe(self, arrays):
        return f"{len(arrays)} arrays"

    def compare(self, ours, theirs):
        if ours.keys() != theirs.keys():
            return False, f"only one driver gave {sorted(ours.keys() ^ theirs.keys())}"
        faults, worst = [], 0
        for name in theirs:
            got, wanted = (np.array(arrays[name], np.complex128, ndmin=1) for arrays in (ours, theirs))
            if got.shape != wanted.shape or not np.any(wanted):
                faults.append(f"{name} has the shape {got.shape}, and the peer's is empty or {wanted.shape}")
                continue
            errors = np.nan_to_num(abs(got - wanted) / np.nanmax(abs(wanted)), nan=np.inf)
            errors[np.isnan(got) & np.isnan(wanted)] = 0
            worst = max(worst, errors.max())
            share = np.mean(errors > self.tolerance)
            if share > self.outliers:
                faults.append(f"{share:.2%} of {name} differs, by up to {errors.max():.2g}")
        return not faults, "; ".join(faults) or f"{len(theirs)} arrays, largest difference {worst:.2g}"


@dataclass
class SelfChecking:
    """`run` returns a dictionary that says whether each of the program's own tests passed. One may fail only if it
    fails on the peer too, which therefore runs only after a failure."""

    name: str
    run: Callable

    def needs_no_peer(self, passed):
        return bool(passed) and all(passed.values())

    def describe(self, passed):
        return f"{sum(passed.values())} of {len(passed)} tests pass"

    def compare(self, ours, theirs):
        if not ours:
            return False, "no test ran"
        faults = [name for name, passed in ours.items() if not passed and theirs.get(name, True)]
        if faults:
            return False, "fails " + ", ".join(faults)
        return True, self.describe(ours) + "; the others fail on the peer too"


def output_of(*command, check=True):
    """What the command writes to either stream, which also goes to the case's log."""
    done = subprocess.run([str(word) for word in command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          text=True, errors="replace")
    print(done.stdout, flush=True)
    if check and done.returncode != 0:
        raise RuntimeError(f"{command[0]} ended with status {done.returncode}")
    return done.stdout


def picture(height, width, seed=1):
    """RGB values from 0 to 1, with gradients, hard edges and noise."""
    random = np.random.default_rng(seed)
    y, x = np.mgrid[:height, :width]
    image = np.stack([x / width, y / height, 0.5 + 0.4 * np.sin(x / 9) * np.cos(y / 7)], axis=-1)
    for _ in range(30):
        top, left = random.integers(height), random.integers(width)
        image[top:top + random.integers(5, 40), left:left + random.integers(5, 40)] = random.random(3)
    return np.clip(image + random.normal(0, 0.02, image.shape), 0, 1).astype(np.float32)
