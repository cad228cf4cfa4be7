"""What a training method is given, and how it runs its stages so that an interrupted run can go on."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import nn

from weaklabel.errors import UserError, damage_errors
from weaklabel.io.outputs import atomic_file
from weaklabel.lattice.labels import LabelSet
from weaklabel.lexicon.labeller import Labeller
from weaklabel.model.decoding import Decoding
from weaklabel.model.networks.base import Network
from weaklabel.model.networks.bilstm import BILSTM, WordNetwork
from weaklabel.model.networks.pretrained import PretrainedNetwork
from weaklabel.model.tagger import Tagger
from weaklabel.progress import log
from weaklabel.text.characters import Ints
from weaklabel.training.encoders import load_encoder
from weaklabel.training.examples import Examples
from weaklabel.training.loop import Objective, Schedule, fit
from weaklabel.training.options import Options
from weaklabel.training.word_vectors import WordVectorNetwork, WordVectors, read_vectors

LABELLED_NAMES = "labels"
"""The name of the word list that a model makes of imported labels, if it was given no other."""


@dataclass
class TrainingRun:
    examples: Examples
    labeller: Labeller
    encoder: str
    device: torch.device
    seed: int
    checkpoints: Path | None = None
    """A folder that belongs to exactly these examples and settings."""
    record: dict[str, Any] = field(default_factory=dict)
    """JSON values for the model folder. `curves` holds each stage's losses."""
    decoding: Decoding = field(default_factory=Decoding)
    """For the model folder too. A method may set it."""
    options: Options = field(default_factory=Options)

    @cached_property
    def word_vectors(self) -> WordVectors | None:
        path = self.options.word_vectors
        return None if path is None else read_vectors(path, self.labeller.normalizer, self.examples.sentences)

    def new_tagger(self, labels: LabelSet) -> Tagger:
        """An untrained tagger on the chosen encoder."""
        network: Network
        if self.word_vectors:
            network = WordVectorNetwork(self.examples.sentences, labels.tags, self.word_vectors)
        elif self.encoder == BILSTM:
            network = WordNetwork.for_text(self.examples.sentences, labels.tags)
        else:
            network = PretrainedNetwork(load_encoder(self.encoder), labels.tags)
        return Tagger(network.to(self.device), labels)

    def fit(
        self, stage: str, tagger: Tagger, items: Sequence[Any], lengths: Ints, objective: Objective, schedule: Schedule
    ) -> None:
        """Run the training loop as the stage of this name, or take its result from an interrupted run."""
        self.stage(
            stage, nn.ModuleList([tagger, objective]), lambda: fit(tagger, items, lengths, objective, schedule, stage)
        )

    def stage(self, name: str, module: nn.Module, train: Callable[[], list[float]]) -> None:
        """Call `train`, which changes `module` and returns its losses, unless an interrupted run did already."""
        number = zlib.crc32(f"{self.seed} {name}".encode())
        path = self.checkpoints / f"{number}.safetensors" if self.checkpoints else None
        if path and path.exists():
            log.info("%s: finished in an earlier run.", name)
            with damage_errors("this stage of an earlier run is damaged. Delete the file and train again.", path):
                tensors = safetensors.torch.load(path.read_bytes())
                curve = tensors.pop("curve").tolist()
                module.load_state_dict(tensors)
        else:
            torch.manual_seed(number)
            curve = train()
            if path:
                tensors = {key: tensor.cpu().clone() for key, tensor in module.state_dict().items()}
                with atomic_file(path) as staged:
                    staged.write_bytes(safetensors.torch.save(tensors | {"curve": torch.tensor(curve)}))
        # What follows a stage is the same whether it ran now or earlier.
        torch.manual_seed(number + 1)
        module.eval()
        self.record.setdefault("curves", {})[name] = [round(loss, 5) for loss in torch.tensor(curve).tolist()]


def check_seed(seed: int) -> None:
    if not 0 <= seed < 2**32:
        raise UserError(f"--seed must lie between 0 and {2**32 - 1}.")
