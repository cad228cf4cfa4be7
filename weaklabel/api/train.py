"""`train`: lattice files in, a model folder out."""

import os
import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from weaklabel.errors import UserError
from weaklabel.io.outputs import PathLike
from weaklabel.lattice.store import DEFAULT_LATTICES, LatticeFile
from weaklabel.lexicon.files.sources import WordList
from weaklabel.lexicon.labeller import Labeller
from weaklabel.model.hardware import choose_device
from weaklabel.model.model import Model
from weaklabel.model.storage import DEFAULT_MODEL, check_output
from weaklabel.progress import log
from weaklabel.report.training_page import write_training_report
from weaklabel.reviewing.finding import use_answers
from weaklabel.reviewing.relabelling import with_answers
from weaklabel.text.positions import end_to_end
from weaklabel.training.encoders import default_encoder
from weaklabel.training.examples import Examples, read_examples
from weaklabel.training.execution import train_and_save
from weaklabel.training.methods.recipe import RECIPE
from weaklabel.training.methods.registry import METHODS, check_method
from weaklabel.training.options import Options
from weaklabel.training.run import LABELLED_NAMES, TrainingRun, check_seed

SAMPLE_TOKENS = 800_000
"""For the paper's methods."""
_SAMPLE_CELLS = 50_000_000
"""Tokens times tags. With very many types the tables of tags, not the encoder, fill the memory."""


def train(
    lattices: PathLike | Sequence[PathLike] = DEFAULT_LATTICES,
    output: PathLike = DEFAULT_MODEL,
    *,
    method: str = "prior",
    encoder: PathLike | None = None,
    source: PathLike | None = None,
    word_vectors: PathLike | None = None,
    epochs: float | None = None,
    temperature: float | None = None,
    min_length: int = 1,
    max_length: int | None = None,
    seed: int = 0,
    device: str | None = None,
    answers: PathLike | None = ".",
) -> Model:
    """Train a recogniser on one or more lattice files, store it in the folder `output`, and return it.

    `encoder` is `bilstm`, a model's id on the Hugging Face hub, or a folder. Where files label the same sentence,
    complete labels win over imported partial ones, and those over dictionary matches. `source`, `word_vectors`,
    `epochs` and `temperature` serve the paper's methods. Sentences outside the two lengths are left out.
    `answers` is a review's file of answers, a folder to look for one in, or None.
    """
    started = time.monotonic()
    check_method(method)
    options = Options(source, word_vectors, epochs, temperature)
    options.check(method, encoder)
    check_seed(seed)
    files = [LatticeFile(path) for path in ([lattices] if isinstance(lattices, str | os.PathLike) else lattices)]
    check_output(output)
    types = {name for file in files for name in file.header.types}
    size = min(RECIPE.sample_tokens if method == "prior" else SAMPLE_TOKENS, _SAMPLE_CELLS // (4 * len(types) + 1))
    examples = read_examples(files, size, seed, min_length, max_length)
    if min_length > 1 or max_length:
        log.info("Keeping sentences of %d to %s characters.", min_length, max_length or "any number of")
        if not len(examples):
            raise UserError("no sentence is of that length. Widen --min-length and --max-length.", files[0].path)
    labeller = _labeller(files, examples)
    if labeller.normalizer.version == 1:
        examples = replace(examples, sentences=end_to_end(examples.lengths).strings(examples.lowered))
    if given := use_answers(answers):
        examples, labeller = with_answers(examples, labeller, given)
    if not len(examples.names):
        message = "the lattices hold no entity to learn from. Annotate with a dictionary whose terms occur in the text."
        raise UserError(message, files[0].path)
    if unseen := sorted(types - set(examples.types)):
        log.warning(
            "The text has no match of %s. The model will find only the listed names of such a type.", ", ".join(unseen)
        )

    run = TrainingRun(
        examples, labeller, str(encoder or default_encoder(examples.sentences)), choose_device(device), seed
    )
    run.options = options
    if min_length > 1 or max_length:
        run.record.update(min_length=min_length, max_length=max_length)
    model = train_and_save(run, method, METHODS[method], output, started)
    write_training_report(model, output)
    return model


def _labeller(files: Sequence[LatticeFile], examples: Examples) -> Labeller:
    """The files' dictionaries and rules together. Where they list no name, the labelled names are the dictionary."""
    labellers = {file.path: file.labeller() for file in files}
    # Files of version 1 hold lower-case text, so the model has to read its text in the same way.
    version = min(labeller.normalizer.version for labeller in labellers.values())
    oldest = {path: labeller for path, labeller in labellers.items() if labeller.normalizer.version == version}
    _require_same({path: labeller.normalizer.rewrites for path, labeller in oldest.items()}, "--rewrites")
    naming = {path: labeller for path, labeller in labellers.items() if labeller.types}
    _require_same(
        {path: labeller.rules for path, labeller in naming.items() if labeller.normalizer.version == version}, "--rules"
    )

    word_lists: list[WordList] = []
    for labeller in labellers.values():
        word_lists += [words for words in labeller.dictionary.word_lists if words not in word_lists]
    if not naming:
        types = [examples.types[number] for number in examples.names.types]
        word_lists.append(WordList.by_majority(LABELLED_NAMES, examples.names.strings(examples.text), types))
    options = dict.fromkeys(option for labeller in labellers.values() for option in labeller.options)
    rules = next((labeller.rules for labeller in naming.values()), None)
    return Labeller(next(iter(oldest.values())).normalizer, word_lists, rules, options)


def _require_same(settings: dict[Path, object], option: str) -> None:
    for (first, one), (second, other) in pairwise(settings.items()):
        if one != other:
            raise UserError(
                f"this and {first} were made with different {option}. Make them again with the same.", second
            )
