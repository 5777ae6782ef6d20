"""Time replay, as a command and from Python, on short and long recordings.

python benchmarks/replays.py RECORDING...
"""

import json
import os
import shutil
import tempfile
import time
from pathlib import Path

import tyro
from commands import run_python

from surefoot.cli.report import print_table
from surefoot.replay.replay import replay


def _rows(recording: Path, scratch: Path) -> list[list[str]]:
    """The recording's first 60%, the whole, and the whole six times over."""
    rows, whole = [], max(recording.glob("*.mcap"), key=lambda file: file.stat().st_size)
    cut, long = Path(shutil.copy(whole, scratch / "cut.mcap")), scratch / "long"
    os.truncate(cut, whole.stat().st_size * 3 // 5)
    long.mkdir()
    for part in range(6):
        (long / f"{part}.mcap").symlink_to(whole.absolute())
    for bag, flags in ((cut, ()), (whole, ()), (whole, ("--report", scratch / "r.html")), (long, ())):
        seconds, memory, output = run_python("-m", "surefoot", "replay", bag, "--json", *flags)
        result = json.loads(output)
        assert result["compared"] and result["first_difference"] is None, result["verdict"]
        rows.append((result["ticks"], ", with a report" * bool(flags), seconds, memory))
    started = time.monotonic()
    rows.append((replay(whole).ticks, ", from Python", time.monotonic() - started, ""))
    return [
        [f"{ticks / 3000:.1f} min{how}", f"{seconds:.1f}", f"{ticks / 50 / seconds:.0f}", str(memory)]
        for ticks, how, seconds, memory in rows
    ]


def main(recordings: tuple[Path, ...], /) -> None:
    """Print a table for each.

    Args:
        recordings: Folders of runs at 50 Hz, as from `endurance.py walk --record`.
    """
    for recording in recordings:
        with tempfile.TemporaryDirectory() as scratch:
            print_table(_rows(recording, Path(scratch)), (recording.name, "replay, s", "times real time", "MB"))


if __name__ == "__main__":
    tyro.cli(main)
