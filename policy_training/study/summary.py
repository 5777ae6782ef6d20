"""A study's table, plots and results file."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from policy_training.study.grid import Grid, Study
from surefoot.evaluation.plots import save
from surefoot_core.files import written_whole

Runs = dict[str, list[dict[str, Any]]]
"""Each seed's result, by method."""
_NORMALISED = "normalised return"


def _values(runs: list[dict[str, Any]], name: str) -> Any:
    return np.array([run["figures"][name] for run in runs], float)


def _normalise(runs: Runs) -> None:
    """The mean over the motions of the ratio to the first method, as in PAO's paper."""
    first = next(iter(runs.values()))
    scales = {name: _values(first, name).mean() for name in first[0]["figures"] if name.startswith("return")}
    for run in (run for seeds in runs.values() for run in seeds if scales):
        run["figures"][_NORMALISED] = float(np.mean([run["figures"][name] / scale for name, scale in scales.items()]))


def _table(study: Study, runs: Runs) -> list[list[str]]:
    def cell(name: str, values: Any) -> str:
        if np.isnan(values).any():
            return ""
        digits = 0 if values.mean() >= 100 else 3 if 0 < values.mean() < 0.2 or name == _NORMALISED else 2
        return f"{values.mean():.{digits}f}" + (f" ± {values.std(ddof=1):.{digits}f}" if len(values) > 1 else "")

    names = next(iter(runs.values()))[0]["figures"]
    rows = [[name, *(cell(name, _values(seeds, name)) for seeds in runs.values())] for name in names]
    if len({len(seeds) for seeds in runs.values()}) > 1:
        rows.insert(0, ["seeds", *(str(len(seeds)) for seeds in runs.values())])
    if study.published:
        rows.append(["as published", *(f"{study.published[m]:.2f}" if m in study.published else "" for m in runs)])
    return [["", *runs], *rows]


def _plot_curves(plot: Axes, runs: Runs) -> None:
    for colour, (method, seeds) in enumerate(runs.items()):
        for seed, run in enumerate(run for run in seeds if "curve" in run):
            plot.plot(*zip(*run["curve"], strict=True), f"C{colour}", label=None if seed else method)
    plot.set(title="reward in training", xlabel="samples")
    plot.legend()


def _plot_sweep(plot: Axes, runs: Runs, title: str, names: dict[float, str]) -> None:
    for method, seeds in runs.items():
        values = np.array([_values(seeds, name) for name in names.values()])
        plot.errorbar(list(names), values.mean(1), values.std(1, ddof=len(seeds) > 1), label=method, capsize=3)
    plot.set(title=title.replace("success at", "success by rise"), xlabel="m")
    plot.legend()


def _plot_latents(figure: SubFigure, firsts: dict[str, dict[str, Any]]) -> None:
    """A column for each method's first seed."""
    plots = figure.subplots(2, len(firsts), squeeze=False, subplot_kw={"xticks": [], "yticks": []})
    for (method, run), (by_motion, by_payload) in zip(firsts.items(), plots.T, strict=True):
        x, y, played, payload = np.array(run["latents"]).T
        motions = [name.removeprefix("return, ") for name in run["figures"] if name.startswith("return, ")]
        for number, motion in enumerate(motions):
            by_motion.scatter(x[played == number], y[played == number], s=6, label=motion)
        by_motion.set(title=f"{method}: t-SNE by motion")
        by_payload.set(title=f"{method}: t-SNE by payload")
        points = by_payload.scatter(x, y, c=payload, s=6)
    plots[0, -1].legend(loc="upper left", bbox_to_anchor=(1, 1), markerscale=2, frameon=False)
    figure.colorbar(points, cax=plots[1, -1].inset_axes((1.05, 0, 0.05, 1)), label="kg in both hands")


def _plot(runs: Runs) -> Figure:
    sweeps: dict[str, dict[float, str]] = defaultdict(dict)
    for name in next(iter(runs.values()))[0]["figures"]:
        if name.startswith(("success", "rough error under")):
            title, level = name.removesuffix(" m").rsplit(" ", 1)
            sweeps[title][float(level)] = name
    embedded = {method: seeds[0] for method, seeds in runs.items() if "latents" in seeds[0]}
    rows, columns = len(sweeps) // 3 + 1, min(len(sweeps) + 1, 3)
    heights = [3.3 * rows, 5.6] if embedded else [3.3 * rows]
    figure = Figure(figsize=(12, sum(heights)), layout="constrained")
    parts = figure.subfigures(len(heights), squeeze=False, height_ratios=heights)[:, 0]
    _plot_curves(parts[0].add_subplot(rows, columns, 1), runs)
    for place, (title, names) in enumerate(sweeps.items(), 2):
        _plot_sweep(parts[0].add_subplot(rows, columns, place), runs, title, names)
    if embedded:
        _plot_latents(parts[1], embedded)
    return figure


def summarise(grid: Grid, folder: Path) -> list[list[str]]:
    """Write table.md, plots.png and results.json. Returns the table: means ± standard deviations over seeds."""
    runs: Runs = defaultdict(list)
    for method, result in grid.results():
        runs[method].append(result)
    _normalise(runs)
    header, *rows = table = _table(grid.study, runs)
    kept = {m: [{k: v for k, v in run.items() if k not in ("terms", "latents")} for run in runs[m]] for m in runs}
    texts = {
        "table.md": "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows)),
        "results.json": json.dumps({"study": grid.study.model_dump(), "runs": kept}),
    }
    for name, text in texts.items():
        with written_whole(folder / name) as scratch:
            scratch.write_text(text, encoding="utf-8")
    save(_plot(runs), folder / "plots.png")
    return table
