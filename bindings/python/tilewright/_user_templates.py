"""Making templates from Python's values, and tuning them."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sysconfig
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePath
from typing import Any

from . import _core
from ._core import Context, UserTemplate
from ._dtypes import DTypeLike, as_dtype


def make_template(
    declaration: Mapping[str, Any] | str, sources: Mapping[str, str | bytes]
) -> UserTemplate:
    """A template from its declaration, and the contents of each file that this names."""
    text = declaration if isinstance(declaration, str) else json.dumps(dict(declaration))
    files = {
        name: each.encode() if isinstance(each, str) else each for name, each in sources.items()
    }
    return _core._make_template(text, files)


def tune(
    template: UserTemplate,
    shapes: Iterable[Mapping[str, int]] | None = None,
    budget: str | float | None = None,
    output: str | os.PathLike[str] | None = None,
    *,
    dtype: DTypeLike | None = None,
    context: Context | None = None,
) -> dict[str, Any]:
    """Runs the `tune` program on a template, and loads the profile. Returns the program's report.

    With `shapes`, only those are tuned. Without, the declared ones are, and they stand for all
    sizes. `budget` is seconds, or a time such as "2m". `output` is by default in the user's folder.
    """
    if not isinstance(template, UserTemplate):
        raise TypeError(
            f"tune takes a UserTemplate, not {type(template).__name__}; for expressions, record "
            "a workload and run the tune program"
        )
    context = context or _core.default_context()
    command = [_program(), "--format=json", "--no-mpi"]
    command += [f"--device={_core.devices().index(context.device)}"]
    for shape in shapes or ():
        command += ["--shape", ",".join(f"{name}={value}" for name, value in shape.items())]
    if budget is not None:
        command += [f"--budget={budget}"]
    if output is not None:
        command += ["--output", os.fspath(output)]
    if dtype is not None:
        command += [f"--dtype={as_dtype(dtype).name}"]

    with tempfile.TemporaryDirectory() as folder:
        command += ["--template", str(_write(template, Path(folder)))]
        done = subprocess.run(command, capture_output=True, errors="replace", check=False)
    if done.returncode != 0:
        raise (ValueError if done.returncode == 2 else RuntimeError)(done.stderr.strip())
    report: dict[str, Any] = json.loads(done.stdout)
    context.load_profile(report["profile"])
    return report


def _program() -> str:
    """The one of this build folder or installation, and else that on the path."""
    folders = [str(Path(_core.__file__).parents[2]), sysconfig.get_path("scripts")]
    found = shutil.which("tune", path=os.pathsep.join(folders + os.get_exec_path()))
    if found is None:
        raise FileNotFoundError("the tune program is not installed")
    return found


def _write(template: UserTemplate, root: Path) -> Path:
    """Lays out the template's files under `root`. Those with absolute names stay where they are."""
    declaration, files = template._files()
    depth = max(PurePath(name).parts.count("..") for name in files)
    folder = root.joinpath(*["in"] * depth)
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        if not PurePath(name).is_absolute():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
    path = folder / f"{template.name}.json"
    path.write_bytes(declaration)
    return path
