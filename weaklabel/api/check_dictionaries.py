"""`dict check`: the terms that are likely to give wrong labels."""

from collections import defaultdict
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from weaklabel.io.outputs import PathLike
from weaklabel.io.settings import BUILTIN
from weaklabel.lexicon.files.entries import Entry
from weaklabel.lexicon.files.raw_names import RAW_LINE
from weaklabel.lexicon.files.sources import Dictionaries, dictionary_files
from weaklabel.lexicon.types import BLOCKED, REJECTED
from weaklabel.text.normalizer import Normalizer
from weaklabel.text.rewrites import DEFAULT_REWRITES

# Each kind of finding, in the order reported, and what to do about it.
ADVICE = {
    "type conflict": "Keep one type. A term with several may take any of them, and one of type O is never labelled.",
    "collision": "These spellings are one term after normalisation. Keep one, with one canonical name.",
    "single character": "It also matches inside other words. Remove it, or list those words with the type O.",
    "everyday word": "It may often mean something else. Remove it, or list longer phrases with the type O.",
    "raw line": "It is matched as it is written. `weaklabel dict build` takes aliases and counts apart.",
}

# Uses in jieba's lexicon, which counts about 60 million words. Few names are this common, or anything but nouns.
_EVERYDAY_NOUN = 300
_EVERYDAY_OTHER = 50


class Finding(NamedTuple):
    """One doubtful term. `kind` is a key of `ADVICE`."""

    kind: str
    term: str
    type: str
    file: str
    line: int
    detail: str = ""


def check_dictionaries(
    dictionaries: Dictionaries = None, *, rewrites: PathLike = DEFAULT_REWRITES, encoding: str | None = None
) -> list[Finding]:
    """Find what is doubtful in dictionaries that are used together. With none given, the bundled ones are checked."""
    normalizer = Normalizer.load(rewrites)
    rows = [(file.name, entry) for file in dictionary_files(dictionaries) for entry in file.entries(encoding)]
    groups: defaultdict[str, list[tuple[str, Entry]]] = defaultdict(list)
    for key, row in zip(normalizer.strings([entry.term for _, entry in rows]), rows, strict=True):
        groups[key].append(row)
    everyday = _everyday_words()
    # 水稻 is a common word and yet a safe name, which the bundled lists can vouch for.
    known = {(entry.term, entry.type) for file in dictionary_files(None) for entry in file.entries()}
    findings = []
    for key, group in groups.items():
        if any(entry.type == REJECTED for _, entry in group):  # The user has dealt with it.
            continue
        file, entry = group[0]
        faults = list(_disagreement(group)) if len(group) > 1 else []
        if all(other.type != BLOCKED for _, other in group):
            if len(key) == 1:
                faults.append(("single character", ""))
            elif key in everyday and (file.startswith(BUILTIN) or (key, entry.type) not in known):
                faults.append(("everyday word", f"{everyday[key]:,} uses in jieba's lexicon"))
        if RAW_LINE.search(entry.term):
            faults.append(("raw line", ""))
        findings += [Finding(kind, entry.term, entry.type, file, entry.line, detail) for kind, detail in faults]
    kinds = list(ADVICE)
    return sorted(findings, key=lambda finding: (kinds.index(finding.kind), -everyday.get(finding.term, 0)))


def _disagreement(group: list[tuple[str, Entry]]) -> Iterator[tuple[str, str]]:
    """Compare a term's later rows with its first."""
    first = group[0][1]
    conflicts, collisions = [], []
    for file, entry in group[1:]:
        place = f"in {file}, line {entry.line}"
        if entry.type != first.type:
            conflicts.append(f"{entry.type} {place}")
        elif entry.term != first.term:
            collisions.append(f"{entry.term} {place}")
        elif entry.canonical and first.canonical and entry.canonical != first.canonical:
            collisions.append(f"stands for {entry.canonical} {place}")
    for kind, others in (("type conflict", conflicts), ("collision", collisions)):
        if others:
            yield kind, "; ".join(others[:5])


def _everyday_words() -> dict[str, int]:
    # Only the word list is needed, and importing jieba is slow.
    spec = find_spec("jieba")
    assert spec is not None and spec.origin is not None
    with Path(spec.origin).with_name("dict.txt").open(encoding="utf-8") as lines:
        return {
            word: int(uses)
            for word, uses, tag in map(str.split, lines)
            if int(uses) >= (_EVERYDAY_NOUN if tag.startswith("n") else _EVERYDAY_OTHER)
        }
