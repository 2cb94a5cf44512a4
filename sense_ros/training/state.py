"""All that a run needs to go on where it stopped, in one safetensors file."""

import json
from dataclasses import dataclass
from pathlib import Path

import torch

from sense_ros.errors import SenseError
from sense_ros.models.checkpoint import read_tensors, save_tensors
from sense_ros.models.shared.head import Head
from sense_ros.training.recipe import Recipe

# These may change between the starts of one run.
FREE_FIELDS = {"output", "device", "validate_every", "save_every", "workers"}


@dataclass
class State:
    head: Head
    averaged: Head
    optimiser: torch.optim.Optimizer
    scaler: torch.amp.GradScaler
    step: int = 0
    best: float = -1e9

    def save(self, path: Path, recipe: Recipe) -> None:
        tensors = {
            f"{part}/{name}": tensor
            for part in ("head", "averaged")
            for name, tensor in getattr(self, part).state_dict().items()
        }
        for index, moments in self.optimiser.state_dict()["state"].items():
            tensors.update({f"optimiser/{index}/{name}": tensor for name, tensor in moments.items()})
        progress = {"step": self.step, "best": self.best, "scaler": self.scaler.state_dict()}
        save_tensors(
            path, tensors, {"recipe": recipe.model_dump_json(exclude=FREE_FIELDS), "progress": json.dumps(progress)}
        )

    def load(self, path: Path) -> None:
        tensors, metadata = read_tensors(path)
        parts: dict[str, dict[str, torch.Tensor]] = {}
        for key, tensor in tensors.items():
            part, name = key.rsplit("/", 1)
            parts.setdefault(part, {})[name] = tensor.clone()
        for part in ("head", "averaged"):
            head, weights = getattr(self, part), parts.pop(part)
            if "trained_words" in weights:
                head.trained_words = weights["trained_words"].to(head.trained_words.device)
            head.load_state_dict(weights)
        moments = {int(part.split("/")[1]): values for part, values in parts.items()}
        self.optimiser.load_state_dict({**self.optimiser.state_dict(), "state": moments})
        progress = json.loads(metadata["progress"])
        self.step, self.best = progress["step"], progress["best"]
        if progress["scaler"]:
            self.scaler.load_state_dict(progress["scaler"])


def check_resumable(path: Path, recipe: Recipe) -> None:
    """A run is never overwritten by another."""
    if not path.exists():
        if others := sorted(path.parent.glob("*.safetensors")):
            raise SenseError(f"{others[0]} is from another run; choose another output")
        return
    stored = json.loads(read_tensors(path)[1].get("recipe", "{}"))
    if stored.get("init"):
        del stored["model"]
    # Through the schema, which gives the defaults of the fields that an earlier release lacked.
    before, now = (one.model_dump(exclude=FREE_FIELDS) for one in (Recipe.checked(stored, path), recipe))
    if changed := [name for name in now if before[name] != now[name]]:
        raise SenseError(f"{path.parent} holds a run with another {changed[0]!r}; choose another output")
