"""Time the commands as a user types them, and replay on a short and a long recording.

python benchmarks/commands.py [--recording DIR]
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import tyro

from policy_nodes.drill.live_stack import LiveStack
from policy_nodes.ros.client import until
from surefoot.cli.report import print_table

_REPEATS = 5
Row = tuple[str, float]


def _run(*words: object) -> tuple[float, int, str]:
    """Seconds, peak memory [MB] and output."""
    started = time.monotonic()
    process = subprocess.Popen([sys.executable, *map(str, words)], stdout=subprocess.PIPE, text=True)
    output, (_, status, usage) = process.stdout.read(), os.wait4(process.pid, 0)
    assert status == 0, words
    return time.monotonic() - started, usage.ru_maxrss // 1000, output


def _typed(line: str, *more: object, repeats: int = _REPEATS) -> Row:
    return line, statistics.median(_run("-m", "surefoot", *line.split(), *more)[0] for _ in range(repeats))


def _with_a_stack(robot: str, policy: str) -> list[Row]:
    started, stack = time.monotonic(), LiveStack(robot, policy, console="127.0.0.1")
    until(lambda: stack.folder.read("state"), 60)
    rows, where = [("run, until ready to stand", time.monotonic() - started)], ("--namespace", stack.folder.namespace)
    with stack:
        rows += [_typed(line, *where) for line in ("status", f"swap {policy}", "rollback")]
        stack.motors("none")
        started = time.monotonic()
        _typed("stop", *where, repeats=1)
        time.sleep(0.3)
        rows.append(("stop, until the motors damp", stack.motors().damped_at - started))
    return [(f"{robot}: {name}", seconds) for name, seconds in rows]


def _replays(recording: Path) -> list[list[str]]:
    """The recording's first fifth, the whole, and the whole twice over."""
    rows, whole = [], max(recording.glob("*.mcap"), key=lambda file: file.stat().st_size)
    with tempfile.TemporaryDirectory() as scratch:
        fifth, twice = Path(shutil.copy(whole, Path(scratch, "fifth.mcap"))), Path(scratch, "twice")
        os.truncate(fifth, whole.stat().st_size // 5)
        twice.mkdir()
        for part in ("1.mcap", "2.mcap"):
            (twice / part).symlink_to(whole.absolute())
        for bag, flags in ((fifth, ()), (whole, ()), (whole, ("--report", f"{scratch}/r.html")), (twice, ())):
            seconds, memory, output = _run("-m", "surefoot", "replay", bag, "--json", *flags)
            lasted = json.loads(output)["ticks"] * 0.02
            name = f"{lasted / 60:.1f} min{', with a report' * bool(flags)}"
            rows.append([name, f"{seconds:.1f}", f"{lasted / seconds:.0f}", str(memory)])
    return rows


def main(recording: Path | None = None) -> None:
    """Print seconds, and their ratio to starting a Python that imports NumPy.

    Args:
        recording: A run's folder, as from `endurance.py walk --record`. Only its replay is timed.
    """
    if recording:
        print_table(_replays(recording), ("recording", "replay, s", "times real time", "MB"))
        return
    floor = statistics.median(_run("-c", "import numpy")[0] for _ in range(_REPEATS))
    rows = [("python -c 'import numpy'", floor)]
    rows += map(_typed, ("--help", "inspect anymal_ppal", "diff anymal_ppal anymal_moral_plus"))
    rows += [_typed(f"check {policy}", repeats=1) for policy in ("anymal_ppal", "h1_2_pao")]
    rows += [_typed("evaluate h1_2_walk", repeats=1)]
    rows += _with_a_stack("h1_2", "h1_2_walk") + _with_a_stack("anymal_c", "anymal_moral_plus")
    print_table([(name, f"{s:.2f}", f"{s / floor:.1f}") for name, s in rows], ("command", "s", "ratio"))


if __name__ == "__main__":
    tyro.cli(main)
