"""`train`: lattice files in, a model folder out."""

from __future__ import annotations

import hashlib
import os
import shutil
import time
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path

import torch

from weaklabel.errors import UserError
from weaklabel.lattice.store import DEFAULT_LATTICES, LatticeFile
from weaklabel.lexicon.dictionary import WordList
from weaklabel.lexicon.labeller import Labeller
from weaklabel.model.bilstm import BILSTM
from weaklabel.model.examples import MATCHED, Examples, read_examples
from weaklabel.model.folder import DEFAULT_MODEL, check_output, load_model, save_model
from weaklabel.model.hardware import choose_device
from weaklabel.model.job import Job
from weaklabel.model.model import Model
from weaklabel.model.options import Options
from weaklabel.model.paper import PAPER_METHODS
from weaklabel.model.pretrained import DEFAULT_ENCODER
from weaklabel.model.prior import prior
from weaklabel.model.source import DEFAULT_SOURCE, fit_source, read_source
from weaklabel.model.tagger import Tagger
from weaklabel.outputs import PathLike
from weaklabel.progress import log
from weaklabel.text.characters import is_chinese, is_letter, to_codes
from weaklabel.text.fingerprints import fingerprints
from weaklabel.text.normalizer import Normalizer

METHODS: dict[str, Callable[[Job], Tagger]] = {"prior": prior, **PAPER_METHODS}

SAMPLE_CHARACTERS = 800_000
_SAMPLE_CELLS = 50_000_000
"""Characters times types. With very many types the tables of tags, not the encoder, fill the memory."""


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
) -> Model:
    """Train a recogniser on one or more lattice files, store it in the folder `output`, and return it.

    `encoder` is `bilstm`, a model's id on the Hugging Face hub, or a folder. Where files label the same sentence,
    complete labels win over imported partial ones, and those over dictionary matches. `source`, `word_vectors`,
    `epochs` and `temperature` serve the paper's methods. Sentences outside the two lengths are left out.
    """
    started = time.monotonic()
    check_method(method)
    options = Options(source, word_vectors, epochs, temperature)
    options.check(method, encoder)
    check_seed(seed)
    files = [LatticeFile(path) for path in ([lattices] if isinstance(lattices, str | os.PathLike) else lattices)]
    check_output(output)
    types = {name for file in files for name in file.header.types}
    characters = min(SAMPLE_CHARACTERS, _SAMPLE_CELLS // (4 * len(types) + 1))
    examples = read_examples(files, characters, seed, min_length, max_length)
    if min_length > 1 or max_length:
        log.info("Keeping sentences of %d to %s characters.", min_length, max_length or "any number of")
        if not len(examples):
            raise UserError("no sentence is of that length. Widen --min-length and --max-length.", files[0].path)
    _check(examples, files, encoder)

    job = Job(examples, _labeller(files, examples), str(encoder or DEFAULT_ENCODER), choose_device(device), seed)
    job.options = options
    if min_length > 1 or max_length:
        job.record.update(min_length=min_length, max_length=max_length)
    run_job(job, method, METHODS[method], output, started)
    return load_model(output, device)


def train_source(
    corpus: PathLike,
    output: PathLike = DEFAULT_SOURCE,
    *,
    encoder: PathLike = BILSTM,
    word_vectors: PathLike | None = None,
    epochs: float | None = None,
    seed: int = 0,
    device: str | None = None,
) -> Model:
    """Train the paper's source model on a tagged corpus (`word/POS` or CoNLL), for `train` to take as `source`."""
    started = time.monotonic()
    options = Options(word_vectors=word_vectors, epochs=epochs)
    options.check("source", encoder)
    check_seed(seed)
    check_output(output)
    labeller = Labeller(Normalizer.load())
    examples, held_out = read_source(corpus, labeller.normalizer)
    job = Job(examples, labeller, str(encoder), choose_device(device), seed, options=options)
    run_job(job, "source", lambda job: fit_source(job, held_out), output, started)
    return load_model(output, device)


def run_job(job: Job, method: str, learn: Callable[[Job], Tagger], output: PathLike, started: float) -> None:
    examples, seed = job.examples, job.seed
    job.record.update(method=method, encoder=Path(job.encoder).name, seed=seed, weaklabel=version("weaklabel"))
    job.record.update(job.options.record(), sentences=len(examples), entities=len(examples.names))
    job.checkpoints = _checkpoints(output, job)
    log.info("Method %s, encoder %s, device %s.", method, job.encoder, job.device)
    log.info(
        "%s sentences, %s labelled %s.", f"{len(examples):,}", f"{len(examples.names):,}", ", ".join(examples.types)
    )
    torch.manual_seed(seed)
    tagger = learn(job)
    tagger.network.finish()

    job.record["seconds"] = round(time.monotonic() - started, 1)
    save_model(
        Model(tagger, job.labeller, job.record, fingerprints(map(str.strip, examples.sentences)), job.decoding), output
    )
    shutil.rmtree(job.checkpoints.parent, ignore_errors=True)
    log.info("Wrote %s after %d:%02d.", output, *divmod(round(job.record["seconds"]), 60))


def check_method(method: str) -> None:
    if method not in METHODS:
        raise UserError(f"there is no method {method!r}. Use one of {', '.join(METHODS)}.")


def check_seed(seed: int) -> None:
    if not 0 <= seed < 2**32:
        raise UserError(f"--seed must lie between 0 and {2**32 - 1}.")


def _check(examples: Examples, files: Sequence[LatticeFile], encoder: PathLike | None) -> None:
    if not len(examples.names):
        raise UserError(
            "the lattices hold no entity to learn from. Annotate with a dictionary whose terms occur in the text.",
            files[0].path,
        )
    codes = to_codes(examples.text)
    # A Chinese character says about as much as three Latin letters.
    chinese = is_chinese(codes).sum()
    if encoder is None and 3 * chinese < is_letter(codes).sum() - chinese:
        raise UserError(
            "the text is mostly not Chinese, and the default encoder reads only Chinese. "
            "Name one for its language, as in --encoder google-bert/bert-base-multilingual-cased, or --encoder bilstm.",
            files[0].path,
        )


def _labeller(files: Sequence[LatticeFile], examples: Examples) -> Labeller:
    """The files' dictionaries and rules together. With imported labels alone, their names are the dictionary."""
    labellers = [file.labeller() for file in files]
    normalizer = labellers[0].normalizer
    for file, labeller in zip(files, labellers, strict=True):
        if labeller.normalizer.rewrites != normalizer.rewrites:
            raise UserError(
                f"this and {files[0].path} were normalised differently. Use the same --rewrites.", file.path
            )
    if not (examples.kinds == MATCHED).any() and not any(labeller.types for labeller in labellers):
        names = examples.names
        return Labeller(
            normalizer,
            [WordList.by_majority("labels", examples.strings(names), [examples.types[n] for n in names.types])],
        )
    word_lists: list[WordList] = []
    for labeller in labellers:
        word_lists += [words for words in labeller.dictionary.word_lists if words not in word_lists]
    matching = [labeller for labeller in labellers if labeller.types]
    dictionaries = [option for other in matching[1:] for option in other.options if option.startswith("--dict=")]
    return Labeller(normalizer, word_lists, matching[0].rules, dict.fromkeys([*matching[0].options, *dictionaries]))


def _checkpoints(output: PathLike, job: Job) -> Path:
    """A hidden folder beside the output, named for everything that the stages depend on."""
    examples = job.examples
    key = hashlib.sha256(repr((job.record, job.encoder, examples.sentences, examples.values)).encode())
    key.update(examples.codes.tobytes() + examples.kinds.tobytes())
    key.update(repr(job.labeller.settings()).encode())
    path = Path(output).resolve()
    folder = path.with_name(f".{path.name}.stages") / key.hexdigest()[:16]
    for other in set(folder.parent.glob("*")) - {folder}:  # Those of other interrupted runs would pile up.
        shutil.rmtree(other, ignore_errors=True)
    return folder
