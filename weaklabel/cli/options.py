"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

from weaklabel.errors import UserError

Encoding = Annotated[
    str | None, Option(help="The files' encoding, such as gb18030 or cp1252, if it is not recognised.")
]
Dictionaries = Annotated[
    list[str] | None,
    Option(
        "--dict", help="A file, TYPE=file, or builtin:all|plants|pests|pesticides. Repeatable. Default: builtin:all."
    ),
]
Rules = Annotated[str, Option(help="A TOML file, none, builtin:forestry or builtin:products.")]
Rewrites = Annotated[str, Option(help="A TOML file, builtin:forestry or builtin:general.")]
ModelFolder = Annotated[Path, Option("--model", help="The model's folder.")]
Device = Annotated[str | None, Option(help="cpu, cuda or mps. Default: a GPU if there is one.")]
Seed = Annotated[int, Option(help="The same seed gives the same model on the same machine.")]
ModelOutput = Annotated[Path, Option("--output", "-o", help="The model folder to write.")]
OptionalOutput = Annotated[Path | None, Option("--output", "-o", help="The file to write. Default: standard output.")]
TypeMap = Annotated[list[str] | None, Option("--map", metavar="FROM=TO", help="Rename a type. Repeatable.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Workers = Annotated[
    int | None, Option(min=1, help="The number of processes. Default: 1, or on Ray one for every core.")
]
EngineName = Annotated[str, Option("--engine", help="local, or ray to spread the work with Ray Data.")]
Address = Annotated[str | None, Option(help="A running Ray cluster, as HOST:PORT or auto. Default: start one here.")]
ShardSize = Annotated[int | None, Option(min=1, help="The characters in each shard, with -o FOLDER.")]
SkipBad = Annotated[bool, Option("--skip-bad", help="Put rows that cannot be read in OUTPUT.bad.jsonl, and go on.")]
KeptColumns = Annotated[
    list[str] | None, Option(metavar="COLUMN", help="An input column to copy to the output. Repeatable.")
]
MinScore = Annotated[float, Option(min=0, max=1, help="Leave out entities with a lower score.")]

FORESTRY = "builtin:forestry"
LATTICES = Path("lattices.parquet")
MODEL = Path("model")


def type_mapping(pairs: list[str] | None) -> dict[str, str]:
    mapping = {}
    for pair in pairs or []:
        old, _, new = pair.partition("=")
        if not old.strip() or not new.strip():
            raise UserError(f"--map takes FROM=TO, as in --map PEST=DISEASE, not {pair!r}.")
        mapping[old] = new
    return mapping
