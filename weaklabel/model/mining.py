"""Votes on whole names: which strings a tagger takes for names, and how often labelled ones go unlabelled."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from weaklabel.lexicon.matcher import Matcher
from weaklabel.model.examples import PARTIAL, Examples
from weaklabel.model.tagger import Found
from weaklabel.text.characters import Flags, Ints, ranges, to_codes
from weaklabel.text.patterns import Text


@dataclass(frozen=True)
class Name:
    name: str
    type: str
    count: int
    """How often it was tagged."""
    confidence: float
    """The sum of its scores over the number of its occurrences."""


def mine(examples: Examples, found: Found) -> list[Name]:
    """The unlabelled strings that were tagged at least twice, and in at least half of their occurrences."""
    labelled = set(examples.strings(examples.names))
    strings = examples.strings(found)
    new = [string for string in dict.fromkeys(strings) if string not in labelled and _could_be_term(string)]
    starts, ends, terms = _occurrences(examples, new)
    # An occurrence inside a longer name says nothing about the string.
    open_ = _cuts_no_name(examples, starts, ends) & ~_inside(found, starts, ends)
    rows = _rows(found, starts, ends)
    tagged = open_ & (rows >= 0)
    votes = np.zeros((len(new), len(examples.types)), np.int64)
    np.add.at(votes, (terms[tagged], found.types[rows[tagged]]), 1)
    counts, totals = votes.sum(axis=1), np.bincount(terms[open_], minlength=len(new))
    scores = np.bincount(terms[tagged], found.scores[rows[tagged]], len(new))
    return [
        Name(new[row], examples.types[votes[row].argmax()], int(counts[row]), round(scores[row] / totals[row], 3))
        for row in np.flatnonzero((counts >= 2) & (2 * counts >= totals)).tolist()
    ]


def with_mined(examples: Examples, names: Sequence[Name]) -> Examples:
    """With the names labelled wherever they lie in unknown text or enclose a dictionary match."""
    starts, ends, terms = _occurrences(examples, [name.name for name in names], chosen=True)
    yields = examples.unknown.copy()
    matched = examples.names[examples.kinds_at(examples.names.starts) < PARTIAL]
    yields[ranges(matched.starts, matched.ends)] = True
    firm = np.append(0, np.cumsum(~yields))
    types = np.array([examples.types.index(name.type) for name in names], np.int64)[terms]
    fits = _cuts_no_name(examples, starts, ends) & (firm[starts] == firm[ends])
    return examples.with_names(Found(starts, ends, types, np.ones(len(starts)))[fits])


def labelled_share(examples: Examples) -> float:
    """Given one labelled mention of a name, the chance that another is labelled: near 1 for dictionary matches."""
    # Shorter strings are too often ordinary words as well.
    strings = [string for string in dict.fromkeys(examples.strings(examples.names)) if _could_be_term(string, 3)]
    starts, ends, terms = _occurrences(examples, strings, chosen=True)
    labelled = _rows(examples.names, starts, ends) >= 0
    unknown = np.append(0, np.cumsum(examples.unknown))
    counts = np.bincount(terms[labelled], minlength=len(strings))
    totals = counts + np.bincount(terms[unknown[ends] - unknown[starts] == ends - starts], minlength=len(strings))
    repeated = totals > 1
    # One imagined name that is always labelled keeps a few chance misses from deciding.
    return float(
        (np.sum(counts[repeated] * (counts[repeated] - 1) / (totals[repeated] - 1)) + 5) / (counts[repeated].sum() + 5)
    )


def disputed(examples: Examples, complete: Flags) -> Flags:
    """Which of `examples.names` are matches of a term that the `complete` sentences mostly label otherwise."""
    names = examples.names
    weak = examples.kinds_at(names.starts) < PARTIAL
    strings = examples.strings(names)
    types = {string: kind for string, kind, match in zip(strings, names.types.tolist(), weak, strict=True) if match}
    terms = [string for string in types if _could_be_term(string, 1)]
    judges = examples[np.flatnonzero(complete)]
    starts, ends, which = _occurrences(judges, terms, chosen=True)
    rows = _rows(judges.names, starts, ends)
    agrees = np.append(judges.names.types, -1)[rows] == np.array([types[term] for term in terms], np.int64)[which]
    against = ~agrees & ~_inside(judges.names, starts, ends)
    balance = np.bincount(which, against.astype(int) - agrees, len(terms))
    losers = {term for term, votes in zip(terms, balance, strict=True) if votes > 0}
    return weak & np.array([string in losers for string in strings], bool)


def _could_be_term(string: str, shortest: int = 2) -> bool:
    return len(string) >= shortest and string == string.strip() and "\n" not in string


def _occurrences(examples: Examples, terms: Sequence[str], chosen: bool = False) -> tuple[Ints, Ints, Ints]:
    """Starts, ends and terms: of every occurrence, or of those `chosen` by maximum matching."""
    text, matcher = Text(to_codes("\n".join([*examples.sentences, ""]))), Matcher(terms)
    matches = matcher.match(text)[0] if chosen else matcher.occurrences(text)
    breaks = np.searchsorted(examples.starts + np.arange(len(examples)), matches.starts, side="right") - 1
    return matches.starts - breaks, matches.ends - breaks, matches.terms


def _cuts_no_name(examples: Examples, starts: Ints, ends: Ints) -> Flags:
    within = np.append(examples.continuing, False)
    return ~within[starts] & ~within[ends]


def _holder(spans: Found, starts: Ints) -> tuple[Ints, Ints, Ints]:
    """The row, start and end of the last span that starts at or before each position; -1 for none."""
    rows = np.searchsorted(spans.starts, starts, side="right") - 1
    return rows, np.append(spans.starts, -1)[rows], np.append(spans.ends, -1)[rows]


def _rows(spans: Found, starts: Ints, ends: Ints) -> Ints:
    """The row of the span that is exactly each interval, or -1."""
    rows, firsts, lasts = _holder(spans, starts)
    return np.where((firsts == starts) & (lasts == ends), rows, -1)


def _inside(spans: Found, starts: Ints, ends: Ints) -> Flags:
    _, firsts, lasts = _holder(spans, starts)
    return (lasts >= ends) & (lasts - firsts > ends - starts)
