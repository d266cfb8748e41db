#!/usr/bin/env bash
# Makes sure that there is an MPI for the tests and benchmarks: the one already present, or else conda-forge's MPICH and
# Open MPI in ~/.cache/tierfold, or else Debian's MPICH. cmake/mpi.cmake looks in the same places.
set -euo pipefail

if command -v mpicc >/dev/null; then
  exit 0
elif ! command -v micromamba >/dev/null; then
  exec "$(dirname "$0")/setup.sh" mpi
fi

for mpi in openmpi mpich; do
  prefix=$HOME/.cache/tierfold/$mpi
  [[ ! -x $prefix/bin/mpicc ]] || continue
  echo "Installing $mpi from conda-forge into $prefix"
  if ! micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$mpi" >/dev/null; then
    rm -rf "$prefix"
    exit 1
  fi
done
