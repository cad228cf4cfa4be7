"""Reading the TOML files that people edit: rewrites, rules and pipelines."""

import tomllib
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from weaklabel.bundled_files import bundled
from weaklabel.errors import UserError
from weaklabel.io.outputs import PathLike
from weaklabel.io.text_files import read_text

BUILTIN = "builtin:"


class Settings(BaseModel):
    """Values read from a file, in which an unknown key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


S = TypeVar("S", bound=Settings)


def locate(spec: PathLike, folder: str) -> Path:
    """The file that `spec` names: a path, or `builtin:NAME` for the shipped `folder/NAME.toml`."""
    if not str(spec).lower().startswith(BUILTIN):
        return Path(spec)
    shipped = {BUILTIN + path.stem: path for path in sorted(bundled(folder).glob("*.toml"))}
    if str(spec).lower() not in shipped:
        raise UserError(f"there is no {spec}. Use a file or one of {', '.join(shipped)}.")
    return shipped[str(spec).lower()]


def read_settings(path: Path, kind: type[S]) -> S:
    """Parse and check a TOML file."""
    try:
        return kind.model_validate(tomllib.loads(read_text(path)))
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"this is not valid TOML: {error}.", path) from error
    except ValidationError as error:
        raise UserError(_describe(error), path) from error


def _describe(error: ValidationError) -> str:
    # A misspelt key is both unknown and missing. The unknown spelling is what the user can search for.
    first = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
    place = ".".join(str(part + 1 if isinstance(part, int) else part) for part in first["loc"])
    if first["type"] == "extra_forbidden":
        return f"unknown key `{place}`. Check its spelling."
    problem = first["msg"].removeprefix("Value error, ")
    return f"`{place}`: {problem}." if place else f"{problem}."
