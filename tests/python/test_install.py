"""pip gives a working package outside the checkout. Run with `test.sh -m install`."""

import importlib.util
import os
import subprocess
import sys

import pytest

from support import ROOT

pytestmark = [
    pytest.mark.install,
    pytest.mark.skipif(not importlib.util.find_spec("ensurepip"), reason="needs pip"),
]

PROGRAM = """
import pathlib, sys
import tilewright as tw
package = pathlib.Path(tw.__file__).parent
assert package.is_relative_to(sys.prefix)
assert (package / "py.typed").exists() and (package / "_core.pyi").exists()
assert (tw.eye(3) @ tw.ones((3, 2)) + 1).tolist() == [[2, 2]] * 3
"""


@pytest.mark.parametrize("source", [str(ROOT), f"git+{ROOT.as_uri()}"], ids=["folder", "git"])
def test_pip_install(source, tmp_path):
    if source.startswith("git+") and not (ROOT / ".git").exists():
        pytest.skip("not a git checkout")
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    programs = tmp_path / "venv" / "bin"

    def run(*command):
        subprocess.run(command, cwd=tmp_path, env=environment, check=True)

    run(sys.executable, "-m", "venv", "venv")
    run(programs / "pip", "install", source)
    run(programs / "python", "-c", PROGRAM)
    run(programs / "tune", "devices")
