"""What dictionaries and rules match in a corpus, counted a batch at a time."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from weaklabel.document import Document, Entity
from weaklabel.lexicon.dictionary import CORRECTION
from weaklabel.lexicon.labeller import Labeller, Labelling
from weaklabel.report.neighbours import Neighbour, Neighbours
from weaklabel.sampling import StreamSample
from weaklabel.text.characters import Ints
from weaklabel.text.normalizer import Normalized
from weaklabel.text.positions import to_original
from weaklabel.text.sentences import split_sentences
from weaklabel.text.spans import Spans

_EXAMPLES = 6


class TypeUse(NamedTuple):
    type: str
    matches: int
    sentence_share: float
    character_share: float


class DictionaryUse(NamedTuple):
    dictionary: str
    terms: int
    terms_used: int
    matches: int
    sentence_share: float
    character_share: float


class RuleUse(NamedTuple):
    rule: str
    matches: int


class TermUse(NamedTuple):
    term: str
    type: str
    dictionary: str
    matches: int


class Conflict(NamedTuple):
    term: str
    listed_as: str
    matches: int


class Disagreement(NamedTuple):
    text: str
    chosen: str
    other: str
    times: int


@dataclass(frozen=True, repr=False)
class MatchCounts:
    """Types count names after the rules. Dictionaries and terms count matches before them."""

    documents: int
    sentences: int
    characters: int
    matches: int
    sentence_share: float
    character_share: float
    types: list[TypeUse]
    dictionaries: list[DictionaryUse]
    rules: list[RuleUse]
    frequent_terms: list[TermUse]
    unused_terms: dict[str, list[str]]
    """All of them, by dictionary."""
    conflicts: list[Conflict]
    """All of them."""
    disagreements: list[Disagreement]
    neighbours: list[Neighbour]
    matched_examples: list[Document]
    unmatched_examples: list[Document]


@dataclass
class _Reach:
    """How much text a set of spans covers."""

    matches: int = 0
    sentences: int = 0
    characters: int = 0

    def add(self, sentences: Ints, lengths: Ints) -> None:
        self.matches += len(lengths)
        self.sentences += int(np.count_nonzero(np.diff(sentences, prepend=-1)))
        self.characters += int(lengths.sum())


class MatchCounter:
    def __init__(self, labeller: Labeller) -> None:
        self._labeller, dictionary = labeller, labeller.dictionary
        self._rows = [dictionary.rows_of(words.terms) for words in dictionary.word_lists]
        """For each word list, the row of each of its terms in the merged dictionary, or -1 for a rejected one."""
        self._listed = np.zeros((len(self._rows), len(dictionary.terms)), bool)
        """Whether each dictionary lists each term as a name."""
        for listed, rows in zip(self._listed, self._rows, strict=True):
            listed[rows[rows >= 0]] = True
        self._listed &= dictionary.term_type_sets > 0
        self._documents = 0
        self._text, self._all = _Reach(), _Reach()
        self._types = {name: _Reach() for name in labeller.types}
        self._dictionaries = [_Reach() for _ in self._rows]
        self._terms = np.zeros(len(dictionary.terms), np.int64)
        self._sources = np.zeros(len(labeller.sources), np.int64)
        self._disagreements: Counter[tuple[str, tuple[int, ...], tuple[int, ...]]] = Counter()
        self._neighbours = Neighbours()
        self._samples: dict[bool, StreamSample[Document, None]] = {m: StreamSample(_EXAMPLES) for m in (True, False)}
        """Example sentences, with a match and without."""
        self._random = np.random.default_rng(0)

    def add(self, batch: pa.RecordBatch) -> None:
        labeller = self._labeller
        text = labeller.normalizer(batch["text"].to_pylist())
        found = labeller.label(text)
        names, matches = found.mentions, found.matches
        sentences = split_sentences(text, names)
        self._documents += len(batch)
        self._text.sentences += int(np.count_nonzero(sentences.ends > sentences.starts))
        self._text.characters += len(text.original) - len(batch)

        written, holders = to_original(names, text), sentences.holding(names.starts)
        self._all.add(holders, written.lengths)
        for number in np.unique(names.types).tolist():
            self._types[labeller.types[number]].add(holders[rows := names.types == number], written.lengths[rows])
        self._sources += np.bincount(names.sources, minlength=len(self._sources))
        self._neighbours.add(text.original, written.starts, written.ends, [labeller.types[n] for n in names.types])
        self._draw_examples(batch["id"], text, sentences, names)

        lengths, holders = to_original(matches, text).lengths, sentences.holding(matches.starts)
        self._terms += np.bincount(matches.terms, minlength=len(self._terms))
        for reach, listed in zip(self._dictionaries, self._listed[:, matches.terms], strict=True):
            reach.add(holders[listed], lengths[listed])
        self._count_disagreements(text, found)

    def result(self, top: int) -> MatchCounts:
        """With at most `top` frequent terms, disagreements and neighbours."""
        labeller, dictionary, used = self._labeller, self._labeller.dictionary, self._terms > 0
        written, lists = dictionary.written, len(dictionary.sources)

        def shares(reach: _Reach) -> tuple[int, float, float]:
            sentences, characters = max(self._text.sentences, 1), max(self._text.characters, 1)
            return reach.matches, reach.sentences / sentences, reach.characters / characters

        def spelled(terms: tuple[int, ...]) -> str:
            return " / ".join(written[term] for term in terms)

        order = np.argsort(-self._terms, kind="stable")
        unused: dict[str, list[str]] = defaultdict(list)
        for name, listed in zip(dictionary.sources, self._listed, strict=True):
            unused[name] += [written[term] for term in np.flatnonzero(listed & ~used).tolist()]
        frequent = order[(used & (dictionary.term_type_sets > 0))[order]][:top].tolist()
        types = [TypeUse(name, *shares(reach)) for name, reach in self._types.items()]
        return MatchCounts(
            self._documents,
            self._text.sentences,
            self._text.characters,
            *shares(self._all),
            types=sorted(types, key=lambda use: -use.sentence_share),
            dictionaries=[
                DictionaryUse(name, int(listed.sum()), int((listed & used).sum()), *shares(reach))
                for name, listed, reach in zip(dictionary.sources, self._listed, self._dictionaries, strict=True)
            ],
            rules=[
                RuleUse(source.removeprefix("rule:"), count)
                for source, count in zip(labeller.sources[lists:], self._sources[lists:].tolist(), strict=True)
                if count
            ],
            frequent_terms=[
                TermUse(
                    written[term],
                    dictionary.type_sets[dictionary.term_type_sets[term]][0],
                    dictionary.sources[dictionary.source[term]],
                    int(self._terms[term]),
                )
                for term in frequent
            ],
            unused_terms=dict(unused),
            conflicts=self._conflicts(),
            disagreements=[
                Disagreement(stretch, spelled(chosen), spelled(other), count)
                for (stretch, chosen, other), count in self._disagreements.most_common(top)
            ],
            neighbours=self._neighbours.most_common(top),
            matched_examples=list(self._samples[True].by_rank()),
            unmatched_examples=list(self._samples[False].by_rank()),
        )

    def _conflicts(self) -> list[Conflict]:
        dictionary = self._labeller.dictionary
        listings: dict[int, dict[tuple[str, str], None]] = defaultdict(dict)
        repeated = np.bincount(np.concatenate(self._rows) + 1)[1:] > 1
        for words, rows in zip(dictionary.word_lists, self._rows, strict=True):
            for line in np.flatnonzero(np.append(repeated, False)[rows]).tolist():
                listings[int(rows[line])][words.types[line], words.name] = None
        conflicts = [
            Conflict(dictionary.written[term], "; ".join(map(" in ".join, places)), int(self._terms[term]))
            for term, places in listings.items()
            if len({label for label, _ in places}) > 1 and dictionary.rank[term] != CORRECTION  # An answer settles it.
        ]
        return sorted(conflicts, key=lambda conflict: -conflict.matches)

    def _count_disagreements(self, text: Normalized, found: Labelling) -> None:
        """One count for each stretch in which the two readings overlap, unless a rule made one name of it."""
        ruled = found.spans[found.spans.sources >= len(self._labeller.dictionary.sources)]
        holders = ruled.holding(found.alternatives.starts)
        matches = found.matches
        alternatives = found.alternatives[np.append(ruled.ends, 0)[holders] < found.alternatives.ends]
        if not len(alternatives):
            return
        firsts, stops = matches.overlapping(alternatives)
        opens = np.flatnonzero(np.append(True, firsts[1:] >= stops[:-1]))
        for rows in np.split(np.arange(len(alternatives)), opens[1:]):
            chosen, other = matches[np.arange(firsts[rows[0]], stops[rows[-1]])], alternatives[rows]
            start = text.origin_starts[np.append(chosen.starts, other.starts).min()]
            end = text.origin_ends[np.append(chosen.ends, other.ends).max() - 1]
            self._disagreements[text.original[start:end], tuple(chosen.terms), tuple(other.terms)] += 1

    def _draw_examples(self, ids: pa.Array, text: Normalized, sentences: Spans, names: Spans) -> None:
        lengths, documents = sentences.lengths, text.document_at(sentences.starts)
        # Headings and very long sentences make poor examples, so they are drawn last.
        keys = self._random.random(len(lengths)) + ((lengths < 12) | (lengths > 120))
        firsts, stops = names.overlapping(sentences)
        for matched, sample in self._samples.items():
            rows = np.flatnonzero(((stops > firsts) == matched) & (lengths > 0))
            for row in rows[np.argsort(keys[rows])[:_EXAMPLES]].tolist():
                base, stop = text.origin_starts[sentences.starts[row]], text.origin_ends[sentences.ends[row] - 1]
                inside, sentence = names[np.arange(firsts[row], stops[row])], text.original[base:stop].rstrip()
                inside = to_original(inside, text).shifted(-base)
                entities = tuple(
                    Entity(start, end, self._labeller.types[number], sentence[start:end], None, name or None)
                    for start, end, number, name in zip(
                        inside.starts.tolist(), inside.ends.tolist(), inside.types, inside.canonicals, strict=True
                    )
                )
                sample.add(keys[row], Document(ids[documents[row]].as_py(), sentence, entities), None)
