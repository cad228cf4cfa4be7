"""Listing the files of a folder."""

import os
from collections.abc import Sequence
from pathlib import Path

from weaklabel.errors import UserError
from weaklabel.io.text_files import file_format
from weaklabel.progress import log


def folder_files(folder: Path, formats: Sequence[str], report: bool = True) -> list[tuple[Path, str]]:
    """Return a folder's files of these formats, each with its name from the folder down. Others are reported."""
    paths, depth = list_folder(folder), len(folder.parts)
    files = [(path, "/".join(path.parts[depth:])) for path in paths if file_format(path) in formats]
    if not files:
        raise UserError(f"the folder holds no file of these formats: {', '.join(formats)}.", folder)
    if report and len(files) < len(paths):
        example = next(path for path in paths if file_format(path) not in formats)
        log.warning("Files of other formats, not read: %d (such as %s).", len(paths) - len(files), example)
    return files


def local_name(path: Path) -> str | None:
    """A file's path from the current folder, if it lies under it. Such a path tells nothing about the machine."""
    here = Path.cwd()
    for absolute in Path(os.path.abspath(path)), path.resolve():  # noqa: PTH100  (a link inside the folder counts too)
        if here != here.parent and absolute.is_relative_to(here):
            return absolute.relative_to(here).as_posix()
    return None


def list_folder(folder: Path) -> list[Path]:
    """Return the files in and below a folder, sorted alike on every system, without hidden and Office lock files."""

    def refuse(error: OSError) -> None:
        raise UserError(f"cannot be read ({error.strerror}). Check its permissions.", error.filename)

    paths = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        paths += [Path(parent, name) for name in names if not name.startswith((".", "~$"))]
    return sorted(paths, key=lambda path: path.parts)
