"""Votes on whole names: which strings a tagger takes for names, and how often labelled ones go unlabelled."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from weaklabel.text.characters import Flags
from weaklabel.text.spans import Spans
from weaklabel.training.examples import COMPLETE, PARTIAL, Examples


@dataclass(frozen=True)
class RankedName:
    name: str
    type: str
    count: int
    """How often it was tagged or, if it is doubted, labelled."""
    confidence: float
    """The sum of its scores, or of its confirmations, over the number of its occurrences."""


def mine(examples: Examples, found: Spans, least: int = 2) -> list[RankedName]:
    """The unlabelled strings that were tagged at least `least` times, and in at least half of their occurrences."""
    labelled = {*examples.strings(examples.names), *examples.rejected}
    new = [string for string in dict.fromkeys(examples.strings(found)) if string not in labelled and _is_term(string)]
    places = examples.occurrences(new)
    terms = places.terms
    # An occurrence inside a longer name says nothing about the string.
    open_ = _cuts_no_name(examples, places) & ~found.enclose(places)
    rows = found.rows_of(places)
    tagged = open_ & (rows >= 0)
    votes = np.zeros((len(new), len(examples.types)), np.int64)
    np.add.at(votes, (terms[tagged], found.types[rows[tagged]]), 1)
    counts, totals = votes.sum(axis=1), np.bincount(terms[open_], minlength=len(new))
    confidences = np.bincount(terms[tagged], found.scores[rows[tagged]], len(new)) / np.maximum(totals, 1)
    return [
        RankedName(new[row], examples.types[votes[row].argmax()], int(counts[row]), round(float(confidences[row]), 3))
        for row in np.flatnonzero((counts >= least) & (2 * counts >= totals)).tolist()
    ]


def ranked(names: Sequence[RankedName]) -> list[RankedName]:
    """The surest first. The confidence of a rare name is discounted."""
    return sorted(names, key=lambda name: -name.confidence * (name.count + 1) / (name.count + 1.5))


def rejoin(examples: Examples, found: Spans) -> Spans:
    """Join neighbours of one type that are pieces of one name: an unlabelled one of them seldom stands alone."""
    names = examples.names
    labelled, strings = examples.strings(names), examples.strings(found)
    # A character may link two pieces if labelled names hold it far more often than it stands between two of them.
    linking = Counter(
        (c, kind) for name, kind in set(zip(labelled, names.types.tolist(), strict=True)) for c in name[1:-1]
    )
    for _, gap, kind in _neighbours(examples, names):
        linking[gap, kind] -= 2
    links = [row for row, gap, kind in _neighbours(examples, found) if not gap or linking[gap, kind] > 2]
    wholes = [examples.lowered[found.starts[row] : found.ends[row + 1]] for row in links]
    together, alone, known = Counter(wholes), Counter(strings), set(labelled)
    ends, kept = found.ends.copy(), np.ones(len(found), bool)
    for row, whole in zip(links, wholes, strict=True):
        fewest = min((alone[piece] for piece in strings[row : row + 2] if piece not in known), default=np.inf)
        if kept[row] and strings[row] != strings[row + 1] and together[whole] >= max(0.6 * fewest, 2):
            ends[row], kept[row + 1] = ends[row + 1], False
    return replace(found, ends=ends)[kept]


def doubt(examples: Examples, found: Spans) -> list[RankedName]:
    """The labelled names that were tagged, with their type or inside a longer name, in under half their mentions."""
    names = examples.names
    same = np.append(found.types, -1)[found.rows_of(names)] == names.types
    mentions = list(zip(examples.strings(names), names.types.tolist(), strict=True))
    confirmed = Counter(compress(mentions, same | found.enclose(names)))
    return [
        RankedName(string, examples.types[number], count, round(confirmed[string, number] / count, 3))
        for (string, number), count in Counter(mentions).items()
        if count > max(2 * confirmed[string, number], 1)
    ]


def with_mined(examples: Examples, names: Sequence[RankedName]) -> Examples:
    """With the names labelled wherever they lie in unknown text or enclose a dictionary match."""
    places = examples.occurrences([name.name for name in names], chosen=True)
    places = replace(
        places, types=np.array([examples.types.index(name.type) for name in names], np.int64)[places.terms]
    )
    yields = examples.unknown | examples.names[_is_weak(examples)].cover(len(examples.text))
    firm = np.append(0, np.cumsum(~yields))
    return examples.with_names(places[_cuts_no_name(examples, places) & (firm[places.starts] == firm[places.ends])])


def with_enclosing(examples: Examples, found: Spans) -> Examples:
    """With each found span in place of the imported partial labels that it encloses.

    Such labels went through no joining rule, so many of them are pieces of a longer name.
    """
    names = examples.names
    pieces = _is_weak(examples) & (examples.kinds_at(names.starts) == PARTIAL) & found.enclose(names)
    wholes = found[np.unique(found.holding(names.starts[pieces]))]
    return examples.with_names(wholes[_cuts_no_name(examples, wholes)])


def labelled_share(examples: Examples) -> float:
    """Given one labelled mention of a name, the chance that another is labelled: near 1 for dictionary matches."""
    # Shorter strings are too often ordinary words as well.
    strings = [string for string in dict.fromkeys(examples.strings(examples.names)) if _is_term(string, 3)]
    places = examples.occurrences(strings, chosen=True)
    starts, ends, terms = places.starts, places.ends, places.terms
    labelled = examples.names.rows_of(places) >= 0
    unknown = np.append(0, np.cumsum(examples.unknown))
    counts = np.bincount(terms[labelled], minlength=len(strings))
    totals = counts + np.bincount(terms[unknown[ends] - unknown[starts] == ends - starts], minlength=len(strings))
    repeated = totals > 1
    # Smoothed with a pseudo-count of 5.
    return float(
        (np.sum(counts[repeated] * (counts[repeated] - 1) / (totals[repeated] - 1)) + 5) / (counts[repeated].sum() + 5)
    )


def disputed(examples: Examples) -> Flags:
    """Which of `examples.names` are matches of a term that the complete sentences mostly label otherwise."""
    names = examples.names
    weak = _is_weak(examples)
    strings = examples.strings(names)
    types = {string: kind for string, kind, match in zip(strings, names.types.tolist(), weak, strict=True) if match}
    terms = [string for string in types if _is_term(string, 1)]
    judges = examples[np.flatnonzero(examples.kinds == COMPLETE)]
    places = judges.occurrences(terms, chosen=True)
    which = places.terms
    rows = judges.names.rows_of(places)
    agrees = np.append(judges.names.types, -1)[rows] == np.array([types[term] for term in terms], np.int64)[which]
    against = ~agrees & ~judges.names.enclose(places)
    balance = np.bincount(which, against.astype(int) - agrees, len(terms))
    losers = {term for term, votes in zip(terms, balance, strict=True) if votes > 0}
    return weak & np.array([string in losers for string in strings], bool)


def _neighbours(examples: Examples, spans: Spans) -> Iterator[tuple[int, str, int]]:
    """The row, the gap and the type of each span that one of its type follows within a character."""
    sentences = examples.rows_at(spans.starts)
    close = (spans.starts[1:] - spans.ends[:-1] <= 1) & (np.diff(spans.types) == 0) & (np.diff(sentences) == 0)
    for row in np.flatnonzero(close).tolist():
        yield row, examples.lowered[spans.ends[row] : spans.starts[row + 1]], int(spans.types[row])


def _is_weak(examples: Examples) -> Flags:
    """Which of `examples.names` may be wrong: matches or, with none, partial labels, which may be another tool's."""
    return examples.kinds_at(examples.names.starts) <= min(examples.kinds.min(), PARTIAL)


def _is_term(string: str, shortest: int = 2) -> bool:
    return len(string) >= shortest and string == string.strip() and "\n" not in string


def _cuts_no_name(examples: Examples, spans: Spans) -> Flags:
    within = np.append(examples.continuing, False)
    return ~within[spans.starts] & ~within[spans.ends]
