"""Making templates from Python's values, and tuning templates and expressions."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sysconfig
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path, PurePath
from typing import Any

from . import _core
from ._core import Array, Context, Statement, UserTemplate
from ._dtypes import DTypeLike, as_dtype

Work = Array | Statement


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
    work: UserTemplate | Work | Sequence[Work],
    shapes: Iterable[Mapping[str, int]] | None = None,
    budget: str | float | None = None,
    output: str | os.PathLike[str] | None = None,
    *,
    dtype: DTypeLike | None = None,
    context: Context | None = None,
) -> dict[str, Any]:
    """Runs the `tune` program, and loads the profile. Returns the program's report.

    `work` is a template, or else pending arrays or statements, whose steps are tuned. With
    `shapes`, a template is tuned for only those. Without, it is for the declared ones, which stand
    for all sizes. `budget` is seconds, or a time such as "2m". `output` is by default in the user's
    folder.
    """
    if not isinstance(work, UserTemplate):
        if shapes is not None or dtype is not None:
            raise TypeError("tune: shapes and dtype are for a template; an expression has its own")
        recording, own_context = _record(work)
        context = context or own_context
    context = context or _core.default_context()
    command = [tune_program(), "--format=json", "--no-mpi"]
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
        if isinstance(work, UserTemplate):
            command += ["--template", str(_write(work, Path(folder)))]
        else:
            Path(folder, "expressions.csv").write_text(recording, "utf-8")
            command += ["--workload", str(Path(folder, "expressions.csv"))]
        done = subprocess.run(command, capture_output=True, errors="replace", check=False)
    if done.returncode != 0:
        raise (ValueError if done.returncode == 2 else RuntimeError)(done.stderr.strip())
    report: dict[str, Any] = json.loads(done.stdout)
    context.load_profile(report["profile"])
    return report


def _record(work: Work | Sequence[Work]) -> tuple[str, Context]:
    """The recording of one run of each, and their context."""
    items = list(work) if isinstance(work, (list, tuple)) else [work]
    texts, contexts = [], []
    for item in items:
        if not isinstance(item, (Array, Statement)):
            raise TypeError(
                "tune takes a UserTemplate, or pending arrays or statements, not "
                + type(item).__name__
            )
        if not _core.explain(item):
            raise ValueError("tune: an array that has been computed has no steps left to tune")
        texts.append(_core.recording_of(item))
        contexts.append(item.context if isinstance(item, Array) else item.target.context)
    if not contexts or any(each != contexts[0] for each in contexts):
        raise ValueError("tune takes one or more expressions, all of one context")
    return "".join(texts), contexts[0]


def tune_program() -> str:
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
