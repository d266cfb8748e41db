#!/usr/bin/env bash
# Runs the formatters and linters on all sources, with warnings as errors. Usage: lint.sh SCRATCH_FOLDER
set -euo pipefail
cd "$(dirname "$0")/.."
scratch=$1
failed=0

# Runs a command on the files that match a list of patterns. A failure is noted, so that one run shows all.
on_files() {
  local patterns
  read -ra patterns <<<"$1"
  shift
  git ls-files -z --cached --others --exclude-standard -- "${patterns[@]}" | xargs -0 --no-run-if-empty "$@" ||
    failed=1
}

echo "clang-format"
on_files '*.c *.h *.cu *.cuh *.hip *.cpp *.hpp' clang-format --dry-run --Werror

echo "shellcheck"
on_files '*.sh .ci/run' shellcheck

echo "ruff and mypy"
python_tools=$scratch/venv/bin
if [[ ! -x $python_tools/mypy ]]; then
  python3 -m venv "$scratch/venv"
  "$python_tools/pip" install --quiet ruff==0.17.8 mypy==2.5.0 numpy==2.4.6
fi
on_files '*.py *.pyi' "$python_tools/ruff" check --no-cache --quiet
on_files '*.py *.pyi' "$python_tools/ruff" format --no-cache --quiet --diff
on_files '*.py *.pyi :!tests/' "$python_tools/mypy" --strict --ignore-missing-imports --cache-dir "$scratch/mypy"

# clang-tidy reads the flags of a clang build, which is configured here but never compiled.
echo "clang-tidy"
cmake -S . -B "$scratch" -G Ninja --log-level=WARNING -DCMAKE_C_COMPILER=clang -DTIERFOLD_CUDA=OFF
# The analyzer's default of 225,000 steps a function would take a quarter of the time that CI has.
depth=(-Xclang -analyzer-config -Xclang max-nodes=25000)
# The kernels' templates are checked with two operators. Every definition is checked by itself.
sources='^(?!.*/(built_in|export_kernels)/(?!float_affine|integer_argmax)).*\.c$'
if ! run-clang-tidy -quiet -p "$scratch" "${depth[@]/#/-extra-arg=}" "$sources" >"$scratch/clang-tidy.log" 2>&1; then
  grep -vE 'warnings? generated|clang-tidy.* -p=' "$scratch/clang-tidy.log"
  failed=1
fi
exit $failed
