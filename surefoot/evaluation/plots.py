"""The results as one figure."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from surefoot.evaluation.measures import TREADS
from surefoot_core.files import written_whole


def draw(results: dict[str, Any], title: str, path: Path) -> None:
    """Tracking; success over rise and tread; and success as the map gets worse."""
    sweeps = [name for name in ("map_noise", "map_offset") if results[name]]
    panels = 1 + bool(results["stairs"]) + len(sweeps)
    figure = Figure(figsize=(3.8 * panels, 3.4), layout="constrained")
    figure.suptitle(title, parse_math=False)
    axes = iter(figure.subplots(1, panels, squeeze=False)[0])
    bars = next(axes)
    bars.bar_label(
        bars.bar(list(results["tracking"]), [row["error"] for row in results["tracking"].values()]), fmt="%.3f"
    )
    bars.set(title="Velocity tracking", ylabel="RMS error, m/s")
    if results["stairs"]:
        grid, shares = next(axes), np.array(list(results["stairs"].values())).T
        grid.imshow(shares, vmin=-0.3, vmax=1.6, cmap="Blues", origin="lower", aspect="auto")
        for (row, column), share in np.ndenumerate(shares):
            grid.text(column, row, f"{share:.0%}", ha="center", va="center")
        grid.set_xticks(range(shares.shape[1]), list(results["stairs"]))
        grid.set_yticks(range(len(TREADS)), [str(tread) for tread in TREADS])
        grid.set(title="Success on five steps", xlabel="rise, m", ylabel="tread, m")
    for name, line in zip(sweeps, axes, strict=True):
        line.plot([float(level) for level in results[name]], [100 * share for share in results[name].values()], "o-")
        line.set(title="On 0.14 m steps", xlabel=f"{name.replace('_', ' ')}, m", ylabel="success, %", ylim=(-4, 104))
    save(figure, path)


def draw_motions(results: dict[str, Any], title: str, path: Path) -> None:
    """Each motion's return, by payload."""
    figure = Figure(figsize=(3.8 * len(results), 3.2), layout="constrained")
    figure.suptitle(title, parse_math=False)
    for plot, (motion, cases) in zip(
        figure.subplots(1, len(results), sharey=True, squeeze=False)[0], results.items(), strict=True
    ):
        plot.bar_label(plot.barh(list(cases), [row["episode_return"] for row in cases.values()]), fmt="%.0f")
        plot.set_title(motion, parse_math=False)
        plot.set(xlabel="return", xlim=(0, 1100))
    save(figure, path)


def save(figure: Figure, path: Path) -> None:
    """In the format that its suffix names, whole or not at all."""
    with written_whole(path) as scratch:
        figure.savefig(scratch, format=path.suffix[1:], dpi=110)
