"""The rows of report.h, for the benchmarks that are written in Python."""

import csv
import os
import statistics
import sys
from collections.abc import Sequence

COLUMNS = "row,peer,ours_us,ours_spread,peer_us,peer_spread,copy_us,target_speed,right,device"


def spread(samples: Sequence[float]) -> float:
    """The distance between the quartiles, over the median."""
    ordered = sorted(samples)
    quarter = len(ordered) // 4
    return (ordered[-1 - quarter] - ordered[quarter]) / statistics.median(ordered)


def pytorch_title(version: str) -> str:
    return f"PyTorch {version.partition('+')[0]}"


class Report:
    """Prints rows, and appends them to the file that TIERFOLD_BENCH_CSV names."""

    def __init__(self, device: str) -> None:
        self.device = device
        self.wrong = 0
        print(f"tierfold on {device}")
        print(
            f"{'median times in us':52} {'peer':16} {'ours':>10} spread {'peer':>10} {'copy':>10}  {'ratio':14} target"
        )

    @staticmethod
    def wants(name: str) -> bool:
        """Whether the program's argument, a substring, selects this row."""
        return len(sys.argv) < 2 or sys.argv[1] in name

    def row(
        self,
        name: str,
        peer_name: str,
        ours: Sequence[float],
        peer: Sequence[float],
        *,
        right: bool,
        copy: float = 0,
        faster: float = 0,
    ) -> None:
        """Takes samples in microseconds. The row aims to be `faster` times as fast as its peer."""
        our_time, peer_time = statistics.median(ours), statistics.median(peer)
        speed = peer_time / our_time
        verdict = f"  >= {faster:<4.3g} {'met' if speed >= faster else 'MISSED'}" if faster else ""
        print(
            f"{name:52} {peer_name:16} {our_time:10.2f} {spread(ours):6.0%} {peer_time:10.2f} {copy:10.2f}"
            f"  {speed:6.2f}x speed{verdict}{'' if right else '  AN OUTPUT IS WRONG'}",
            flush=True,
        )
        self.wrong += not right
        if path := os.environ.get("TIERFOLD_BENCH_CSV"):
            with open(path, "a", newline="") as file:
                if file.tell() == 0:
                    print(COLUMNS, file=file)
                numbers = [f"{x:.5g}" for x in (our_time, spread(ours), peer_time, spread(peer), copy, faster)]
                csv.writer(file, lineterminator="\n").writerow([name, peer_name, *numbers, int(right), self.device])

    def finish(self) -> int:
        """The exit status: a wrong output fails, a missed target does not."""
        return 1 if self.wrong else 0
