"""A replay as one self-contained page."""

import base64
import io
from collections.abc import Callable
from html import escape
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from surefoot.loop.modes import Mode
from surefoot.replay.moment import Moment
from surefoot.replay.replay import Replay
from surefoot_core.files import written_whole

_MOST_EVENTS, _MOST_JOINTS = 500, 4
_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>{name}</title>
<style>
body {{ font: 16px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem; color: #222 }}
h1 {{ font-size: 1.3rem; overflow-wrap: anywhere }} h2 {{ font-size: 1.1rem }} img {{ width: 100% }}
.verdict {{ padding: .8rem 1rem; border-left: 5px solid {colour}; background: #f4f4f4; font-size: 1.1rem }}
td {{ padding: .1rem 1rem .1rem 0; vertical-align: top }} td:first-child {{ text-align: right; white-space: nowrap }}
.anomaly {{ color: #b3261e }}
</style>
<h1>{name}</h1>
<p class="verdict">{verdict}</p>
<h2>Events</h2><table>{events}</table>
<h2>Timeline</h2><img alt="Modes, velocities, targets and timing over time" src="data:image/png;base64,{figure}">
</html>
"""


def _figure(result: Replay) -> str:
    times = np.array([moment.time for moment in result.moments])

    def series(read: Callable[[Moment], Any], width: int) -> Any:
        return np.array(
            [np.full(width, np.nan) if (value := read(m)) is None else value for m in result.moments], float
        )

    joints = len(result.joint_names)
    target, recorded = series(lambda m: m.target, joints), series(lambda m: m.recorded, joints)
    position = series(lambda m: m.state and m.state.joint_position, joints)
    busiest = np.argsort(-np.nansum(abs(np.diff(position, axis=0)), 0))[:_MOST_JOINTS]
    figure = Figure(figsize=(10, 1.6 * (4 + len(busiest))), layout="constrained")
    modes, forward, sideways, *limbs, timing = axes = figure.subplots(4 + len(busiest), sharex=True)
    names = [name for name in (*(mode.value for mode in Mode), "replay") if any(m.mode == name for m in result.moments)]
    modes.step(times, [names.index(m.mode) if m.mode in names else np.nan for m in result.moments], where="post")
    modes.set_yticks(range(len(names)), names)
    measured = series(lambda m: m.state and m.state.linear_velocity, 3)
    velocities = {
        "measured": measured,
        "estimated": series(lambda m: m.estimate, 3),
        "commanded": series(lambda m: m.velocity, 3),
    }
    panels = [
        (plot, f"{name}, m/s", velocities, i) for i, (plot, name) in enumerate([(forward, "vx"), (sideways, "vy")])
    ]
    angles = {"position": position, "recorded target": recorded, "replayed target": target}
    panels += [(plot, f"{result.joint_names[j]}, rad", angles, j) for plot, j in zip(limbs, busiest, strict=True)]
    for plot, title, lines, column in panels:
        for colour, (label, values) in enumerate(lines.items()):
            if np.isfinite(values).any():
                plot.plot(times, values[:, column], f"C{colour}", label=label, linewidth=1)
        plot.set_title(title, loc="left", fontsize=10, parse_math=False)
        if plot.lines:
            plot.legend(loc="lower right", bbox_to_anchor=(1, 0.96), ncols=3, frameon=False, fontsize=9)
    timing.plot(times, series(lambda m: m.latency and [1000 * m.latency], 1), ".", markersize=2)
    timing.set_title("from sample to command, ms", loc="left", fontsize=10)
    timing.set(xlabel="time, s", ylim=(0, None))
    for plot in axes:
        anomalies = [event.time for event in result.events if event.anomaly][:_MOST_EVENTS]
        plot.vlines(anomalies, 0, 1, "#b3261e", transform=plot.get_xaxis_transform(), linewidth=1)
    figure.savefig(image := io.BytesIO(), format="png", dpi=130)
    return base64.b64encode(image.getvalue()).decode()


def write_report(result: Replay, name: str, path: Path) -> None:
    """The verdict first, then the events and the timeline."""
    rows = [
        f'<tr class="{"anomaly" * event.anomaly}"><td>{event.time:.2f} s<td>{escape(event.text)}'
        for event in result.events[:_MOST_EVENTS]
    ]
    if left_out := len(result.events) - len(rows):
        rows.append(f"<tr><td><td>and {left_out} more, which <code>--json</code> lists")
    colour = "#b3261e" if result.first_anomaly else "#2e7d32"
    fields = {"name": escape(name), "verdict": escape(result.verdict), "events": "".join(rows) or "<tr><td><td>None"}
    with written_whole(path) as scratch:
        scratch.write_text(_PAGE.format(colour=colour, figure=_figure(result), **fields), encoding="utf-8")
