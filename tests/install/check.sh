#!/usr/bin/env bash
# Installs a finished build, moves the prefix, and uses it as a user would. Usage: check.sh BUILD
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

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

# consume FOLDER CMAKE_FLAG...
consume() {
  local folder=$scratch/$1
  shift
  cmake -S "$here" -B "$folder" -G Ninja --log-level=WARNING "$@" >/dev/null
  cmake --build "$folder" -- --quiet
  "$folder/with_tierfold"
  "$folder/with_tierfold_static"
}
echo "find_package"
consume found -DCMAKE_PREFIX_PATH="$prefix"
echo "FetchContent"
consume fetched -DFETCH_FROM="$here/../.." -DTIERFOLD_CUDA=OFF -DTIERFOLD_HIP=OFF

echo "tierfold-mpicc and tierfold-mpirun"
"$prefix/bin/tierfold-mpicc" "$here/../../examples/mpi/pi.c" -o "$scratch/pi"
"$prefix/bin/tierfold-mpirun" -n 3 "$scratch/pi"
[[ ! -e $prefix/include/mpi.h ]] || fail "mpi.h must not shadow a real MPI's"

echo "exported symbols, dependencies and size"
declared=$(find "$prefix/include" -name '*.h' -exec cat {} + | tr '\n' ' ' |
  grep -oP 'TIER_API [^;#]*?\K\btier_\w+(?=[(;])' | sort -u)
exported=$(nm --dynamic --defined-only --format=just-symbols "$library" | sort -u)
diff <(echo "$declared") <(echo "$exported") || fail "the headers (<) and the library's exports (>) differ"
needed=$(readelf --dynamic "$library" | grep NEEDED)
if grep -iE 'cuda|hip|mpi|stdc\+\+' <<<"$needed"; then fail "libtierfold must link no GPU, MPI or C++ library"; fi
foreign=$(nm --extern-only --defined-only --format=just-symbols "$libdir/libtierfold.a" | grep -viE '^(tier_|\.gomp_|$)|:$' || true)
[[ -z $foreign ]] || fail "names in libtierfold.a that could clash with a user's: $foreign"
size=$(stat --dereference --format=%s "$library")
((size < 5 * 1024 * 1024)) || fail "libtierfold.so has $size bytes, and must stay under 5 MiB"
echo "libtierfold.so: $(wc -l <<<"$exported") symbols, $((size / 1024)) KiB"
