"""Cleaning and merging the names of raw word lists."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from weaklabel.bundled_files import bundled
from weaklabel.io.text_files import read_lines
from weaklabel.lexicon.files.raw_lists import raw_rows
from weaklabel.lexicon.files.sources import DictionaryFile
from weaklabel.lexicon.types import BLOCKED, REJECTED
from weaklabel.limits import MAX_TERM_LENGTH
from weaklabel.text.normalizer import Normalizer

_QUANTITY = re.compile(r"[0-9.]+ ?\w{1,2}/\w{1,2}")
_SENTENCE_MARK = re.compile("[。！？：]")
# A word in brackets after this many different names describes them, as in 二化螟（钻蛀性）.
_NAMES_THAT_SHARE_A_REMARK = 3


class Term(NamedTuple):
    """One row of the dictionary. `canonical` is empty for a main name, and `source` names its lists.

    A string that someone rejected with `keep = no` has the type `REJECTED`.
    """

    term: str
    type: str
    canonical: str
    source: str


class Dropped(NamedTuple):
    """A name that was left out, and where it stood."""

    term: str
    reason: str
    file: str
    line: int


@dataclass(frozen=True)
class BuiltDictionary:
    terms: list[Term]
    dropped: list[Dropped]


class ListedName(NamedTuple):
    term: str
    type: str
    canonical: str
    source: str
    file: str
    line: int


def clean_names(
    file: DictionaryFile,
    column: str | None,
    min_count: int,
    separate: bool,
    encoding: str | None,
    dropped: list[Dropped],
) -> Iterator[ListedName]:
    context = replace(file.context, raw=True, column=column)
    for row in (row for sheet in file.sheets(context, encoding) for row in raw_rows(sheet, context)):
        row_fault = row.fault or ("rare" if row.frequency is not None and row.frequency < min_count else "")
        main = row.canonical
        for name in row.names:
            if fault := row_fault or ("" if row.type == REJECTED else _fault(name)):
                dropped.append(Dropped(name, fault, file.name, row.line))
                continue
            canonical = "" if row.type == BLOCKED or main == name else main
            yield ListedName(name, row.type, canonical, row.source or file.name, file.name, row.line)
            if not separate:
                main = main or name


def _fault(name: str) -> str:
    if len(name) > MAX_TERM_LENGTH:
        return "too long"
    if "\ufffd" in name or "锟斤拷" in name:  # What an earlier, wrong conversion leaves behind.
        return "damaged characters"
    if not any(map(str.isalpha, name)):
        return "no letters"
    if _QUANTITY.fullmatch(name):
        return "a quantity"
    return "a sentence" if _SENTENCE_MARK.search(name) else ""


def merge_names(names: list[ListedName], normalizer: Normalizer, dropped: list[Dropped]) -> list[Term]:
    keys = normalizer.strings([name.term for name in names])
    mains = list({name.canonical for name in names})
    main_keys = dict(zip(mains, normalizer.strings(mains), strict=True))
    remarks = _remarks(names, keys, main_keys, normalizer)
    kept: dict[tuple[str, str], Term] = {}
    for key, name in zip(keys, names, strict=True):
        canonical = "" if main_keys[name.canonical] == key else name.canonical
        # One character is an alias only as a short form of the name: 桑树（桑）.
        if canonical and (key in remarks or (len(key) == 1 and key not in main_keys[canonical])):
            reason = "a remark"
        elif (first := kept.get((key, name.type))) is None:
            kept[key, name.type] = Term(name.term, name.type, canonical, name.source)
            continue
        else:
            differs = canonical and first.canonical and main_keys[canonical] != main_keys[first.canonical]
            reason = "already an alias of another name" if differs else "duplicate"
            sources = dict.fromkeys([*first.source.split("; "), name.source])
            kept[key, name.type] = Term(first.term, first.type, first.canonical or canonical, "; ".join(sources))
        dropped.append(Dropped(name.term, reason, name.file, name.line))
    _follow_aliases(kept, main_keys)
    return list(kept.values())


def _follow_aliases(kept: dict[tuple[str, str], Term], main_keys: dict[str, str]) -> None:
    """Lead an alias of an alias to the main name. Of names that lead to each other, the first is the main one."""
    for start in [place for place, term in kept.items() if term.canonical]:
        trail, last = set(), start
        while kept[last].canonical and (step := (main_keys[kept[last].canonical], last[1])) in kept:
            trail.add(last)
            last = step
            if last in trail:
                kept[last] = kept[last]._replace(canonical="")
        main = kept[last].canonical or kept[last].term
        main_keys.setdefault(main, last[0])
        kept.update({place: kept[place]._replace(canonical=main) for place in trail - {last}})


def _remarks(names: list[ListedName], keys: list[str], main_keys: dict[str, str], normalizer: Normalizer) -> set[str]:
    """The normalised words that stand where aliases do, and are not names."""
    lines = read_lines(bundled("dictionaries/remarks.txt"), "utf-8")
    listed = normalizer.strings([word for line in lines if not line.startswith("#") for word in line.split()])
    mains: defaultdict[str, set[str]] = defaultdict(set)
    for key, name in zip(keys, names, strict=True):
        if name.canonical:
            mains[key].add(main_keys[name.canonical])
    return {*listed, *(key for key, found in mains.items() if len(found) >= _NAMES_THAT_SHARE_A_REMARK)}


def dictionary_table(terms: list[Term]) -> list[Sequence[str]]:
    """The header and the rows. There is a `keep` column only if it is needed to carry a rejection."""
    if all(term.type != REJECTED for term in terms):
        return [Term._fields, *terms]
    rows = [(*term._replace(type=""), "no") if term.type == REJECTED else (*term, "") for term in terms]
    return [(*Term._fields, "keep"), *rows]
