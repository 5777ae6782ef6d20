"""A run's state on disk."""

import pickle
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import torch

from policy_training.recipe import Recipe, parse_recipe
from surefoot_core.errors import SurefootError
from surefoot_core.files import written_whole
from surefoot_core.resources import shipped

FILE_NAME = "checkpoint.pt"


@dataclass(frozen=True)
class Checkpoint:
    """Enough to resume, to fine-tune and to export."""

    recipe: Recipe
    samples: int
    """Of this run."""
    inherited_samples: int
    """Of the runs that it was fine-tuned from."""
    agent: dict[str, torch.Tensor]
    optimiser: dict[str, Any] | None
    levels: torch.Tensor
    """The state of the task's curriculum."""

    def save(self, run: Path) -> None:
        """A kill at any moment leaves the previous checkpoint whole."""
        content = {field.name: getattr(self, field.name) for field in fields(self)}
        with written_whole(run / FILE_NAME) as scratch:
            torch.save(content | {"recipe": self.recipe.model_dump(mode="json")}, scratch)

    @classmethod
    def load(cls, run: Path) -> "Checkpoint":
        """From a run's folder, a checkpoint file, or the name of a shipped policy. No code in the file is run."""
        path = run / FILE_NAME if run.is_dir() else shipped("models", ".pt").get(str(run), run)
        if not path.is_file():
            raise SurefootError(f"{run} holds no checkpoint; name a folder that `surefoot train` wrote")
        try:
            content = torch.load(path, "cpu", weights_only=True)
            return cls(**content | {"recipe": parse_recipe(content["recipe"], path)})
        except (
            RuntimeError,
            pickle.UnpicklingError,
            EOFError,
            OSError,
            TypeError,
            LookupError,
            AttributeError,
        ) as error:
            raise SurefootError(f"{path} is damaged, or not a checkpoint of `surefoot train`") from error
