#!/usr/bin/env bash
# Installs the Debian packages that are missing for a job. Usage: setup.sh [build] [test] [bench] [mpi] [lint] [ci]
# The CUDA toolkit is optional, and is left to the user: the build takes it up when nvcc is on PATH.
set -euo pipefail

packages=()
for job in "$@"; do
  case $job in
    build) packages+=(gcc g++ libc6-dev make cmake ninja-build pkg-config libcmocka-dev libmpfr-dev) ;;
    test) packages+=(python3-dev python3-numpy python3-pytest python3-venv gfortran libfftw3-dev libnetcdf-dev) ;;
    bench) packages+=(libtbb-dev python3-dev python3-matplotlib python3-venv) ;;
    mpi) packages+=(libmpich-dev mpich) ;; # for mpi.sh, which prefers other sources
    lint) packages+=(git clang clang-format clang-tidy libomp-dev shellcheck python3-venv) ;;
    ci) packages+=(ccache libamdhip64-dev lld clang-tools qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross) ;;
    *)
      echo "setup.sh: unknown job '$job'; the jobs are build, test, bench, mpi, lint and ci" >&2
      exit 2
      ;;
  esac
done

if ! command -v apt-get >/dev/null; then
  echo "This system has no apt-get, so nothing is installed. If the next step fails, install your"
  echo "system's equivalents of these Debian packages: ${packages[*]}"
  exit 0
fi

missing=()
for package in "${packages[@]}"; do
  status=$(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null || true)
  [[ $status == installed* ]] || missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0

as_root=()
if ((EUID != 0)); then
  if ! command -v sudo >/dev/null; then
    echo "Packages are missing, and there is no sudo. As root, run:" >&2
    echo "  apt-get update && apt-get install --no-install-recommends ${missing[*]}" >&2
    exit 1
  fi
  as_root=(sudo)
fi

echo "Installing: ${missing[*]}"
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}"
