# Sourced by test.sh and lint.sh. Makes a virtual environment under build/, and adds the Python
# package to the build that is already there, so that the library is not compiled again.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=${TILEWRIGHT_BUILD:-$root/build}
venv=$build/venv
python=${PYTHON:-python3}
cd "$root"

has_python() {
  "$python" -c 'import ensurepip, os, sysconfig
assert os.path.exists(sysconfig.get_path("include") + "/Python.h")' 2>/dev/null
}

if ! has_python; then
  if ! command -v apt-get >/dev/null; then
    echo "$python needs its headers and the venv module; PYTHON names another interpreter" >&2
    exit 1
  fi
  as_root=()
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install --yes --no-install-recommends python3-dev python3-venv
  python=/usr/bin/python3
fi

if ! cmp -s bindings/python/requirements.txt "$venv/requirements.txt"; then
  "$python" -m venv "$venv"
  "$venv/bin/pip" install --quiet --disable-pip-version-check -r bindings/python/requirements.txt
  cp bindings/python/requirements.txt "$venv/requirements.txt"
fi

if command -v ccache >/dev/null; then export CMAKE_CXX_COMPILER_LAUNCHER=ccache; fi
cmake -S "$root" -B "$build" -DTILEWRIGHT_PYTHON=ON -DTILEWRIGHT_STABLE_ABI=ON \
  -DPython_EXECUTABLE="$venv/bin/python"
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}
