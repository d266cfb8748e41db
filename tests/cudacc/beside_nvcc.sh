#!/usr/bin/env bash
# Builds the test programs with nvcc, and holds what they print on a GPU to the .txt files. Usage: beside_nvcc.sh NVCC
set -euo pipefail
cd "$(dirname "$0")"
nvcc=$1
if ! nvidia-smi -L >/dev/null 2>&1; then
  echo "skipped: no GPU"
  exit 77
fi
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

# check NAME [FLAG]
check() {
  "$nvcc" -arch=native --extended-lambda -I../../include "${@:2}" "$1.cu" -o "$scratch/$*"
  "$scratch/$*" | diff "$1.txt" -
  echo "the same: $*"
}

jobs=()
for name in language warps numbers classes same_bits; do
  check $name &
  jobs+=($!)
done
check classes -DTIERFOLD_CLASSES &
failed=0
for job in "${jobs[@]}" $!; do wait "$job" || failed=1; done
exit $failed
