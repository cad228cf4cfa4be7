"""The options with which `annotate` and `predict` take on an archive."""

from typing import Annotated

from typer import Option

Workers = Annotated[
    int | None, Option(min=1, help="The number of processes. Default: 1, or on Ray one for every core.")
]
EngineName = Annotated[str, Option("--engine", help="local, or ray to spread the work with Ray Data.")]
Address = Annotated[str | None, Option(help="A running Ray cluster, as HOST:PORT or auto. Default: start one here.")]
ShardSize = Annotated[int | None, Option(min=1, help="The characters in each shard, with -o FOLDER.")]
SkipBad = Annotated[bool, Option("--skip-bad", help="Put rows that cannot be read in OUTPUT.bad.jsonl, and go on.")]
