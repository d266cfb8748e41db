#!/usr/bin/env bash
# Runs every benchmark of a build folder, and leaves results.csv and its plots in BUILD/results.
# Usage: run.sh BUILD [SUBSTRING], which selects rows by name.
set -uo pipefail
build=$1
shift

results=$build/results
export TIERFOLD_BENCH_CSV=$results/results.csv
mkdir -p "$results" && : >"$TIERFOLD_BENCH_CSV" || exit
rm -f "$results"/*.svg

failed=0
run() {
  "$@"
  case $? in 0 | 77) ;; *) failed=1 ;; esac
  echo
}

for program in "$build"/bin/bench_*; do run "$program" "$@"; done
# The first python3 on PATH may be a private one, without the system's matplotlib.
PATH=/usr/bin:$PATH run "$(dirname "$0")/plot.py" "$TIERFOLD_BENCH_CSV" "$results"
exit $failed
