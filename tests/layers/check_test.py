"""The check of layers passes a small, orderly tree, and catches each kind of violation in it."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ORDERLY = {
    "include/tilewright/array.hpp": "#include <vector>",
    "include/tilewright/linalg.hpp": "#include <tilewright/array.hpp>",
    "include/tilewright/tilewright.hpp": "#include <tilewright/linalg.hpp>",
    "lib/core/layout.hpp": "#include <tilewright/array.hpp>",
    "lib/runtime/session.hpp": '#include "core/layout.hpp"\n#include "templates/gemm/gemm.hpp"',
    "lib/ops/linalg.cpp": '#include <tilewright/linalg.hpp>\n#include "runtime/session.hpp"',
    "templates/gemm/gemm.hpp": '#include "core/layout.hpp"',
    "tuner/main.cpp": '#include "tuner/generated.h"\n#include <tilewright/tilewright.hpp>',
    "bindings/clblast/call.hpp": "#include <tilewright/tilewright.hpp>",
    "bindings/clblast/call.cpp": '#include "call.hpp"',
    "tests/support.hpp": '#include "runtime/session.hpp"',
    "build/CMakeCache.txt": "",
    "build/generated.cpp": '#include "runtime/session.hpp"',
}

# A further file, its text, and what the check must say about it.
VIOLATIONS = [
    ("lib/core/x.cpp", '\n#include "runtime/session.hpp"', ":2: includes lib/runtime/session.hpp"),
    ("lib/core/x.cpp", '# include "../runtime/session.hpp"', "lib/runtime is below lib/core"),
    ("lib/core/x.cpp", "#include <runtime/session.hpp>", "lib/runtime is below lib/core"),
    ("lib/planner/x.cpp", '#include "templates/gemm/gemm.hpp"', "templates is below lib/planner"),
    ("lib/ops/x.cpp", '#include "tuner/generated.h"', "tuner is below lib/ops"),
    ("include/tilewright/x.hpp", '#include "core/layout.hpp"', "lib/core is below include"),
    ("templates/gemm/x.cpp", "#include <tilewright/linalg.hpp>", "functions are in lib/ops"),
    ("lib/runtime/x.cpp", "#include <tilewright/tilewright.hpp>", "functions are in lib/ops"),
    ("bindings/clblast/x.cpp", '#include "core/layout.hpp"', "only the public API"),
    ("bindings/python/x.cpp", '#include "bindings/clblast/call.hpp"', "only the public API"),
    ("tuner/x.cpp", '#include "tests/support.hpp"', "in no layer"),
    ("lib/extras/x.cpp", "", "lacks lib/extras"),
    ("extras/x.hpp", "", "lacks extras"),
]


def check(files: dict[str, str]) -> subprocess.CompletedProcess[str]:
    with tempfile.TemporaryDirectory() as root:
        for name, text in files.items():
            Path(root, name).parent.mkdir(parents=True, exist_ok=True)
            Path(root, name).write_text(text)
        command = [sys.executable, str(Path(__file__).with_name("check.py")), root]
        return subprocess.run(command, capture_output=True, text=True)


class Check(unittest.TestCase):
    def test_passes_an_orderly_tree(self) -> None:
        result = check(ORDERLY)
        self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_fails_an_empty_tree(self) -> None:
        self.assertEqual(check({}).returncode, 1)

    def test_names_each_violation(self) -> None:
        for name, text, complaint in VIOLATIONS:
            with self.subTest(name=name, text=text):
                result = check({**ORDERLY, name: text})
                self.assertEqual(result.returncode, 1)
                [line] = result.stderr.splitlines()
                self.assertTrue(line.startswith(name), line)
                self.assertIn(complaint, line)


if __name__ == "__main__":
    unittest.main()
