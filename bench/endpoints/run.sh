#!/usr/bin/env bash
# Measures endpoints beside each MPI that the build found, on this machine alone. Usage: bench_endpoints [SUBSTRING]
# TIERFOLD_BENCH_RANKS sets the ranks: by default 16, or one for each core if there are fewer.
set -uo pipefail
cores=$(nproc)
ranks=${TIERFOLD_BENCH_RANKS:-$((cores < 16 ? cores : 16))}

# Each process binds itself to its core, since the first must also know the others for its threads.
# shellcheck disable=SC2054 # the commas are Open MPI's
openmpi=(--allow-run-as-root --oversubscribe --bind-to none --mca mpi_yield_when_idle 0 --mca pml ob1 --mca btl self,vader)
mpich=(-genv FI_PROVIDER tcp -genv FI_TCP_IFACE lo)

shopt -s nullglob
launchers=("$(dirname "$0")"/endpoints_beside_*.mpiexec)
if ((${#launchers[@]} == 0 || ranks < 2 || ranks > cores)); then
  echo "skipped: endpoints are measured beside an MPI, with two or more ranks and a core for each"
  exit 77
fi

failed=0
for launcher in "${launchers[@]}"; do
  if [[ $launcher == *openmpi.mpiexec ]]; then flags=("${openmpi[@]}"); else flags=("${mpich[@]}"); fi
  "$(<"$launcher")" "${flags[@]}" -n "$ranks" "${launcher%.mpiexec}" "$@" </dev/null || failed=1
  echo
done
exit $failed
