#!/usr/bin/env bash
# Checks that programs all print one line, on each of several numbers of ranks. Usage: same_bits.sh [MPIEXEC PROGRAM]...
# MPIEXEC is the words of a command, up to the number of ranks.
set -euo pipefail
first=""
while (($# > 0)); do
  read -ra mpiexec <<<"$1"
  for ranks in 1 2 3 4 6; do
    line=$("${mpiexec[@]}" "$ranks" "$2")
    echo "${2##*/} on $ranks: $line"
    [[ $line == *bits* && $line == "${first:=$line}" ]] || exit 1
  done
  shift 2
done
