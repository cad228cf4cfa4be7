"""A document as the rules read it: normalised text, cut into sentences, statements and clauses, with its mentions."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from weaklabel.document import Document, Entity
from weaklabel.lexicon.dictionary import BUNDLED
from weaklabel.lexicon.labeller import Labeller
from weaklabel.lexicon.types import type_name
from weaklabel.relations.expressions import compiled
from weaklabel.relations.schema import RelationSet
from weaklabel.text.characters import Flags, Ints
from weaklabel.text.normalizer import Normalizer
from weaklabel.text.positions import from_original, to_original
from weaklabel.text.rewrites import RewriteTable
from weaklabel.text.sentences import split_sentences
from weaklabel.text.spans import Spans


@dataclass(eq=False, slots=True)
class Mention:
    """An entity at normalised positions in its own document."""

    start: int
    end: int
    type: str
    entity: Entity
    name: str
    """The canonical name, or else the text."""
    host: Mention | None = None
    """The mention inside this one that states a relation: 黄瓜 in 黄瓜霜霉病."""
    is_host: bool = False


@dataclass
class Passage:
    """A *statement* is the part of a sentence between two semicolons. Each list of starts begins with 0."""

    document: Document
    text: str
    origin_starts: Ints
    origin_ends: Ints
    sentence_starts: list[int]
    statement_starts: list[int] = field(default_factory=list)
    clause_starts: list[int] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)

    def sentence(self, position: int) -> tuple[int, int]:
        """The start and end of the sentence that holds a position."""
        return self._around(self.sentence_starts, position)

    def statement(self, position: int) -> tuple[int, int]:
        return self._around(self.statement_starts, position)

    def clause(self, position: int) -> tuple[int, int]:
        return self._around(self.clause_starts, position)

    def _around(self, starts: list[int], position: int) -> tuple[int, int]:
        index = bisect_right(starts, position)
        return starts[index - 1], starts[index] if index < len(starts) else len(self.text)

    def has(self, source: str, stretch: tuple[int, int]) -> bool:
        """Whether an expression occurs between a start and an end."""
        return bool(source and compiled(source).search(self.text[stretch[0] : stretch[1]]))

    def original(self, start: int, end: int) -> tuple[int, int]:
        """The offsets of a stretch in the user's own text."""
        return int(self.origin_starts[start]), int(self.origin_ends[end - 1])

    def written(self, start: int, end: int) -> str:
        return self.document.text[slice(*self.original(start, end))]

    def mention(self, entity: Entity) -> Mention:
        # Not np.searchsorted, which would convert the whole int32 array for each entity.
        start, end = bisect_left(self.origin_starts, entity.start), bisect_left(self.origin_starts, entity.end)
        return Mention(start, end, type_name(entity.label), entity, entity.canonical or entity.text)

    def new_mention(self, start: int, end: int, kind: str, canonical: str | None) -> Mention:
        """A mention of text that is no entity of the document."""
        entity = Entity(*self.original(start, end), kind, self.written(start, end), canonical=canonical)
        return Mention(start, end, kind, entity, canonical or entity.text)


def read_passages(
    documents: Sequence[Document], relations: RelationSet, labeller: Labeller | None
) -> Iterator[Passage]:
    """One passage for each document. Only script and width are normalised, so units stay as they were written."""
    text = Normalizer(RewriteTable())([document.text for document in documents])
    shifts = text.original_bounds.tolist()
    places = [(e.start + shift, e.end + shift) for d, shift in zip(documents, shifts, strict=False) for e in d.entities]
    entities = from_original(Spans(*np.array(sorted(places), np.int64).reshape(-1, 2).T), text)
    starts = split_sentences(text, entities).starts
    firsts = np.searchsorted(starts, text.bounds).tolist()
    blocked = from_original(_blocked_by_user(documents, labeller), text).cover(len(text.codes))
    rejected = frozenset(labeller.dictionary.rejected_terms if labeller else ())
    for number, document in enumerate(documents):
        low, high = int(text.bounds[number]), int(text.bounds[number + 1]) - 1
        passage = Passage(
            document,
            text.string[low:high],
            text.origin_starts[low:high] - shifts[number],
            text.origin_ends[low:high] - shifts[number],
            (starts[firsts[number] : firsts[number + 1]] - low).tolist(),
        )
        _add_mentions(passage, relations, blocked[low:high], rejected)
        _cut(passage, relations)
        yield passage


def _blocked_by_user(documents: Sequence[Document], labeller: Labeller | None) -> Spans:
    """The original positions of the phrases that the user's own lists or answers give the type O."""
    if labeller is None:
        return Spans()
    is_blocked = (labeller.dictionary.term_type_sets == 0) & (labeller.dictionary.rank > BUNDLED)
    if not is_blocked.any():
        return Spans()
    text = labeller.normalizer([document.text for document in documents])
    matches = labeller.label(text).matches
    return to_original(matches[is_blocked[matches.terms]], text)


def _add_mentions(passage: Passage, relations: RelationSet, blocked: Flags, rejected: Set[str]) -> None:
    """An implied mention stands where no entity does, or makes one of its own type longer.

    Like an entity, it is never a `rejected` string, and has no `blocked` character.
    """
    owners: list[Mention | None] = [None] * len(passage.text)

    def place(mention: Mention) -> None:
        owners[mention.start : mention.end] = [mention] * (mention.end - mention.start)

    found = map(passage.mention, passage.document.entities)
    mentions = {m: None for m in found if m.start < m.end and not _is_value(m, passage, relations)}
    for mention in mentions:
        place(mention)
    for implied in relations.implied:
        for match in compiled(implied.pattern).all(passage.text):
            start, end = match.span()
            if match[0].lower() in rejected or blocked[start:end].any():
                continue
            inside = {mention for mention in owners[start:end] if mention}
            if len(inside) > 1 or not all(_is_shorter_name(m, implied.type, start, end) for m in inside):
                continue
            for mention in inside:
                del mentions[mention]
            place(new := passage.new_mention(start, end, implied.type, implied.canonical))
            mentions[new] = None
    ordered = sorted(mentions, key=lambda mention: mention.start)
    # An alias in brackets is no second mention: 粉锈宁(三唑酮)可湿性粉剂.
    passage.mentions = ordered[:1] + [
        mention
        for before, mention in pairwise(ordered)
        if before.name != mention.name or passage.text[before.end : mention.start].strip() != "("
    ]


def _is_value(mention: Mention, passage: Passage, relations: RelationSet) -> bool:
    """Whether a name that no dictionary knows is only the start of a value: 水分散 in 70%水分散粒剂."""
    if mention.entity.canonical:
        return False
    rest = passage.text[mention.start : passage.sentence(mention.start)[1]]
    matches = (compiled(attribute.words).match(rest) for attribute in relations.attribute.values())
    return any(match and mention.start + match.end() >= mention.end for match in matches)


def _is_shorter_name(mention: Mention, kind: str, start: int, end: int) -> bool:
    return mention.type == kind and start < mention.start and mention.end == end and not mention.entity.parts


def _cut(passage: Passage, relations: RelationSet) -> None:
    """Punctuation inside a name, as in 2,4-D, ends nothing."""
    in_name = bytearray(len(passage.text))
    for mention in passage.mentions:
        in_name[mention.start : mention.end] = b"\1" * (mention.end - mention.start)

    def cuts(source: str) -> list[int]:
        return [match.end() for match in compiled(source).all(passage.text) if not in_name[match.end() - 1]]

    passage.statement_starts = sorted({*passage.sentence_starts, *cuts(relations.wording.statement_end)})
    passage.clause_starts = sorted({*passage.statement_starts, *cuts(relations.wording.clause_end)})
