"""Where the dictionaries and pipelines that ship with weaklabel are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A wheel holds them inside the package, a checkout beside it.
_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent


def bundled(name: str) -> Path:
    """The path of a shipped file, named as in the repository: `dictionaries/pests.tsv`."""
    return _ROOT / name
