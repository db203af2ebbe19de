#!/usr/bin/env python3
"""Runs kernels from Debian's packages as bare files, and counts those that give a usable comparison.

A seeded sample is drawn from each program's kernels, the same number from each. A kernel counts when its guessed
launch stays in bounds in the watched run, writes real numbers, and is timed on the built-in device and on PoCL.
Each of the rest must name what it needs. Exits 1 below 80%, or if one names nothing.

Needs darktable, libopencv-dev, libavfilter-dev, libclblast1, libopenmm-plugins, libviennacl-dev, piglit and
pocl-opencl-icd.
"""

import argparse
import ast
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

LIBRARIES = Path("/usr/lib/x86_64-linux-gnu")
KERNEL = re.compile(r"\b(?:__kernel|kernel|KERNEL)\s+(?:__attribute__\s*\(\(.*\)\)\s*)?"
                    r"void\s+(\w+)\s*\((?![^()]*\)\s*\()")
HELPER = re.compile(r"^INLINE_FUNC \w+ (\w+)\(", re.M)
# A string may follow other data, whose last bytes are then its first.
NOT_TEXT = re.compile(rb"^(?s:.{0,15})[\x01-\x08\x80-\xff][^\n/#]*")
C_STRING = r'"(?:[^"\\]|\\.)*"'
WANTED_SHARE = 0.8


@dataclass
class Kernel:
    program: str
    file: Path
    name: str


def texts_in(pattern: str) -> list[str]:
    """The long C strings of some shared libraries."""
    files = sorted({path.resolve() for path in LIBRARIES.glob(pattern)})
    pieces = (piece for path in files for piece in path.read_bytes().split(b"\0") if len(piece) > 80)
    texts = (NOT_TEXT.split(piece)[-1].decode("latin-1") for piece in pieces if b"\n" in piece)
    return list(dict.fromkeys(texts))


def assembled(texts: list[str], sign: str) -> list[str]:
    """As a program joins its strings: the one of common definitions, then those whose functions a text calls."""
    prelude = next((text for text in texts if sign in text), "")
    defined = {text: {*HELPER.findall(text), *KERNEL.findall(text)} for text in texts}

    def whole(text: str) -> str:
        taken = [prelude, text]

        def parts(user: str) -> Iterator[str]:
            for name in re.findall(r"(\w+)\(", re.sub(r"//.*", "", user)):
                known = set().union(*(defined.get(part, ()) for part in taken))
                homes = [home for home in texts if name in defined[home] and not known & defined[home]]
                if homes:
                    taken.append(min(homes, key=len))
                    yield from parts(taken[-1])
            yield user

        return "\n".join([prelude, *parts(text)])

    # A library may hold a piece of a program beside the whole.
    return [whole(text) for text in texts if text != prelude and KERNEL.search(text) and
            not any(defined[text] < names for names in defined.values())]


def viennacl() -> Iterator[str]:
    """What its generators write for floats: those that only append text, with no choices of their own."""
    append = re.compile(rf"source\.append\(({C_STRING}|numeric_string)\);")
    for header in sorted(Path("/usr/include/viennacl/linalg/opencl/kernels").glob("*.hpp")):
        code = re.sub(rf"({C_STRING})|//.*", r"\1", header.read_text(encoding="latin-1"))
        bodies = re.findall(r"^void generate_\w+\([^{]*\{(.*?)^\}", code, re.M | re.S)
        texts = ["".join("float" if piece == "numeric_string" else ast.literal_eval(piece)
                         for piece in append.findall(body)) for body in bodies if not append.sub("", body).strip()]
        # Each header makes one program, whose kernels share its functions.
        functions = "".join(text for text in texts if not KERNEL.search(text))
        kernels = {name: text for text in texts for name in KERNEL.findall(text)}
        for text in dict.fromkeys(kernels.values()):
            called = [other for name, other in kernels.items() if other != text and re.search(rf"\b{name}\(", text)]
            yield "".join([functions, *called, text])


def written(texts: list[str], folder: Path) -> Iterator[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    for number, text in enumerate(text for text in texts if KERNEL.search(text)):
        path = folder / f"{folder.name}{number}.cl"
        path.write_text(text, encoding="latin-1")
        yield path


def piglit() -> Path:
    return Path(os.environ.get("KL_PIGLIT", LIBRARIES / "piglit"))


PROGRAMS: dict[str, Callable[[Path], Iterator[Path]]] = {
    "clblast": lambda to: written(assembled(texts_in("libclblast.so.*"), "#define PRECISION"), to),
    "darktable": lambda to: Path("/usr/share/darktable/kernels").glob("*.cl"),
    "ffmpeg": lambda to: written(texts_in("libavfilter.so.*"), to),
    "opencv": lambda to: written(texts_in("libopencv_*.so.*"), to),
    "openmm": lambda to: written(assembled(texts_in("openmm/plugins/libOpenMMOpenCL.so"), "#define KERNEL "), to),
    "piglit": lambda to: (piglit() / "tests/cl/program/execute").glob("*.cl"),
    "viennacl": lambda to: written(list(viennacl()), to),
}


def draw(program: str, folder: Path, count: int, seed: int) -> list[Kernel]:
    by_name: dict[str, Kernel] = {}
    for file in sorted(PROGRAMS[program](folder / program)):
        for name in KERNEL.findall(file.read_text(encoding="latin-1")):
            by_name.setdefault(name, Kernel(program, file, name))
    if not by_name:
        sys.exit(f"{program} has no kernels here: install the packages that --help names")
    return random.Random(seed).sample(list(by_name.values()), min(count, len(by_name)))


def judge(lab: str, kernel: Kernel, options: list[str]) -> tuple[str, str]:
    """The verdict, "agrees", "timed", "named" or "silent", and the lab's reason."""
    is_macro = re.search(rf"#define {kernel.name}\b", kernel.file.read_text(encoding="latin-1"))
    command = [lab, "run", str(kernel.file), *([] if is_macro else ["--kernel", kernel.name]), "--json", *options]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if not done.stdout:
        return "named" if "need" in done.stderr else "silent", done.stderr.strip()
    results = json.loads(done.stdout)
    said = results["experiments"][0]["assumptions"]
    cells = [cell for cell in results["cells"] if cell["flag_set"] == "default"]
    timed = [cell for cell in cells if cell["samples_ns"]]
    worked = [cell for cell in timed if cell["check"].get("gap") not in ("no-output", "only-nan")]
    in_bounds = any("stayed in bounds" in sentence for sentence in said)
    if in_bounds and {"builtin", "pocl"} <= {cell["device"] for cell in worked}:
        return "agrees" if all(cell["status"] == "ok" for cell in worked) else "timed", ""
    needs = [sentence for sentence in said if "It needs" in sentence]
    failed = [cell for cell in cells if cell not in worked]
    messages = [f"{cell['device']}: {cell.get('message') or cell['check'].get('gap')}" for cell in failed]
    refused = any(cell["status"] in ("build-failed", "skipped") and cell["device"] != "builtin" for cell in cells)
    return "named" if needs or (in_bounds and refused) else "silent", " ".join(needs + messages[:1])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("lab", help="the kernel-lab program")
    parser.add_argument("programs", nargs="*", default=list(PROGRAMS), help=", ".join(PROGRAMS))
    parser.add_argument("--each", type=int, default=20, help="kernels from each program")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--quick", action="store_true", help="one flag set and few samples, with the same guess")
    parser.add_argument("--keep", type=Path, help="a folder for the sources that are taken out of libraries")
    arguments = parser.parse_args()
    options = ["--flags=", "--budget", "0"] if arguments.quick else []
    tallies: dict[str, Counter[str]] = {}
    seconds: list[float] = []
    with tempfile.TemporaryDirectory() as scratch:
        for program in arguments.programs:
            tallies[program] = Counter()
            for kernel in draw(program, arguments.keep or Path(scratch), arguments.each, arguments.seed):
                start = time.monotonic()
                verdict, reason = judge(arguments.lab, kernel, options)
                seconds.append(time.monotonic() - start)
                tallies[program][verdict] += 1
                print(f"{verdict:7}{seconds[-1]:4.0f} s  {kernel.file.name} {kernel.name}  "
                      f"{' '.join(reason.split())[:400]}", flush=True)
    tallies["all"] = sum(tallies.values(), Counter())
    for program, tally in tallies.items():
        print(f"{program:10}{tally['agrees'] + tally['timed']:4} of {tally.total()} usable, "
              f"{tally['agrees']} with drivers agreeing; {tally['named']} name a need, {tally['silent']} do not")
    print(f"A run took {statistics.median(seconds):.0f} s in the median, and {max(seconds):.0f} s at most")
    total = tallies["all"]
    return int(total["agrees"] + total["timed"] < WANTED_SHARE * total.total() or total["silent"] > 0)


if __name__ == "__main__":
    sys.exit(main())
