"""What a pipeline file may say."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, StrictBool, model_validator

from weaklabel.io.settings import Settings
from weaklabel.lexicon.files.sources import DEFAULT_DICTIONARY
from weaklabel.lexicon.rules import DEFAULT_RULES
from weaklabel.relations.schema import DEFAULT_RELATIONS
from weaklabel.text.patterns import Expression
from weaklabel.text.rewrites import DEFAULT_REWRITES, Replacement

MATCHED = "matched"
"""The name of the lattices that `[annotate]` makes."""
MODEL = "model"
"""The name of the one model of a pipeline without experiments."""


def _file_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w-]{0,59}", name):
        raise ValueError("a name becomes a file name, so use up to 60 letters, digits, - and _")
    return name


Name = Annotated[str, AfterValidator(_file_name)]
PathText = Annotated[str, Field(min_length=1)]
OneOrMore = Annotated[
    tuple[PathText, ...],
    BeforeValidator(lambda value: [value] if isinstance(value, str) else value),
    Field(min_length=1),
]
Count = Annotated[int, Field(strict=True, ge=1)]


class Rewrites(Settings):
    base: PathText = DEFAULT_REWRITES
    overrides: dict[Expression, Replacement] = Field(default={})


class CorpusStep(Settings):
    corpus: OneOrMore
    text_column: str | None = None
    unit: Literal["line", "paragraph", "file"] = "line"
    encoding: str | None = None
    workers: Count = 1


class Annotate(CorpusStep):
    dictionaries: OneOrMore = (DEFAULT_DICTIONARY,)
    rules: PathText = DEFAULT_RULES


class Import(Settings):
    name: Name
    file: PathText
    complete: StrictBool
    first: Count | None = None
    map: dict[str, str] = Field({})
    encoding: str | None = None


class Train(Settings):
    """The options of `train`. `lattices` names `matched` and imports, and stands for all of them if it is left out."""

    lattices: OneOrMore | None = None
    method: str = "prior"
    encoder: PathText | None = None
    source: PathText | None = None
    word_vectors: PathText | None = None
    epochs: float | None = None
    temperature: float | None = None
    min_length: Count = 1
    max_length: Count | None = None
    seed: Annotated[int, Field(strict=True, ge=0, lt=2**32)] = 0


class Experiment(Train):
    name: Name

    @property
    def own_word_vectors(self) -> str | None:
        """None for `transfer`, whose vectors all come through its source model."""
        return None if self.method == "transfer" else self.word_vectors


class Evaluate(Settings):
    gold: PathText
    map: dict[str, str] = Field({})
    encoding: str | None = None


class Predict(CorpusStep):
    format: Annotated[str, Field(pattern="^(jsonl|csv|tsv|xlsx|parquet|html)$")] = "jsonl"
    min_score: Annotated[float, Field(ge=0, le=1)] = 0


class Facts(CorpusStep):
    relations: PathText = DEFAULT_RELATIONS
    format: Literal["xlsx", "csv", "tsv", "jsonl", "parquet", "html", "graph"] = "xlsx"
    keep: OneOrMore | None = None
    min_score: Annotated[float, Field(ge=0, le=1)] = 0


class Report(Settings):
    title: str | None = None
    coverage: StrictBool = False


class Pipeline(Settings):
    output: PathText | None = None
    rewrites: Rewrites = Rewrites()
    annotate: Annotate | None = None
    imports: tuple[Import, ...] = Field((), alias="import")
    train: Train = Train()
    experiment: tuple[Experiment, ...] = ()
    evaluate: Evaluate | None = None
    predict: Predict | None = None
    facts: Facts | None = None
    report: Report = Report()

    def lattices(self) -> list[str]:
        return [MATCHED] * bool(self.annotate) + [labels.name for labels in self.imports]

    def experiments(self) -> list[Experiment]:
        """Each model to train: `[train]`, with what an experiment sets in its place."""
        shared: dict[str, Any] = {"name": MODEL} | self.train.model_dump(exclude_unset=True)
        changes = [experiment.model_dump(exclude_unset=True) for experiment in self.experiment]
        return [Experiment(**shared | change) for change in changes or [{}]]

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        if not self.lattices():
            raise ValueError("there is nothing to learn from. Add [annotate] with a corpus, or [[import]] with a file")
        if self.report.coverage and not self.annotate:
            raise ValueError("`report.coverage` describes the dictionaries of [annotate]. Add that, or remove it")
        for names in self.lattices(), [experiment.name for experiment in self.experiment]:
            # Windows and macOS do not tell file names apart by case.
            folded = [name.casefold() for name in names]
            if twice := [name for name in names if folded.count(name.casefold()) > 1]:
                raise ValueError(f"the name `{twice[-1]}` is used twice. Give each its own")
        for experiment in self.experiments():
            if unknown := [name for name in experiment.lattices or () if name not in self.lattices()]:
                raise ValueError(f"there are no lattices `{unknown[0]}`. Choose from {', '.join(self.lattices())}")
        return self
