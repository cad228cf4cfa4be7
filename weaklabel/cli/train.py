"""`train` and `train-source`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import weaklabel
from weaklabel.cli.options import LATTICES, MODEL, Device, Encoding, ModelOutput, Seed

WordVectors = Annotated[Path | None, Option(help="A word2vec text file, for the BiLSTM. Default: learn them.")]
Epochs = Annotated[float | None, Option(help="Passes over the text, for the paper's methods.")]


def train(
    lattices: Annotated[list[Path] | None, Argument(help="Lattice files. Default: lattices.parquet.")] = None,
    output: ModelOutput = MODEL,
    method: Annotated[
        str,
        Option(
            help="How unlabelled text is treated: prior, or the paper's o-fill, uniform, transfer, "
            "empirical-frozen, empirical-finetune, cross-fit or noise-layer."
        ),
    ] = "prior",
    encoder: Annotated[
        str | None, Option(help="bilstm, a hub id or a folder. Default: one for the text's language.")
    ] = None,
    source: Annotated[
        Path | None,
        Option(help="For transfer and the empirical methods: a tagged corpus, or a folder from train-source."),
    ] = None,
    word_vectors: WordVectors = None,
    epochs: Epochs = None,
    temperature: Annotated[
        float | None, Option(help="Flattens the empirical methods' G: higher finds more names. Default: 10.")
    ] = None,
    min_length: Annotated[int, Option(min=1, help="Leave out sentences with fewer characters.")] = 1,
    max_length: Annotated[int | None, Option(min=1, help="Leave out sentences with more characters.")] = None,
    seed: Seed = 0,
    device: Device = None,
) -> None:
    """Train a recogniser on lattices. It needs no gold."""
    weaklabel.train(
        lattices or LATTICES,
        output,
        method=method,
        encoder=encoder,
        source=source,
        word_vectors=word_vectors,
        epochs=epochs,
        temperature=temperature,
        min_length=min_length,
        max_length=max_length,
        seed=seed,
        device=device,
    )


def train_source(
    corpus: Annotated[Path, Argument(help="A tagged corpus: People's Daily `word/POS` text, or CoNLL.")],
    output: ModelOutput = Path("source-model"),
    encoder: Annotated[str, Option(help="bilstm, a hub id or a folder.")] = "bilstm",
    word_vectors: WordVectors = None,
    epochs: Epochs = None,
    seed: Seed = 0,
    device: Device = None,
    encoding: Encoding = None,
) -> None:
    """Train the paper's source model once, for `train --source`."""
    weaklabel.train_source(
        corpus,
        output,
        encoder=encoder,
        word_vectors=word_vectors,
        epochs=epochs,
        seed=seed,
        device=device,
        encoding=encoding,
    )
