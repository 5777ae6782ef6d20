"""The console's side panel."""

import signal
from collections import deque
from collections.abc import Callable
from html import escape
from typing import Any

import numpy as np

from policy_nodes.bringup.folder import StackFolder
from policy_nodes.operator.desk import Desk
from policy_nodes.operator.status import in_words
from surefoot_core.resources import shipped

_DISTURBANCES = {"Push": "push", "Load": "payload", "Spoil map": "spoiled_map", "Mend": "none"}
_IN_THE_BAR = ("mode", "policy", "fault", "alarms", "robot", "map", "ticks", "motions", "motion", "morphology")
_PLOTTED = 400
"""Ticks."""


class Controls:
    """Buttons, plots and details."""

    def __init__(self, server: Any, desk: Desk, folder: StackFolder, simulated: bool) -> None:
        gui, self._desk = server.gui, desk
        gui.configure_theme(
            control_layout="collapsible", control_width="large", show_logo=False, show_share_button=False
        )
        gui.set_panel_label("Controls")
        self._gui = gui
        self._buttons("Mode", ("Stand", "Run", "Reserve", "Rest", "Idle"), lambda name: desk.ask("set_mode", mode=name))
        self._motions, self._motion_buttons = list[str](), None
        self.speed = gui.add_slider("Steer, m/s", 0.1, 1.0, 0.1, 0.5, order=2)
        policy = gui.add_text(
            "Policy", "", hint=f"A file on the robot, or {', '.join(shipped('models', '.policy'))}", order=3
        )

        def change(name: str) -> None:
            if name == "Roll back":
                desk.ask("rollback")
            else:
                desk.ask("swap", path=policy.value.strip(), shadow=name == "Shadow")

        self._buttons(" ", ("Swap", "Shadow", "Roll back"), change, order=4)
        if simulated:
            self._buttons(
                "Simulator",
                tuple(_DISTURBANCES),
                lambda n: desk.ask("sim/disturb", disturbance=_DISTURBANCES[n]),
                order=5,
            )
            self._buttons(
                " ", ("Kill the policy node",), lambda _: folder.active.signal_holder(signal.SIGKILL), order=6
            )
        self._history: deque[tuple[float, ...]] = deque(maxlen=_PLOTTED)
        self._speeds = self._plot("Forward speed, m/s", {"commanded": "#1d2329", "estimated": "#1c6fd1"}, (-1.0, 1.2))
        self._timing = self._plot("From sample to command, ms", {"each tick": "#23834a"}, (0.0, 1.0))
        self._details = gui.add_html("", order=9)

    def _buttons(self, label: str, names: tuple[str, ...], act: Callable[[str], object], order: float = 0) -> Any:
        group = self._gui.add_button_group(label, names, order=order)
        group.on_click(lambda event: act(event.target.value))
        return group

    def _plot(self, title: str, lines: dict[str, str], least: tuple[float, float]) -> Any:
        series = ({"label": "s"}, *({"label": name, "stroke": colour, "width": 1.5} for name, colour in lines.items()))
        span = {"min": {"soft": least[0], "mode": 1}, "max": {"soft": least[1], "mode": 1, "pad": 0.1}}
        options = {
            "scales": {"x": {"time": False}, "y": {"range": span}},
            "legend": {"show": len(lines) > 1, "live": False},
        }
        return self._gui.add_uplot(
            tuple(np.zeros((len(series), 2))), series, title=title, height=150, order=7, **options
        )

    def add_tick(self, tick: Any) -> None:
        """For the plots. Where the policy estimates no velocity, the robot's own stands in."""
        estimate = next((e.values for e in tick.estimates if e.name == "linear_velocity"), tick.linear_velocity)
        self._history.append((tick.time, tick.velocity[0], estimate[0] if len(estimate) else 0.0, 1000 * tick.latency))

    def refresh(self, status: Any) -> None:
        """Redraw."""
        if len(self._history) > 1:
            time, commanded, estimated, latency = np.array(self._history).T.copy()
            self._speeds.data, self._timing.data = (time - time[-1], commanded, estimated), (time - time[-1], latency)
        if list(status.motions) != self._motions:
            if self._motion_buttons:
                self._motion_buttons.remove()
            self._motions, self._motion_buttons = list(status.motions), None
            if self._motions:
                self._motion_buttons = self._buttons(
                    "Motion", tuple(self._motions), lambda n: self._desk.ask("play_motion", name=n), order=1
                )
        rows = {name: text for name, text in in_words(status).items() if name not in _IN_THE_BAR}
        for estimate in status.estimates:
            if estimate.name == "morphology" and len(values := estimate.values) > 6:
                rows["morphology"] = (
                    f"base {values[3]:.1f} kg, centre of mass {values[0]:+.2f} m ahead, leg {sum(values[4:7]):.1f} kg"
                )
        cells = "".join(
            f'<tr><td style="opacity:.6;padding-right:1em">{escape(n)}<td>{escape(t)}' for n, t in rows.items()
        )
        self._details.content = f'<table style="font-size:.8em;margin:.3em .8em;overflow-wrap:anywhere">{cells}</table>'
