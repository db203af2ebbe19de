#!/usr/bin/python3
"""Plants mistakes in the library's kernels, and fails if one that changes the answer gets a tick.

Usage: tests/long/mutants.py [--default-tolerances] [--jobs N] [EXPERIMENT...]
docs/method.md has the method. KL_BUILD names the build or installation; the default is build/release.
"""

import argparse
import ast
import json
import math
import os
import re
import shutil
import struct
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("KL_BUILD", ROOT / "build/release"))
LIBRARY = BUILD / "share/kernel-lab/kernels"

OPERAND = r"[\w.]+(?:\[[^][]*\]|\([^()]*\))?(?:\.\w+)?"
SWAPS = {"+": "-", "-": "+", "+=": "-=", "-=": "+=", "<": "<=", "<=": "<", ">": ">=", ">=": ">", "==": "!="}
# The kind of mistake, what it applies to, and what it makes of that.
MISTAKES = [
    ("sign", r"(?<= )[+-]=?(?= )", lambda m: SWAPS[m[0]]),
    ("sign", r"(?<=[ (])-(?=[\w(])", lambda m: ""),
    ("sign", r"(?<=[\]\w] = )[^;]+(?=;\n)", lambda m: f"-({m[0]})"),
    ("bound", r"(?<= )(?:[<>]=?|==)(?= )", lambda m: SWAPS[m[0]]),
    ("bound", r"(?<= < )[\w.]+(?=[;)])", lambda m: f"{m[0]} - 1"),
    ("index", r"\[([^][]+)\]", lambda m: f"[({m[1]}) + 1]"),
    ("index", r"\[([^][]+)\]", lambda m: f"[({m[1]}) ^ 1]"),
    ("index", r"(?<=_id\()[01]", lambda m: str(1 - int(m[0]))),
    ("index", r"(?<=[\w\]]\.)[xyzw]\b", lambda m: "y" if m[0] == "x" else "x"),
    ("constant", r"(?<![\w.])(?<!_id\()(?<!_size\()\d+(?![\w.])", lambda m: str(int(m[0]) + 1)),
    ("constant", r"(?<![\w.])\d+\.\d*(?:e-?\d+)?(?=f)", lambda m: repr(float(m[0]) * 2 or 1.0)),
    ("constant", r"(?<![\w.])\d+\.\d*(?:e-?\d+)?(?=f)", lambda m: repr(float(m[0]) * 1.01 or 0.01)),
    ("term", rf" [+*/-] {OPERAND}(?=[ ;,)\]])", lambda m: ""),
    ("term", r" [+-]= ", lambda m: " = "),
    ("statement", r"(?<=[ ;])(?<!, )[\w.>-]+(?:\[[^;]*?\])?(?:\.\w+)? [+*-]?= [^;]+;(?=\n)", lambda m: ";"),
    ("statement", r"(?<=  )\w+\([^;]*\);(?=\n)", lambda m: ";"),
]

# A mutant differs beyond rounding where its error exceeds this many times that of the unmutated kernel against the
# reference, and this many units in the last place.
ROUNDING_MARGIN = 16
LAST_PLACES = 64
FORMATS = {"i1": "b", "u1": "B", "i2": "h", "u2": "H", "i4": "i", "u4": "I", "i8": "q", "u8": "Q",
           "f2": "e", "f4": "f", "f8": "d"}
EPSILONS = {"e": 2.0**-10, "f": 2.0**-23, "d": 2.0**-52}


def mutate(source):
    """Each mutant once: its kind, the function that it is in, its line, and its text."""
    code = re.sub(r"//.*|^#.*", lambda m: "\0" * len(m[0]), source, flags=re.MULTILINE)
    functions = [(m.end(), m[1]) for m in re.finditer(r"^\S[^;{}]*?(\w+)\([^;{}()]*\) \{", code, re.MULTILINE)]
    seen = {source}
    for kind, pattern, change in MISTAKES:
        for match in re.finditer(pattern, code):
            inside = [name for start, name in functions if start <= match.start()]
            text = source[:match.start()] + change(match) + source[match.end():]
            if inside and text not in seen and "\0" not in match[0]:
                seen.add(text)
                yield kind, inside[-1], text.split("\n")[source.count("\n", 0, match.start())].strip(), text


def spell(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {spell(item)}" for key, item in value.items()) + "}"
    return "[" + ", ".join(map(spell, value)) + "]" if isinstance(value, list) else json.dumps(value)


def run(folder, experiment, *options):
    (folder / "experiment.toml").write_text("".join(f"{key} = {spell(value)}\n" for key, value in experiment.items()))
    results = folder / "results.json"
    results.unlink(missing_ok=True)
    command = [BUILD / "bin/kernel-lab", "run", folder, "--device", "builtin", "--flags", "", "--budget", "0"]
    done = subprocess.run([*command, "-o", results, *options], capture_output=True, text=True, check=False)
    if done.returncode > 1:
        sys.exit(f"{folder.name}: {done.stderr}")
    return json.loads(results.read_text())["cells"]


def with_only(experiment, variants):
    """The lab refuses a tuning parameter that nothing uses. Each variant's constraints name its own."""
    used = {constraint.split()[0] for variant in variants for constraint in variant["constraints"]}
    used.update(re.findall(r"\w+", spell(experiment.get("baselines", []))))
    tuning = {name: values for name, values in experiment.get("tuning", {}).items() if name in used}
    return {**experiment, "tuning": tuning, "variants": variants}


def is_ticked(cell):
    return cell["status"] == "ok" and cell["check"]["against"] in ("expected", "baseline")


def read_numbers(path):
    """The numbers of a .npy file, each with its type's letter."""
    data = path.read_bytes()
    start = 12 + struct.unpack_from("<I", data, 8)[0]
    kind = ast.literal_eval(data[12:start].decode())["descr"]
    codes = [field[1] for field in kind] if isinstance(kind, list) else [kind]
    layout = "".join(f"{code[2:]}x" if code[1] == "V" else FORMATS[code[1:]] for code in codes)
    letters = re.sub(r"\d+x", "", layout)
    for element in struct.iter_unpack("<" + layout, data[start:]):
        yield from zip(element, letters)


def differs_beyond_rounding(mutant, original, rounding):
    """Shares nothing with the lab's comparison: it knows only how far the unmutated kernel is from the reference."""
    for (got, letter), (wanted, _) in zip(read_numbers(mutant), read_numbers(original)):
        if got == wanted or (math.isnan(got) and math.isnan(wanted)):
            continue
        if letter not in EPSILONS:
            return True
        if not abs(got - wanted) <= max(ROUNDING_MARGIN * rounding, LAST_PLACES * EPSILONS[letter] * abs(wanted)):
            return True
    return False


def really_differs(folder, experiment, mutant, original, cell):
    """Whether the outputs of two variants differ, for a `cell` of the second."""
    saved = {}
    for variant in (mutant, original):
        outputs = folder / "outputs" / variant["name"]
        if not outputs.exists():
            run(folder, with_only(experiment, [variant]), "--save-outputs", outputs)
        saved[variant["name"]] = {file.suffixes[-2][1:]: file for file in outputs.glob("*.npy")}
    got, wanted = saved[mutant["name"]], saved[original["name"]]
    declared = {**experiment.get("buffers", {}), **experiment.get("images", {})}
    roundings = {buffer["buffer"]: buffer["max_absolute"] for buffer in cell["check"]["buffers"]}

    def differs(name):
        if declared[name].get("any_order"):
            return sorted(read_numbers(got[name])) != sorted(read_numbers(wanted[name]))
        return differs_beyond_rounding(got[name], wanted[name], roundings[name])

    answer = got.keys() != wanted.keys() or any(map(differs, wanted))
    shutil.rmtree(folder / "outputs" / mutant["name"])
    return answer


def smallest_form(folder, default_tolerances):
    """The experiment with its first problem, and each variant with its first tuning values that run."""
    experiment = tomllib.loads((folder / "experiment.toml").read_text())
    experiment.pop("measure", None)
    for name, values in experiment.get("problem", {}).items():
        experiment["problem"][name] = values[0] if isinstance(values, list) else \
            values["from"] if isinstance(values, dict) else values
    for baseline in experiment.get("baselines", []):
        baseline["timed"] = False
    for buffer in [*experiment.get("buffers", {}).values(), *experiment.get("images", {}).values()]:
        for key in ("rtol", "atol") if default_tolerances else ():
            buffer.pop(key, None)
    originals = {}
    for cell in run(folder, experiment):
        if cell["status"] != "skipped":
            originals.setdefault(cell["variant"], cell)
    for variant in experiment["variants"]:
        variant.setdefault("name", variant.get("kernel"))
    experiment["variants"] = [variant for variant in experiment["variants"] if variant["name"] in originals]
    for variant in experiment["variants"]:
        cell = originals[variant["name"]]
        variant["constraints"] = [f"{name} == {cell['params'][name]}" for name in cell["tuning"]]
    return experiment, originals


def try_experiment(name, default_tolerances):
    counts, notes = Counter(), []
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(shutil.copytree(LIBRARY / name, Path(temporary) / name))
        experiment, originals = smallest_form(folder, default_tolerances)
        for variant, cell in originals.items():
            if not is_ticked(cell):
                counts["unmutated, unchecked" if cell["status"] == "ok" else "unmutated, failed"] += 1
                notes.append(f"{variant} has no tick: {cell['message']}{cell['check']['detail']}")
        mutants = {}
        for number, (kind, function, line, text) in enumerate(mutate((folder / experiment["source"]).read_text())):
            users = [variant for variant in experiment["variants"] if f'"kernel" = "{function}"' in spell(variant)]
            original = (users or experiment["variants"])[0]
            (folder / f"m{number}.cl").write_text(text)
            mutant = {**original, "name": f"m{number}", "source": f"m{number}.cl"}
            mutants[mutant["name"]] = (mutant, original, kind, line)
        longest = max(cell["wall_ns"] for cell in originals.values()) / 1e9
        cells = run(folder, with_only(experiment, [mutant[0] for mutant in mutants.values()]),
                    "--timeout", str(math.ceil(5 + 10 * longest)))
        for cell in cells:
            mutant, original, kind, line = mutants[cell["variant"]]
            unmutated = originals[original["name"]]
            if cell["status"] in ("build-failed", "skipped"):
                continue
            if not is_ticked(cell):
                outcome = "unchecked" if cell["status"] == "ok" else "failed"
            elif [out["hash"] for out in cell["outputs"]] == [out["hash"] for out in unmutated["outputs"]]:
                outcome = "ticked, with the same bytes"
            elif really_differs(folder, experiment, mutant, original, unmutated):
                outcome = "ticked wrongly"
                notes.append(f"a tick for a mistake in a {kind}: {line}")
            else:
                outcome = "ticked, within rounding"
            counts.update(["mutants", outcome])
    print("\n  ".join([f"{name}: {dict(counts)}", *notes]), flush=True)
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("experiments", nargs="*", default=sorted(it.parent.name for it in LIBRARY.glob("*/*.toml")))
    parser.add_argument("--default-tolerances", action="store_true", help="leave out the library's rtol and atol")
    parser.add_argument("--jobs", type=int, default=1, help="experiments at a time")
    arguments = parser.parse_args()
    with ThreadPoolExecutor(arguments.jobs) as pool:
        total = sum(pool.map(lambda name: try_experiment(name, arguments.default_tolerances), arguments.experiments),
                    Counter())
    for outcome, count in total.most_common():
        print(f"{count:6} {outcome}")
    return 1 if total["ticked wrongly"] or total["unmutated, failed"] or not total["mutants"] else 0


if __name__ == "__main__":
    sys.exit(main())
