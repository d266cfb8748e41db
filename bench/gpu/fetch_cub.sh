#!/usr/bin/env bash
# Installs the newest CUB that PyPI has into a build folder, where the benchmark looks for it. Usage: fetch_cub.sh BUILD
set -euo pipefail
folder=$1/newest-cub
if [[ -d $folder ]] || ! command -v nvcc >/dev/null; then exit; fi
python3 -m pip install --quiet --no-deps --target "$folder" cuda-cccl ||
  echo "The newest CUB could not be fetched, so only the toolkit's will run."
