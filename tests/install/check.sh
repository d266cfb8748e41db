#!/usr/bin/env bash
# Installs a finished build, moves the prefix, and uses it as a user would; then the Python package likewise.
# Usage: check.sh BUILD
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'wait; rm -rf "$scratch"' EXIT

# Meanwhile, since pip mostly keeps to one core.
"$here/python.sh" >"$scratch/python.log" 2>&1 &
python_checks=$!

fail() {
  echo "install check: $*" >&2
  exit 1
}

cmake --install "$1" --prefix "$scratch/first" >/dev/null
prefix=$scratch/moved
mv "$scratch/first" "$prefix"
library=$(find "$prefix" -name libtierfold.so)
libdir=$(dirname "$library")

echo "the command"
"$prefix/bin/tierfold" --version

echo "pkg-config, shared and static"
export PKG_CONFIG_PATH=$libdir/pkgconfig
read -ra shared <<<"$(pkg-config --cflags --libs tierfold)"
read -ra static <<<"$(pkg-config --static --cflags --libs tierfold)"
cc -std=c11 -Wall -Wextra -Wpedantic -Werror "$here/consumer.c" "${shared[@]}" -o "$scratch/shared"
c++ -x c++ -Wall -Wextra -Werror "$here/consumer.c" "${shared[@]}" -o "$scratch/shared++"
cc "$here/consumer.c" "${static[@]/#-ltierfold/-l:libtierfold.a}" -o "$scratch/static"
LD_LIBRARY_PATH=$libdir "$scratch/shared"
LD_LIBRARY_PATH=$libdir "$scratch/shared++"
"$scratch/static"
read -ra endpoints <<<"$(pkg-config --cflags --libs tierfold_endpoints)"
cc -std=c11 -Wall -Wextra -Wpedantic -Werror "$here/ranks.c" "${endpoints[@]}" -o "$scratch/ranks"
LD_LIBRARY_PATH=$libdir "$scratch/ranks"
if pkg-config --exists tierfold_fortran; then
  read -ra fortran <<<"$(pkg-config --cflags --libs tierfold_fortran)"
  gfortran "$here/consumer.f90" "${fortran[@]}" -o "$scratch/fortran"
  LD_LIBRARY_PATH=$libdir "$scratch/fortran"
fi
[[ $(pkg-config --cflags --libs tierfold_endpoints) != *-lmpi* ]] || fail "an MPI's flags would win over its user's"

# consume FOLDER CMAKE_FLAG...
consume() {
  local folder=$scratch/$1
  shift
  cmake -S "$here" -B "$folder" -G Ninja --log-level=WARNING "$@" >/dev/null
  cmake --build "$folder" --target programs -- --quiet
  for program in "$folder"/with_*; do "$program"; done
}
echo "find_package"
consume found -DCMAKE_PREFIX_PATH="$prefix"
echo "FetchContent"
consume fetched -DFETCH_FROM="$here/../.." -DTIERFOLD_CUDA=OFF -DTIERFOLD_HIP=OFF

echo "configuring with a C compiler alone"
CXX=false cmake -S "$here/../.." -B "$scratch/bare" -G Ninja -DTIERFOLD_{CUDA,HIP,MPI}=OFF \
  -DCMAKE_DISABLE_FIND_PACKAGE_{OpenMP,cmocka,Python}=ON >/dev/null

echo "tierfold-mpicc and tierfold-mpirun"
"$prefix/bin/tierfold-mpicc" "$here/../../examples/mpi/pi.c" -o "$scratch/pi"
"$prefix/bin/tierfold-mpirun" -n 3 "$scratch/pi"
[[ ! -e $prefix/include/mpi.h ]] || fail "mpi.h must not shadow a real MPI's"

echo "tierfold-cudacc"
"$prefix/bin/tierfold-cudacc" -run "$here/../cudacc/waves.hip" -o "$scratch/waves"

echo "exported symbols, dependencies and size"
endpoints_library=$libdir/libtierfold_endpoints.so
# endpoints_mpi.h defines its names in the user's program.
declared=$(find "$prefix/include" -name '*.h' ! -name endpoints_mpi.h ! -path '*/mpi/*' -exec cat {} + | tr '\n' ' ' |
  grep -oP 'TIER_API [^;#]*?\K\btier_\w+(?=[(;])' | sort -u)
exported=$(nm --dynamic --defined-only --format=just-symbols "$library" "$endpoints_library" | grep -vE ':$|^tier_private_' |
  grep . | sort -u)
diff <(echo "$declared") <(echo "$exported") || fail "the headers (<) and the libraries' exports (>) differ"
needed=$(readelf --dynamic "$library" "$endpoints_library" | grep NEEDED)
if grep -iE 'cuda|hip|mpi|stdc\+\+' <<<"$needed"; then fail "the libraries must link no GPU, MPI or C++ library"; fi
foreign=$(nm --extern-only --defined-only --format=just-symbols "$libdir/libtierfold.a" | grep -viE '^(tier_|\.gomp_|$)|:$' || true)
[[ -z $foreign ]] || fail "names in libtierfold.a that could clash with a user's: $foreign"
size=$(stat --dereference --format=%s "$library")
((size < 5 * 1024 * 1024)) || fail "libtierfold.so has $size bytes, and must stay under 5 MiB"
echo "$(wc -l <<<"$exported") symbols; libtierfold.so has $((size / 1024)) KiB"

status=0
wait $python_checks || status=$?
cat "$scratch/python.log"
((status == 0)) || fail "the Python package failed"
