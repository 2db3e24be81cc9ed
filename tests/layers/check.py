"""Checks that each folder includes only those above it.

usage: check.py ROOT

Prints each violation, and exits with 1 if there is any.
"""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

PUBLIC = "include/tilewright"
LAYERS = [
    PUBLIC,
    "lib/support",
    "lib/core",
    "lib/driver",
    "lib/expression",
    "lib/codegen",
    "lib/kernel",
    "lib/planner",
    "templates",
    "lib/profile",
    "lib/runtime",
    "lib/ops",
    "tuner",
    "bindings",
    "bench",
]
# Public headers whose functions are implemented in lib/ops. To include one is to use lib/ops.
OPS_HEADERS = {
    "algorithms",
    "creation",
    "elementwise",
    "indexing",
    "nn",
    "random",
    "sorting",
    "linalg",
    "manipulation",
    "reductions",
    "routine",
    "user_template",
}
# These may include anything, and nothing may include them.
USERS = {"examples", "tests"}
INCLUDE_PATH = ["include", "lib", "."]
SUFFIXES = {".cpp", ".cu", ".h", ".hpp", ".inc"}


def sources(root: Path) -> Iterator[Path]:
    """The C++ files, relative to the root. Build folders and virtual environments are left out."""
    for folder, folders, files in os.walk(root):
        here = Path(folder).relative_to(root)
        if here.parts and {"CMakeCache.txt", "pyvenv.cfg"} & set(files):
            folders.clear()
            continue
        folders[:] = sorted(
            name for name in folders if not name.startswith(".") and str(here / name) not in USERS
        )
        yield from (here / name for name in sorted(files) if Path(name).suffix in SUFFIXES)


def includes(root: Path, file: Path) -> Iterator[tuple[int, Path]]:
    """The project's files that a file includes, with the line of each."""
    for number, line in enumerate((root / file).read_text("utf-8").splitlines(), 1):
        match = re.match(r'\s*#\s*include\s*([<"])([^>"]+)', line)
        if not match:
            continue
        bracket, name = match.groups()
        folders = INCLUDE_PATH if bracket == "<" else [str(file.parent), *INCLUDE_PATH]
        paths = [Path(os.path.normpath(Path(folder, name))) for folder in folders]
        found = [path for path in paths if (root / path).is_file()]
        # A header that the build generates is named as if it lay in the folder that it is for.
        generated = [path for path in paths[1:] if bracket == '"' and layer_of(path)]
        if found or generated:
            yield number, (found or generated)[0]


def layer_of(file: Path) -> str | None:
    return next((layer for layer in LAYERS if file.is_relative_to(layer)), None)


def declares_ops(root: Path, header: Path, seen: frozenset[Path] = frozenset()) -> bool:
    """Whether it is one of OPS_HEADERS, or a public header that brings one in."""
    if layer_of(header) != PUBLIC or header in seen or not (root / header).is_file():
        return False
    return header.stem in OPS_HEADERS or any(
        declares_ops(root, other, seen | {header}) for _, other in includes(root, header)
    )


def objection(root: Path, file: Path, layer: str, header: Path) -> str | None:
    """Why the file may not include the header."""
    used = layer_of(header)
    if used is None:
        return "which is in no layer"
    if layer == "bindings" and used != PUBLIC and header.parts[:2] != file.parts[:2]:
        return "but a binding may use only the public API and its own files"
    if LAYERS.index(used) > LAYERS.index(layer):
        return f"but {used} is below {layer}"
    if layer in LAYERS[1 : LAYERS.index("lib/ops")] and declares_ops(root, header):
        return f"whose functions are in lib/ops, which is below {layer}"
    return None


def violations(root: Path) -> Iterator[str]:
    files = list(sources(root))
    if not files:
        yield f"{root} holds no C++ files"
    for file in files:
        layer = layer_of(file)
        if layer is None:
            yield f"{file}: the table of layers lacks {file.parent}"
            continue
        for number, header in includes(root, file):
            if reason := objection(root, file, layer, header):
                yield f"{file}:{number}: includes {header}, {reason}"


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sys.exit("\n".join(violations(Path(sys.argv[1]))) or 0)
