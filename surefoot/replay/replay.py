"""A bag in; a verdict, and a CSV of targets, out."""

import csv
import math
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from surefoot.policy.controller import Controller
from surefoot.replay.bag import Bag
from surefoot.replay.foreign import ForeignReplay
from surefoot.replay.moment import Event, Moment
from surefoot.replay.own import OwnReplay
from surefoot.replay.sources import choose_topics
from surefoot.robots import robot_for
from surefoot_core.errors import SurefootError
from surefoot_core.files import written_whole

_KEPT_MOMENTS = 4000
_QUIET = 5.0
"""[s] within its range after which an unusual input is told of again."""


@dataclass
class Replay:
    """What a replay found."""

    joint_names: list[str]
    ticks: int = 0
    seconds: float = 0.0
    replayed: int = 0
    """Ticks for which it gave targets."""
    compared: int = 0
    """Of those, the ones whose real targets the bag holds."""
    largest_difference: float = 0.0
    """[rad]"""
    first_difference: float | None = None
    """[s]"""
    events: list[Event] = field(default_factory=list)
    moments: list[Moment] = field(default_factory=list)
    """Evenly thinned, so that memory does not grow with the bag."""
    _stride: int = 1
    _unusual_at: dict[str, float] = field(default_factory=dict)

    @property
    def first_anomaly(self) -> Event | None:
        """What went wrong first."""
        return next((event for event in self.events if event.anomaly), None)

    @property
    def verdict(self) -> str:
        """In one or two sentences."""
        first = self.first_anomaly
        start = f"First anomaly at {first.time:.2f} s: {first.text}." if first else "No anomaly."
        if not self.compared:
            return f"{start} {self.replayed:,} ticks replayed over {self.seconds:.1f} s."
        if self.first_difference is None:
            return f"{start} All {self.compared:,} replayed targets match the recording bit for bit."
        return (
            f"{start} Targets differ from {self.first_difference:.2f} s on, by up to {self.largest_difference:.3g} rad."
        )

    def add(self, moment: Moment) -> None:
        """Take in one tick. It is kept without its map."""
        if self.ticks % self._stride == 0:
            moment.terrain = None
            self.moments.append(moment)
            if len(self.moments) >= _KEPT_MOMENTS:
                self.moments, self._stride = self.moments[::2], 2 * self._stride
        self.ticks, self.seconds = self.ticks + 1, moment.time
        for term in moment.unusual:
            if moment.time - self._unusual_at.get(term, -math.inf) > _QUIET:
                self.events.append(Event(moment.time, f"{term} left the range seen in training", anomaly=False))
            self._unusual_at[term] = moment.time
        self.replayed += moment.target is not None
        if moment.target is not None and moment.recorded is not None:
            self.compared += 1
            identical = moment.target.tobytes() == moment.recorded.tobytes()
            if not identical and (difference := float(abs(moment.target - moment.recorded).max())):
                self.largest_difference = max(self.largest_difference, difference)
                self.first_difference = moment.time if self.first_difference is None else self.first_difference


def _as_text(name: str) -> str:
    """A spreadsheet would run a name that looks like a formula."""
    return f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name


def open_replay(
    source: Bag, controller: Controller | None, robot: str | None, topics: Mapping[str, str]
) -> OwnReplay | ForeignReplay:
    """The kind that the bag calls for."""
    offered = source.topics()
    if source.metadata:
        return OwnReplay(source, controller)
    if controller:
        return ForeignReplay(source, offered, controller, robot_for(controller, robot), topics)
    choose_topics(offered, topics, needs_map=False)
    raise SurefootError("the bag is not a recording of Surefoot's, so it holds no policy; name one with --policy")


def replay(
    bag: str | Path,
    policy: str | Path | None = None,
    out: Path | None = None,
    robot: str | None = None,
    topics: Mapping[str, str] | None = None,
    progress: Callable[[float], object] = lambda share: None,
) -> Replay:
    """Replay a bag. `policy` follows a recording of ours, or runs on another's; `topics` choose among its topics."""
    source = Bag(Path(bag))
    run = open_replay(source, Controller.load(policy) if policy else None, robot, topics or {})
    result = Replay(list(run.joint_names))
    with ExitStack() as stack:
        table = (
            csv.writer(stack.enter_context(stack.enter_context(written_whole(out)).open("w", newline="")))
            if out
            else None
        )
        if table:
            table.writerow(["time", *map(_as_text, result.joint_names)])
        for moment in run.moments():
            result.add(moment)
            if table and moment.target is not None:
                table.writerow([f"{moment.time:.6f}", *moment.target.tolist()])
            if result.ticks % 500 == 0:
                progress(source.progress)
        damage = [Event(result.seconds, text) for text in source.damage]
        result.events = sorted(run.events + result.events + damage, key=lambda event: event.time)
        if not result.ticks:
            raise SurefootError(
                f"{bag} holds no complete state of the robot{''.join(f': {d}' for d in source.damage[:1])}"
            )
    return result
