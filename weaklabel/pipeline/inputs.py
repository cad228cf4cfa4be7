"""The settings and files that a stage depends on. `Stages` runs it again when one of them changes."""

from __future__ import annotations

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from weaklabel.corpus.corpus import Corpus
from weaklabel.formats.labelled_files import labelled_inputs
from weaklabel.lexicon.files.sources import DictionaryFile
from weaklabel.lexicon.rules import RuleSet
from weaklabel.pipeline.paths import PathResolver
from weaklabel.pipeline.schema import Annotate
from weaklabel.text.rewrites import RewriteTable


@dataclass(frozen=True)
class Matching:
    """`[annotate]` with its files found: what the lattices and the coverage page are made from."""

    corpus: Corpus
    dictionaries: list[DictionaryFile]
    rules: str | Path
    workers: int
    settings: dict[str, Any]
    inputs: dict[str, Path]

    @classmethod
    def of(cls, step: Annotate, paths: PathResolver, rewrites: RewriteTable) -> Matching:
        corpus = paths.corpus(step)
        dictionaries = paths.dictionaries(step.dictionaries)
        rules = step.rules if step.rules.lower() == "none" else paths.table(step.rules, "rules")
        # Rules count by what they say, which covers the bundled ones that a file includes and leaves out comments.
        tables = {"rule_set": RuleSet.load(rules), "rewrites": rewrites}
        settings = step.model_dump(exclude={"workers"})
        settings |= {name: fingerprint(table.model_dump()) for name, table in tables.items()}
        inputs = {f"dictionary {number}: {file.name}": file.path for number, file in enumerate(dictionaries, 1)}
        return cls(corpus, dictionaries, rules, step.workers, settings, corpus_files(corpus) | inputs)


def corpus_files(corpus: Corpus) -> dict[str, Path]:
    return {f"corpus {number}: {file.name}": file for number, file in enumerate(corpus.files(), 1)}


def labelled_files(name: str, path: Path) -> dict[str, Path]:
    """BRAT keeps a text and its labels in two files."""
    files = [path] if path.is_dir() else labelled_inputs(path)
    return dict(zip([name, f"{name}: its pair"], files, strict=False))


def fingerprint(values: Any) -> str:
    return hashlib.sha256(json.dumps(values, default=sorted).encode()).hexdigest()
