#!/usr/bin/env bash
# Runs the compiler with the flags that tierfold's <mpi.h> needs. All arguments but these two go to the compiler:
#   -show        prints the command instead
#   -cc=COMMAND  chooses the compiler, as the variable TIERFOLD_@language@ does; -cxx= is the same
set -euo pipefail
bin=$(dirname "$(realpath "$0")")
include=$(realpath -m "$bin/@bin_to_include@")
lib=$(realpath -m "$bin/@bin_to_lib@")
variable=TIERFOLD_@language@
compiler=${!variable:-@compiler@}

arguments=()
show=false links=true has_input=false
executable=(-pie)
for word in "$@"; do
  case $word in
  -show | -showme | --showme) show=true && continue ;;
  -cc=* | -cxx=*) compiler=${word#*=} && continue ;;
  -c | -S | -E | -M | -MM | -r | -fsyntax-only) links=false ;;
  -shared) executable=() ;;
  -static | -static-pie)
    echo "${0##*/}: $word is not supported: the dynamic loader makes each rank's copy of the program" >&2
    exit 1
    ;;
  - | -l* | [!-]*) has_input=true ;;
  esac
  arguments+=("$word")
done

read -ra command <<<"$compiler"
# With -fPIC the program uses a shared library's variables where they are, and keeps no copies that could go stale.
command+=("-I$include/tierfold/mpi" -fPIC -fno-semantic-interposition)
if $links && ($has_input || $show); then
  command+=("${executable[@]}" "${arguments[@]}" "-I$include" "-L$lib" "-Wl,-rpath,$lib")
  command+=(-ltierfold_mpi_names -ltierfold_mpi -ltierfold_endpoints -ltierfold -pthread)
else
  command+=("${arguments[@]}" "-I$include")
fi
$show || exec "${command[@]}"

for i in "${!command[@]}"; do
  [[ ${command[i]} =~ ^[[:alnum:]_+=,./:%@-]+$ ]] || command[i]=${command[i]@Q}
done
echo "${command[*]}"
