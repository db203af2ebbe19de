#!/usr/bin/python3
"""Fails on an include that goes the wrong way.

docs/architecture.md lists the folders, lowest first. A file may include from its own folder and from those
listed before it, so no folders can form a cycle.
"""

import re
import sys
from pathlib import Path
from typing import Iterator

ROOT = Path(__file__).resolve().parent.parent
# The parts of the product, and the parts that each may include.
PARTS = {"cpu-backend": {"cpu-backend"}, "core": {"core"}, "app": {"core", "app"}}
# A library's headers, and the folders that may include them.
LIBRARIES = {
    r"(llvm|clang|lld)/": ("cpu-backend/",),
    r"Q[A-Za-z]": ("app/charts/", "app/gui/", "app/report/qt/"),
}
# The driver's public header, which any program may include.
EXTENSION = "cpu-backend/api/cl_kernel_lab.h"


def listed_folders() -> list[str]:
    page = (ROOT / "docs/architecture.md").read_text()
    return re.findall(rf"^\| `((?:{'|'.join(PARTS)})/(?:\S+/)?)` \|", page, re.MULTILINE)


def folder_of(path: str) -> str:
    return path[:path.rfind("/") + 1]


def faults_in(path: str, folders: list[str]) -> Iterator[str]:
    own = folder_of(path)
    if own not in folders:
        yield "its folder is not listed in docs/architecture.md"
        return
    for header in re.findall(r'^#\s*include\s*["<](.+?)[">]', (ROOT / path).read_text(), re.MULTILINE):
        for pattern, users in LIBRARIES.items():
            if re.match(pattern, header) and not path.startswith(users):
                yield f"only {', '.join(users)} may include {header}"
        part = header.split("/")[0]
        if header.startswith("../"):
            yield f"name {header} from the project's root"
        elif part in PARTS and header != EXTENSION:
            other = folder_of(header)
            if part not in PARTS[path.split("/")[0]] or other not in folders[:folders.index(own) + 1]:
                yield f"{own} may not include {header}"


def main() -> int:
    folders = listed_folders()
    faults = [f"docs/architecture.md: {name} does not exist" for name in folders if not (ROOT / name).is_dir()]
    for part in PARTS:
        for file in sorted((ROOT / part).rglob("*")):
            if file.suffix in (".h", ".cpp"):
                path = str(file.relative_to(ROOT))
                faults += [f"{path}: {fault}" for fault in faults_in(path, folders)]
    print("\n".join(faults) or f"layers: {len(folders)} folders include only those below them")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
