"""Model folders: JSON and safetensors, with nothing in them that runs."""

import hashlib
import json
import mmap
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

import safetensors.torch
import torch
from pydantic import TypeAdapter

from weaklabel.errors import UserError, damage_errors, refuse_newer
from weaklabel.io.outputs import STAGED, PathLike, atomic_file, staging, write_errors
from weaklabel.lattice.labels import LabelSet
from weaklabel.lexicon.labeller import Labeller
from weaklabel.model.decoding import Decoding
from weaklabel.model.hardware import choose_device
from weaklabel.model.model import Model
from weaklabel.model.networks.base import Network
from weaklabel.model.networks.bilstm import WordNetwork
from weaklabel.model.networks.compact import CharacterCompactNetwork, CompactNetwork
from weaklabel.model.networks.pretrained import PretrainedNetwork
from weaklabel.model.networks.token_network import TokenNetwork
from weaklabel.model.tagger import Tagger
from weaklabel.text.characters import Ints

FORMAT_VERSION = 2
DEFAULT_MODEL = "model"
_INDEX = "model.json"
_ANY_WEIGHTS = f"weights-{'[0-9a-f]' * 16}.safetensors"
_FORMAT = "weaklabel-model"
_NETWORKS: tuple[type[Network], ...] = (
    TokenNetwork,
    PretrainedNetwork,
    WordNetwork,
    CompactNetwork,
    CharacterCompactNetwork,
)
_DAMAGED = "this model is damaged or incomplete. Copy the whole folder again, or train again."


def load_model(folder: PathLike = DEFAULT_MODEL, device: str | None = None) -> Model:
    """Open a model folder, on a GPU if there is one and `device` names no other."""
    path, target = Path(folder), choose_device(device)
    if not (path / _INDEX).is_file():
        raise UserError(
            "there is no model here. Make one with `weaklabel train`, or name its folder with --model.", path
        )
    with damage_errors(_DAMAGED, path):
        index = json.loads((path / _INDEX).read_bytes())
        refuse_newer(index["format_version"], FORMAT_VERSION, path)
        labels = LabelSet(tuple(index["types"]), index["prefixes"])
        kind = next(network for network in _NETWORKS if network.kind == index["network"])
        tagger = Tagger(kind.from_settings(index["network_settings"], labels.tags), labels)
        # Hashing and copying the weights release the GIL, so the labeller is built meanwhile.
        with ThreadPoolExecutor(1) as background:
            labeller = background.submit(Labeller.from_settings, index["labeller"])
            seen = _load_weights(tagger, path, index["weights"])
        tagger.network.to(target)
        # Version 1 calls the entity bias `start`.
        values = {"entity_bias" if key == "start" else key: value for key, value in index["decoding"].items()}
        decoding = TypeAdapter(Decoding).validate_python(values)
        return Model(tagger.eval(), labeller.result(), index["training"], seen, decoding)


def as_model(model: Model | PathLike, device: str | None = None) -> Model:
    """A model as it is, or the one in a folder."""
    return model if isinstance(model, Model) else load_model(model, device)


def save_model(model: Model, folder: PathLike = DEFAULT_MODEL) -> None:
    """Store a model. Whenever this is stopped, the folder holds the whole of either the old model or the new."""
    tagger = model.tagger
    # Half precision halves the folder and changes no score's first three digits.
    tensors = {name: tensor.to("cpu", torch.float16) for name, tensor in tagger.state_dict().items()}
    stored = safetensors.torch.save(tensors | {"seen": torch.tensor(model.seen)})
    digest = hashlib.sha256(stored).hexdigest()
    index = {
        "format": _FORMAT,
        "format_version": FORMAT_VERSION,
        "types": tagger.labels.types,
        "prefixes": tagger.labels.prefixes,
        "network": tagger.network.kind,
        "weights": digest,
        "decoding": asdict(model.decoding),
        "training": model.record,
        "network_settings": tagger.network.settings(),
        "labeller": model.labeller.settings(),
    }
    with _writable_folder(folder) as path:
        # The weights are named for their content, so the old index keeps its own until it is replaced.
        with atomic_file(path / _INDEX) as staged_index:
            staged_index.write_bytes(json.dumps(index, indent=1).encode())
            with atomic_file(path / _weights_name(digest)) as staged:
                staged.write_bytes(stored)
        for old in path.glob(_ANY_WEIGHTS):
            if old.name != _weights_name(digest):
                old.unlink()


def check_output(folder: PathLike) -> None:
    """Refuse, before any work, a folder that cannot be written or that holds something other than a model."""
    path = Path(folder).resolve()
    with write_errors(folder):
        if path.exists() and not (path.is_dir() and (_holds_model(path) or _is_empty(path))):
            raise UserError("this exists and is not a weaklabel model, so it is left alone. Choose another -o.", folder)
        path.parent.mkdir(parents=True, exist_ok=True)
        with staging(path if path.exists() else path.parent) as probe:
            probe.touch()


def _load_weights(tagger: Tagger, folder: Path, digest: str) -> Ints:
    """Check the weights against their SHA-256 and copy them into the tagger. Returns `Model.seen`, stored with them."""
    path = folder / _weights_name(digest)
    # In one call, because each further one would wait for the GIL.
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as stored:
        if hashlib.sha256(stored).hexdigest() != digest:
            raise UserError(_DAMAGED, folder)
    tensors = safetensors.torch.load_file(path)
    seen = tensors.pop("seen").numpy().copy()  # A view would keep the file mapped, and on Windows undeletable.
    tagger.load_state_dict(tensors)
    return seen


def _weights_name(digest: str) -> str:
    return Path(f"weights-{digest[:16]}.safetensors").name


def _is_empty(path: Path) -> bool:
    """Apart from what a killed `save_model` left in it."""
    return all(file.name.startswith(STAGED) or file.match(_ANY_WEIGHTS) for file in path.iterdir())


def _holds_model(path: Path) -> bool:
    if not (path / _INDEX).is_file():
        return False
    with (path / _INDEX).open("rb") as file:
        return f'"{_FORMAT}"'.encode() in file.read(100)


@contextmanager
def _writable_folder(folder: PathLike) -> Iterator[Path]:
    """The folder if it exists, or else a new one that takes its name once it is whole."""
    check_output(folder)
    path = Path(folder).resolve()
    with write_errors(folder):
        try:
            if path.exists():
                yield path
                return
            with staging(path.parent) as staged:
                staged.mkdir()
                yield staged
                staged.rename(path)
        except UserError as error:  # It names a file that the user has never seen.
            raise UserError(error.message, folder) from error
