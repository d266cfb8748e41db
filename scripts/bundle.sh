#!/usr/bin/env bash
# Copies built programs, with every library that they need beyond the C runtime, into a folder that runs
# anywhere, such as on a machine with a GPU. Usage: bundle.sh BUILD DESTINATION [PROGRAM...], by default all.
set -euo pipefail
build=$1
destination=$2
shift 2

programs=("${@/#/$build/bin/}")
(($# > 0)) || programs=("$build"/bin/*)
mkdir -p "$destination/bin" "$destination/lib"
cp "${programs[@]}" "$destination/bin"
cp --no-dereference "$build"/lib/*.so* "$destination/lib"
# Programs look in ../lib. ldd fails on a script, which needs nothing.
{ ldd "${programs[@]}" 2>/dev/null || true; } | awk '$1 ~ /^lib(cmocka|gmp|mpfr|gomp|omp|tbb)\./ { print $3 }' |
  sort -u | xargs --no-run-if-empty cp --target-directory "$destination/lib"
