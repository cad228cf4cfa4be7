"""Normaliser, dictionaries and rules together: all that it takes to label text without a model."""

from __future__ import annotations

import base64
import json
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Any

import numpy as np

from weaklabel import limits
from weaklabel.lexicon.dictionary import Dictionaries, Dictionary, WordList, dictionary_files
from weaklabel.lexicon.matcher import Matcher, Matches
from weaklabel.lexicon.rules import DEFAULT_RULES, RuleSet
from weaklabel.lexicon.spans import Spans
from weaklabel.outputs import PathLike
from weaklabel.text.characters import Ints, slices
from weaklabel.text.document import Document, Entity
from weaklabel.text.normalizer import Normalized, Normalizer
from weaklabel.text.patterns import Text
from weaklabel.text.rewrites import DEFAULT_REWRITES, RewriteTable


@dataclass(frozen=True)
class Labelling:
    """What the dictionaries and rules find in a batch, at normalised positions."""

    spans: Spans
    """After the rules. Blocked phrases are among them."""
    matches: Matches
    """Before the rules."""
    rivals: Matches
    """The losing matches, where forward and backward matching disagree."""


class Labeller:
    def __init__(
        self,
        normalizer: Normalizer,
        word_lists: Sequence[WordList] = (),
        rules: RuleSet | None = None,
        options: Iterable[str] = (),
    ) -> None:
        self.options = list(options)
        """The options of `annotate`, each as `--name=value`, that ask for this labeller."""
        self.normalizer = normalizer
        self.rules = rules or RuleSet()
        self.dictionary = Dictionary(word_lists, normalizer, self.rules.new_types)
        self.types = self.dictionary.types
        self._matcher = Matcher(self.dictionary.terms)
        # A rule makes only types that are in use, so forestry rules leave other domains alone.
        self._rules = [rule for rule in self.rules.rule if rule.type is None or rule.type in self.types]
        self.sources = [*self.dictionary.sources, *(f"rule:{rule.name}" for rule in self._rules)]
        self.labels = np.array([kind[0] for kind in self.dictionary.kinds], object)
        """The leading type of each kind."""

    @classmethod
    def load(
        cls,
        dictionaries: Dictionaries = None,
        rules: PathLike = DEFAULT_RULES,
        rewrites: PathLike | RewriteTable = DEFAULT_REWRITES,
        encoding: str | None = None,
    ) -> Labeller:
        """From what `--dict`, `--rules` and `--rewrites` take."""
        files = dictionary_files(dictionaries)
        options = [f"--dict={file.spec}" for file in files]
        options += [f"--rules={rules}"] if rules != DEFAULT_RULES else []
        if rewrites != DEFAULT_REWRITES and not isinstance(rewrites, RewriteTable):
            options.append(f"--rewrites={rewrites}")
        return cls(Normalizer.load(rewrites), [file.read(encoding) for file in files], RuleSet.load(rules), options)

    def label(self, text: Text) -> Labelling:
        dictionary = self.dictionary
        matches, rivals = self._matcher.match(text)
        terms = matches.terms
        spans = Spans(
            matches.starts, matches.ends, dictionary.kind[terms], dictionary.source[terms], dictionary.canonical[terms]
        )
        for source, rule in enumerate(self._rules, len(dictionary.sources)):
            spans = rule.apply(text, spans, dictionary, source)
        return Labelling(spans, matches, rivals)

    def names(self, text: Normalized, spans: Spans) -> Spans:
        """The spans that are entities: not blocked, and not just a piece of what a rewrite put in."""
        return spans[(spans.kinds > 0) & ~text.splits_rewrite(spans.starts) & ~text.splits_rewrite(spans.ends)]

    def tag(self, documents: Sequence[Document]) -> list[Document]:
        """The documents with the entities that matching finds: the paper's Dict-Matched."""
        text = self.normalizer([document.text for document in documents])
        spans = self.names(text, self.label(text).spans)
        starts, ends = text.to_original(spans.starts, spans.ends)
        return with_entities(documents, text, starts, ends, self.labels[spans.kinds], repeat(None), spans.canonicals)

    def canonical_names(self, names: Sequence[str]) -> list[str | None]:
        """For each name, its canonical name if the dictionaries and rules know the whole of it."""
        distinct = list(dict.fromkeys(names))
        known = {
            document.text: entity.canonical
            for document in self.tag([Document("", name) for name in distinct])
            for entity in document.entities
            if entity.text == document.text
        }
        return [known.get(name) for name in names]

    def settings(self) -> dict[str, Any]:
        """Everything that `from_settings` needs, as JSON values."""
        lists = json.dumps([vars(word_list) for word_list in self.dictionary.word_lists], ensure_ascii=False)
        return {
            "rewrites": self.normalizer.rewrites.model_dump(mode="json"),
            "rules": self.rules.model_dump(mode="json"),
            "options": self.options,
            "dictionaries": base64.b64encode(zlib.compress(lists.encode(), 1)).decode(),
        }

    @classmethod
    def from_settings(cls, settings: dict[str, Any]) -> Labeller:
        lists = zlib.decompressobj().decompress(
            base64.b64decode(settings["dictionaries"]), limits.MAX_STORED_DICTIONARY_BYTES
        )
        return cls(
            Normalizer(RewriteTable.model_validate(settings["rewrites"])),
            [WordList(**columns) for columns in json.loads(lists)],
            RuleSet.model_validate(settings["rules"]),
            map(str, settings["options"]),
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_settings, (self.settings(),)


def with_entities(
    documents: Sequence[Document],
    text: Normalized,
    starts: Ints,
    ends: Ints,
    labels: Iterable[str],
    scores: Iterable[float | None],
    canonicals: Iterable[str | None],
) -> list[Document]:
    """The documents behind `text`, with entities that are given as offsets into `text.original`."""
    owners = np.searchsorted(text.original_bounds, starts, side="right") - 1
    places = zip(owners.tolist(), (starts - text.original_bounds[owners]).tolist(), strict=True)
    found: list[list[Entity]] = [[] for _ in documents]
    for (owner, start), name, label, score, canonical in zip(
        places, slices(text.original, starts, ends), labels, scores, canonicals, strict=False
    ):
        found[owner].append(Entity(start, start + len(name), label, name, score, canonical or None))
    return [Document(d.id, d.text, tuple(entities)) for d, entities in zip(documents, found, strict=True)]
