#!/usr/bin/env bash
# Shows the main job on a synthetic sample, and fails if any device gives other bits. Usage: demo.sh TIERFOLD_BINARY
set -euo pipefail
binary=$(realpath "${1:?usage: demo.sh TIERFOLD_BINARY}")
cd "$(dirname "$0")/.."
sample=examples/data/weather.csv
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Prints a title and a command, and runs the command.
show() {
  printf '\n# %s\n$ tierfold %s\n' "$1" "${*:2}"
  "$binary" "${@:2}"
}

show "What this machine offers" info
show "A year of rain. The sample is synthetic." reduce $sample --column rain_mm
show "The mean of each column, by season" reduce $sample --by season --op mean --type f32
show "The running total, whose last line has the bits of the sum" scan $sample --column rain_mm |
  awk 'NR <= 7 { print } { last = $0 } END { print "..."; print last }'

printf '\n# The f32 sum of 300,000 numbers, and the SHA-256 of their scan, on each device\n'
awk 'BEGIN { for (i = 1; i <= 300000; i++) printf "%.6f\n", sin(i) + 0.1 }' >"$scratch/numbers.txt"
reference=""

# Takes a label, a cap on the instruction set or "", and options. A device that is missing is passed over.
compare() {
  local tierfold=(env ${2:+"TIERFOLD_ISA=$2"} "$binary") options=("${@:3}") result
  if ! echo 0 | "${tierfold[@]}" reduce - "${options[@]}" &>/dev/null; then
    printf '%-24s not available here\n' "$1"
    return
  fi
  "${tierfold[@]}" scan "$scratch/numbers.txt" --type f32 "${options[@]}" -o "$scratch/scan.npy"
  result=$("${tierfold[@]}" reduce "$scratch/numbers.txt" --type f32 "${options[@]}")
  result+="  $(sha256sum <"$scratch/scan.npy" | cut -c1-16)"
  printf '%-24s %s\n' "$1" "$result"
  if [[ $result != "${reference:=$result}" ]]; then
    echo "demo.sh: '$1' gave other bits" >&2
    exit 1
  fi
}

compare "cpu, 1 thread" "" --threads 1
compare "cpu, 4 threads" "" --threads 4
compare "cpu, baseline vectors" baseline
for device in cuda hip lockstep:32 lockstep:64; do
  compare $device "" --device $device
done
echo "The bits are the same on each."
