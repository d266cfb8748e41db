#!/usr/bin/env bash
# Runs every benchmark of a build folder. Usage: run.sh BUILD [SUBSTRING], which selects rows by name.
set -uo pipefail
build=$1
shift

failed=0
run() {
  "$@"
  case $? in 0 | 77) ;; *) failed=1 ;; esac
  echo
}

for program in "$build"/bin/bench_*; do run "$program" "$@"; done
exit $failed
