#!/usr/bin/env bash
# Installs the Python package in each way that a user would, and uses it from outside the checkout.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# The working tree as a fresh repository, so that the builds leave nothing in the real one.
mkdir checkout
git -C "$here/../.." ls-files -z --cached --others --exclude-standard |
  tar --directory "$here/../.." --null --ignore-failed-read --files-from - --create | tar --directory checkout --extract
git -C checkout init --quiet
git -C checkout add --all
git -C checkout -c user.name=check -c user.email=check@invalid commit --quiet --message check

# The README's programs in Python. Those with PyTorch run in tests/manual.
awk '/^```python/ { file = "readme" ++count ".py"; next } /^```/ { file = "" } file { print >file }' checkout/README.md
mapfile -t programs < <(grep --files-without-match 'import torch' readme*.py)
((${#programs[@]} > 0))

python3 -m venv venv
PATH=$scratch/venv/bin:$PATH
pip install --quiet --no-compile numpy build scikit-build-core

# Each build lies in build/ of its own copy of the source, and has the flags of .ci/run's stage `test`. So ccache sees
# the same commands and relative paths as there, and compiles little.
export TMPDIR=$scratch CCACHE_BASEDIR=$scratch CC=cc CMAKE_C_COMPILER_LAUNCHER=ccache CMAKE_CUDA_COMPILER_LAUNCHER=ccache
export SKBUILD_BUILD_DIR=build CMAKE_ARGS=-DTIERFOLD_WERROR=ON SKBUILD_CMAKE_DEFINE=TIERFOLD_CUDA=OFF

# use PATTERN...: the package and the command work, and `tierfold info` has a line for each pattern.
use() {
  for program in "$here/consumer.py" "${programs[@]}"; do python "$program"; done
  test "$(printf 'name,v\n"Diaz, Ana",1\nBen,"5"\n' | tierfold reduce -)" = 6
  for pattern in "$@"; do
    grep -qE "$pattern" <<<"$(tierfold info)" || { tierfold info && echo "no line matches: $pattern" && false; }
  done
  pip uninstall --quiet --yes tierfold
}

echo "pip, from the checkout"
cuda='^cuda +unavailable: tierfold was built without'
if command -v nvcc >/dev/null; then cuda='^cuda +(NVIDIA|unavailable: no NVIDIA driver)'; fi
SKBUILD_CMAKE_DEFINE=TIERFOLD_CUDA=ON pip install --quiet ./checkout
use "$cuda"

echo "pip, from a git URL"
pip install --quiet "git+file://$scratch/checkout"
use

echo "pip, from an sdist, on a machine with a C compiler alone"
python -m build --sdist --no-isolation --outdir dist checkout >/dev/null
bare='CMAKE_DISABLE_FIND_PACKAGE_OpenMP=ON;CMAKE_CUDA_COMPILER=NOTFOUND'
CXX=false SKBUILD_CMAKE_DEFINE=$bare pip install --quiet --no-build-isolation dist/*.tar.gz
use '^cuda +unavailable' '^mpi +left out'

echo "pip, from a wheel, with the source gone"
python -m build --wheel --no-isolation --outdir dist checkout >/dev/null
rm -rf checkout
pip install --quiet dist/*-cp311-abi3-*.whl
use
