"""`predict`."""

from typing import Annotated

from typer import Option

import weaklabel
from weaklabel.cli.options import MODEL, Device, Encoding, ModelFolder, OptionalOutput, Sources, TextColumn, Workers


def predict(
    sources: Sources,
    model: ModelFolder = MODEL,
    output: OptionalOutput = None,
    min_score: Annotated[float, Option(min=0, max=1, help="Leave out entities with a lower score.")] = 0.0,
    workers: Workers = 1,
    device: Device = None,
    text_column: TextColumn = None,
    encoding: Encoding = None,
) -> None:
    """Find the entities in new text."""
    from weaklabel.formats.jsonl import write_jsonl
    from weaklabel.outputs import text_output

    corpus = weaklabel.Corpus(sources, text_column, encoding)
    with text_output(output, [*corpus.files(), *model.glob("*")]) as file:
        write_jsonl(weaklabel.predict(corpus, model, min_score=min_score, workers=workers, device=device), file)
