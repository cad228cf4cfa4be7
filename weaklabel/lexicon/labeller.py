"""Normaliser, dictionaries and rules together: all that it takes to label text without a model."""

from __future__ import annotations

import base64
import json
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from weaklabel import limits
from weaklabel.document import Document, Entity
from weaklabel.io.folders import local_name
from weaklabel.io.outputs import PathLike
from weaklabel.io.settings import BUILTIN
from weaklabel.lexicon.abbreviations import abbreviations_of
from weaklabel.lexicon.dictionary import Dictionary
from weaklabel.lexicon.files.sources import Dictionaries, WordList, dictionary_files
from weaklabel.lexicon.matcher import maximum_match
from weaklabel.lexicon.rules import DEFAULT_RULES, RuleSet
from weaklabel.text.characters import ranges
from weaklabel.text.normalizer import Normalized, Normalizer
from weaklabel.text.positions import with_entities
from weaklabel.text.rewrites import DEFAULT_REWRITES, RewriteTable
from weaklabel.text.spans import Spans


@dataclass(frozen=True)
class Labelling:
    """What the dictionaries and rules find in a batch, at normalised positions."""

    spans: Spans
    """After the rules. Blocked phrases are among them."""
    matches: Spans
    """Before the rules."""
    alternatives: Spans
    """The losing matches, where forward and backward matching disagree."""

    @cached_property
    def mentions(self) -> Spans:
        """The spans without the blocked phrases."""
        return self.spans[self.spans.type_sets > 0]

    def parts_of(self, wholes: Spans) -> Spans:
        """The matches that lie inside these longer spans."""
        parts = self.matches[ranges(*self.matches.overlapping(wholes))]
        return parts[wholes.enclose(parts) & (parts.type_sets > 0)]


class Labeller:
    def __init__(
        self,
        normalizer: Normalizer,
        word_lists: Sequence[WordList] = (),
        rules: RuleSet | None = None,
        options: Iterable[str] = (),
        corrections: int = 0,
        more_types: Sequence[str] = (),
    ) -> None:
        self.options = list(options)
        """The options of `annotate`, each as `--name=value`, that ask for this labeller."""
        self.normalizer = normalizer
        self.rules = rules or RuleSet()
        self.dictionary = Dictionary(word_lists, normalizer, [*self.rules.new_types, *more_types], corrections)
        self._corrections = corrections
        self.types = self.dictionary.types
        # A rule makes only types that are in use, so forestry rules leave other domains alone.
        in_use = {*self.rules.new_types, *(name for words in word_lists for name in words.types)}
        self._rules = [rule for rule in self.rules.rule if rule.type is None or rule.type in in_use]
        self.sources = [*self.dictionary.sources, *(f"rule:{rule.name}" for rule in self._rules)]
        self.leading_types = np.array([-1, *(self.types.index(names[0]) for names in self.dictionary.type_sets[1:])])
        """For each type set, the index of its first type."""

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
        options += [f"--rules={local_name(Path(rules)) or Path(rules).name}"] if rules != DEFAULT_RULES else []
        if rewrites != DEFAULT_REWRITES and not isinstance(rewrites, RewriteTable):
            options.append(f"--rewrites={local_name(Path(rewrites)) or Path(rewrites).name}")
        return cls(Normalizer.load(rewrites), [file.read(encoding) for file in files], RuleSet.load(rules), options)

    def with_types(self, types: Sequence[str]) -> Labeller:
        """The same labeller, with these among its types although no list may have them."""
        if set(types) <= set(self.types):
            return self
        return Labeller(self.normalizer, self.dictionary.word_lists, self.rules, self.options, self._corrections, types)

    def corrected(self, dictionaries: Dictionaries, encoding: str | None = None) -> Labeller:
        """With more lists, which win wherever they disagree with the present ones."""
        lists = [file.read(encoding) for file in dictionary_files(dictionaries)]
        corrections = [words for words in lists if not words.name.startswith(BUILTIN)]
        others = [*self.dictionary.word_lists, *(words for words in lists if words.name.startswith(BUILTIN))]
        return Labeller(
            self.normalizer, corrections + others, self.rules, self.options, len(corrections) + self._corrections
        )

    def label(self, text: Normalized) -> Labelling:
        dictionary = self.dictionary
        is_literal = self.normalizer.matches_literally
        matches, alternatives = maximum_match(dictionary.occurrences(text), None if is_literal else text)
        matches = dictionary.describe(matches)
        spans = replace(matches, terms=Spans().terms)
        for source, rule in enumerate(self._rules, len(dictionary.sources)):
            spans = rule.apply(text, spans, dictionary, source)
        if not is_literal:
            short = dictionary.without_rejected(abbreviations_of(spans[spans.type_sets > 0], text), text)
            spans = spans.replaced_by(short[~spans[spans.type_sets == 0].touch(short)])
        spans, matches = (replace(found, types=self.leading_types[found.type_sets]) for found in (spans, matches))
        return Labelling(spans, matches, alternatives)

    def tag(self, documents: Sequence[Document]) -> list[Document]:
        """The documents with the entities that matching finds: the paper's Dict-Matched."""
        text = self.normalizer([document.text for document in documents])
        found = self.label(text)
        return with_entities(documents, text, found.mentions, self.types, found.parts_of(found.mentions))

    def whole_entities(self, names: Iterable[str]) -> dict[str, Entity | None]:
        """For each name, the entity that the dictionaries and rules make of the whole of it, if any."""
        documents = self.tag([Document("", name) for name in dict.fromkeys(names)])
        return {one.text: next((e for e in one.entities if e.text == one.text), None) for one in documents}

    def canonical_names(self, names: Sequence[str]) -> list[str | None]:
        """For each name, its canonical name if the dictionaries and rules know the whole of it."""
        entities = self.whole_entities(names)
        return [entity.canonical if (entity := entities[name]) else None for name in names]

    def settings(self) -> dict[str, Any]:
        """Everything that `from_settings` needs, as JSON values."""
        lists = json.dumps([vars(word_list) for word_list in self.dictionary.word_lists], ensure_ascii=False)
        return {
            "rewrites": self.normalizer.rewrites.model_dump(mode="json"),
            "rules": self.rules.model_dump(mode="json"),
            "options": self.options,
            "matching_version": self.normalizer.version,
            "corrections": self._corrections,
            "dictionaries": base64.b64encode(zlib.compress(lists.encode(), 1)).decode(),
        }

    @classmethod
    def from_settings(cls, settings: dict[str, Any], more_types: Sequence[str] = ()) -> Labeller:
        lists = zlib.decompressobj().decompress(
            base64.b64decode(settings["dictionaries"]), limits.MAX_STORED_DICTIONARY_BYTES
        )
        return cls(
            Normalizer(RewriteTable.model_validate(settings["rewrites"]), int(settings.get("matching_version", 1))),
            [WordList(**columns) for columns in json.loads(lists)],
            RuleSet.model_validate(settings["rules"]),
            map(str, settings["options"]),
            int(settings.get("corrections", 0)),
            more_types,
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_settings, (self.settings(), self.types)
