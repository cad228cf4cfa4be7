"""A frozen encoder's states, kept on disk so that training after a dictionary edit need not compute them again."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress

import safetensors
import safetensors.torch
import torch
from torch import Tensor

from weaklabel.errors import UserError
from weaklabel.io.outputs import atomic_file
from weaklabel.io.replacing import cache_folder
from weaklabel.text.fingerprints import fingerprints

_GIGABYTES = 5.0


class StateCache:
    """Files of sentences' states for one encoder. A file that is damaged or cannot be written only costs time."""

    def __init__(self, key: str) -> None:
        self._folder = cache_folder()
        self._prefix = f"states-{key}-"
        try:
            self._room = float(os.environ.get("WEAKLABEL_CACHE_GB") or _GIGABYTES) * 1e9
        except ValueError:
            raise UserError("WEAKLABEL_CACHE_GB must be a number of gigabytes. 0 turns the cache off.") from None

    def read(self, sentences: Sequence[str]) -> Iterator[tuple[int, Tensor]]:
        """The index and the states, `[word pieces, width]`, of each sentence that the cache has."""
        wanted = {key: row for row, key in enumerate(fingerprints(sentences).tolist())}
        for path in sorted(self._folder.glob(f"{self._prefix}*.safetensors")) if self._room else ():
            with suppress(OSError, safetensors.SafetensorError), safetensors.safe_open(path, "pt") as file:
                keys = file.get_tensor("keys").tolist()
                if wanted.keys().isdisjoint(keys):
                    continue
                path.touch()
                states = file.get_tensor("states").split(file.get_tensor("lengths").tolist())
                yield from ((wanted.pop(key), rows) for key, rows in zip(keys, states, strict=True) if key in wanted)

    def write(self, sentences: Sequence[str], states: Sequence[Tensor]) -> None:
        """Add sentences, in place of the files that were used longest ago if there is no room."""
        keys = torch.tensor(fingerprints(sentences))
        tensors = {"keys": keys, "lengths": torch.tensor(list(map(len, states))), "states": torch.cat(list(states))}
        room = self._room - tensors["states"].nbytes
        if room < 0:
            return
        with suppress(OSError, UserError):
            self._folder.mkdir(0o700, parents=True, exist_ok=True)  # The states give away the user's text.
            for path in sorted(self._folder.glob("states-*.safetensors"), key=lambda path: -path.stat().st_mtime):
                if (room := room - path.stat().st_size) < 0:
                    path.unlink()
            with atomic_file(self._folder / f"{self._prefix}{int(keys.sum()) % 2**64:016x}.safetensors") as staged:
                staged.chmod(0o600)  # The folder may have been there already, open to others.
                staged.write_bytes(safetensors.torch.save(tensors))
