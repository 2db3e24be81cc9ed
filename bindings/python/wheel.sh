#!/usr/bin/env bash
# Builds a wheel into dist/, with the libraries that it needs inside, and tries it in a new
# environment outside the checkout.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
work=$root/build/wheel

"${PYTHON:-python3}" -m venv "$work/venv"
PATH=$work/venv/bin:$PATH
pip install --quiet --upgrade pip auditwheel patchelf

if command -v ccache >/dev/null; then export CMAKE_CXX_COMPILER_LAUNCHER=ccache; fi
rm -rf "$work/plain" "$work/repaired"
# The licences of the others' code that ends up inside.
tail -n +1 /usr/share/doc/{ocl-icd-libopencl1,opencl-clhpp-headers,libfmt-dev}/copyright \
  /usr/share/doc/{nlohmann-json3-dev,libcli11-dev}/copyright >"$work/NOTICES"
pip wheel --verbose --no-deps --wheel-dir "$work/plain" --config-settings build-dir="$work/cmake" \
  --config-settings cmake.define.TILEWRIGHT_NOTICES="$work/NOTICES" "$root" >&2
auditwheel repair --wheel-dir "$work/repaired" "$work"/plain/*.whl >&2
auditwheel show "$work"/repaired/*.whl >&2

trial=$(mktemp -d)
trap 'rm -rf "$trial"' EXIT
python -m venv "$trial/venv"
(
  cd "$trial"
  unset PYTHONPATH
  export PATH=$trial/venv/bin:$PATH XDG_DATA_HOME=$trial XDG_CACHE_HOME=$trial
  pip install --quiet --disable-pip-version-check --only-binary :all: "$work"/repaired/*.whl
  tune --template gemm_nn --shape 96x80x64 --budget 10s
  python - <<'PYTHON'
import tilewright as tw

product = tw.ones((96, 64)) @ tw.ones((64, 80))
(step,) = tw.explain(product)
assert "tuned for this shape" in step.origin, step.origin
assert tw.all(product == 64)
PYTHON
) >&2

mkdir -p "$root/dist"
cp "$work"/repaired/*.whl "$root/dist"
echo "dist/$(basename "$work"/repaired/*.whl)"
