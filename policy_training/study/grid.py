"""A study's runs: trained, exported and measured, each only once."""

import json
import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import Field, PositiveInt
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from policy_training.checkpoint import Checkpoint
from policy_training.export import export_policy
from policy_training.recipe import Recipe, load_recipe
from policy_training.study.figures import motion_figures, walking_figures
from policy_training.train import train
from surefoot.evaluation.trials import Subject
from surefoot.policy.file import PolicyFile
from surefoot.robots import load_robot
from surefoot_core.errors import SurefootError, unknown
from surefoot_core.files import read_yaml, written_whole
from surefoot_core.resources import shipped_or_path
from surefoot_core.schema import Record, parse

DEPLOYED = "deployed"
"""PPAL behind the map's checks, with the same seed's MorAL+ as its reserve."""
_CURVE_POINTS = 40


class Study(Record):
    """One file in config/studies."""

    recipe: str
    changes: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """To the recipe's sections, for every run."""
    methods: dict[str, int] = Field(min_length=1)
    """The number of seeds of each. Returns are normalised by the first's."""
    samples: PositiveInt
    trials: int = Field(7, ge=1, le=100)
    """For each rise and tread; three times as many for each motion."""
    robot: str | None = None
    """To measure on, in place of the recipe's first reference."""
    drive: str = "own"
    published: dict[str, float] = Field(default_factory=dict)
    """The paper's normalised return."""

    @property
    def runs(self) -> list[tuple[str, int]]:
        """Method and seed; every method's first seed comes first."""
        seeds = range(max(self.methods.values()))
        return [(method, seed) for seed in seeds for method, count in self.methods.items() if seed < count]

    def recipe_of(self, method: str, seed: int) -> Recipe:
        """Only these differ from run to run."""
        return load_recipe(self.recipe, method=method, seed=seed, samples=self.samples, **self.changes)


def load_study(name: str, seeds: int | None = None, methods: Sequence[str] = (), **changes: Any) -> Study:
    """A shipped study by name, or a file. Every recipe in it is checked before any is trained."""
    path = shipped_or_path("study", name, "config/studies", ".yaml")
    study = parse(Study, read_yaml(path) | {key: value for key, value in changes.items() if value is not None}, path)
    for method in methods:
        if method not in study.methods:
            raise unknown("method", method, study.methods)
    chosen = {m: n if seeds is None else min(n, seeds) for m, n in study.methods.items() if m in methods or not methods}
    study = study.model_copy(update={"methods": chosen})
    if len({type(study.recipe_of(*run)) for run in study.runs}) != 1:
        raise SurefootError(f"{path} must give each method at least one seed")
    return study


def _curve(run: Path) -> list[tuple[int, float]]:
    logging.getLogger("tensorboard").setLevel(logging.ERROR)  # It warns of every resumption.
    events = EventAccumulator(str(run), {"scalars": 0}).Reload().Scalars("reward")
    return [(event.step, round(event.value, 3)) for event in events[:: max(len(events) // _CURVE_POINTS, 1)]]


class Grid:
    """Its folder has one subfolder per run. Those of several machines may simply be copied together."""

    def __init__(self, study: Study, folder: Path) -> None:
        self.study, self._folder = study, folder
        self._terms = study.model_dump(exclude={"methods", "published"})

    def _run(self, method: str, seed: int) -> Path:
        return self._folder / f"{method}_{seed}"

    def result(self, method: str, seed: int) -> dict[str, Any] | None:
        """If it has been measured on the study's present terms."""
        file = self._run(method, seed) / "result.json"
        result: dict[str, Any] = json.loads(file.read_text()) if file.exists() else {}
        return result if result.get("terms") == self._terms else None

    def finished(self) -> Study:
        """The study, cut to each method's seeds before its first unfinished one."""
        counts = {
            method: next((seed for seed in range(count) if not self.result(method, seed)), count)
            for method, count in self.study.methods.items()
        }
        if not counts[first := next(iter(counts))]:
            raise SurefootError(f"{self._folder} has no result for seed 0 of {first}; leave out --finished to train it")
        return self.study.model_copy(update={"methods": {method: count for method, count in counts.items() if count}})

    def _measure(self, method: str, seed: int, subject: Subject, **more: Any) -> None:
        figures = (motion_figures if subject.policy.motions else walking_figures)(subject, self.study.trials)
        with written_whole(self._run(method, seed) / "result.json") as scratch:
            scratch.write_text(json.dumps(figures | more | {"terms": self._terms}))

    def _subject(self, method: str, seed: int) -> Subject:
        robot = load_robot(self.study.robot or self.study.recipe_of(method, seed).bodies.references[0])
        return Subject(PolicyFile.read(self._run(method, seed) / "exported.policy"), robot, self.study.drive)

    def complete(self, method: str, seed: int, threads: int | None, report: Callable[..., None]) -> None:
        """Resume or skip the training, then measure."""
        run, recipe = self._run(method, seed), self.study.recipe_of(method, seed)
        if self.result(method, seed):
            return
        if (
            train(recipe, run, threads=threads, report=report)
            >= recipe.samples + recipe.learning.robots * recipe.learning.horizon
        ):
            raise SurefootError(f"{run} was trained past this study's budget; choose a new --out")
        export_policy(Checkpoint.load(run), load_robot(recipe.bodies.references[0])).write(run / "exported.policy")
        self._measure(method, seed, self._subject(method, seed), curve=_curve(run))

    def results(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """Of every run, and of the deployed arrangement where the study has both of its policies."""
        for method, seed in self.study.runs:
            yield method, self.result(method, seed) or {}
        for seed in range(min(self.study.methods.get(method, 0) for method in ("ppal", "moral_plus"))):
            if not self.result(DEPLOYED, seed):
                reserve = self._subject("moral_plus", seed).policy
                self._measure(DEPLOYED, seed, replace(self._subject("ppal", seed), reserve=reserve))
            yield DEPLOYED, self.result(DEPLOYED, seed) or {}
