"""Hashes of what files hold, so that work is redone exactly when its input has changed."""

import hashlib
import os
from pathlib import Path

from weaklabel.io.folders import list_folder
from weaklabel.io.text_files import open_bytes


def digest(place: str | os.PathLike[str]) -> str:
    """The SHA-256 of a file, or one over the names and contents of a folder's files."""
    path = Path(place)
    if path.is_dir():
        files = [(file.relative_to(path).as_posix(), digest(file)) for file in list_folder(path)]
        return hashlib.sha256(ascii(files).encode()).hexdigest()
    with open_bytes(path) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
