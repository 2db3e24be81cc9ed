#!/usr/bin/env bash
# Checks the Python files with ruff and mypy, and the extension module's with clang-tidy.
set -euo pipefail
source "$(dirname "${BASH_SOURCE[0]}")/environment.sh"

"$venv/bin/ruff" format --check .
"$venv/bin/ruff" check .
"$venv/bin/mypy"
printf '%s\0' "$root"/bindings/python/src/*.cpp |
  xargs -0 -n 1 -P "$jobs" clang-tidy -p "$build" --quiet --extra-arg=-fno-caret-diagnostics
