#!/usr/bin/env bash
# Runs a program on two processes of each of two hosts. The hosts are network namespaces with names of their own, joined
# by a veth pair and by nothing else, so it needs root and iproute2. Usage: two_hosts.sh MPIEXEC PROGRAM [ARGUMENT...]
set -euo pipefail

# mpiexec calls this script back, in place of ssh.
if [[ -v TIERFOLD_HOSTS ]]; then
  while [[ $1 == -* ]]; do shift; done
  name=$TIERFOLD_HOSTS-${1##*.}
  exec ip netns exec "$name" unshare --uts sh -c "hostname $name && ${*:2}"
fi

mpiexec=$1
shift
self=$(realpath "$0")
export TIERFOLD_HOSTS=tierfold$$
first=$TIERFOLD_HOSTS-1 second=$TIERFOLD_HOSTS-2
trap 'ip netns delete "$first"; ip netns delete "$second"' EXIT
ip netns add "$first"
ip netns add "$second"
ip link add wire netns "$first" type veth peer wire netns "$second"
for host in 1 2; do
  ip -netns "$TIERFOLD_HOSTS-$host" address add "10.0.0.$host/24" dev wire
  ip -netns "$TIERFOLD_HOSTS-$host" link set wire up
  ip -netns "$TIERFOLD_HOSTS-$host" link set lo up
done
sleep 2 # until the link is reported as running

if [[ $("$mpiexec" --version) == *HYDRA* ]]; then
  flags=(-launcher ssh -launcher-exec "$self" -iface wire -genv FI_PROVIDER tcp -genv FI_TCP_IFACE wire
    -genv UCX_TLS "tcp,self" -hosts)
else
  # shellcheck disable=SC2054 # the commas are Open MPI's
  flags=(--allow-run-as-root --bind-to none --mca plm_rsh_agent "$self" --mca pml ob1 --mca btl self,sm,tcp
    --mca mpi_yield_when_idle 1 --host)
fi
"$self" 10.0.0.1 "$(printf '%q ' "$mpiexec" "${flags[@]}" 10.0.0.1:2,10.0.0.2:2 -n 4 "$@")"
ip netns exec "$second" cat /sys/class/net/wire/statistics/rx_bytes | sed 's/$/ bytes came to the second host/'
