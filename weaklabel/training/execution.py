"""Carrying out a training run, and storing its model."""

import hashlib
import shutil
import time
from collections.abc import Callable
from pathlib import Path

import torch

from weaklabel.io.outputs import PathLike
from weaklabel.model.model import Model
from weaklabel.model.storage import load_model, save_model
from weaklabel.model.tagger import Tagger
from weaklabel.progress import log
from weaklabel.text.fingerprints import sentence_hashes
from weaklabel.training.run import TrainingRun
from weaklabel.version import __version__


def train_and_save(
    run: TrainingRun, method: str, learn: Callable[[TrainingRun], Tagger], output: PathLike, started: float
) -> Model:
    """Train with `learn`, store the model in `output`, and return it as it was stored."""
    examples, seed = run.examples, run.seed
    run.record.update(method=method, encoder=Path(run.encoder).name, seed=seed, weaklabel=__version__)
    run.record.update(run.options.record(), sentences=len(examples), entities=len(examples.names))
    run.checkpoints = _checkpoints(output, run)
    log.info("Method %s, encoder %s, device %s.", method, run.encoder, run.device)
    log.info(
        "%s sentences, %s labelled %s.", f"{len(examples):,}", f"{len(examples.names):,}", ", ".join(examples.types)
    )
    torch.manual_seed(seed)
    tagger = learn(run)
    tagger.network.finish()

    run.record["seconds"] = round(time.monotonic() - started, 1)
    save_model(Model(tagger, run.labeller, run.record, sentence_hashes(examples.sentences), run.decoding), output)
    shutil.rmtree(run.checkpoints.parent, ignore_errors=True)
    log.info("Wrote %s after %d:%02d.", output, *divmod(round(run.record["seconds"]), 60))
    return load_model(output, str(run.device))


def _checkpoints(output: PathLike, run: TrainingRun) -> Path:
    """A hidden folder beside the output, named for everything that the stages depend on."""
    examples = run.examples
    key = hashlib.sha256(repr((run.record, run.encoder, examples.sentences, examples.values)).encode())
    key.update(examples.codes.tobytes() + examples.kinds.tobytes())
    key.update(repr(run.labeller.settings()).encode())
    path = Path(output).resolve()
    folder = path.with_name(f".{path.name}.stages") / key.hexdigest()[:16]
    for other in set(folder.parent.glob("*")) - {folder}:  # Those of other interrupted runs would pile up.
        shutil.rmtree(other, ignore_errors=True)
    return folder
