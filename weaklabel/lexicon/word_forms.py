"""How a term in a spaced script may be written: in which letter case, as a plural, or with a shortened genus."""

import re
from functools import lru_cache

from weaklabel.text.language import PLURAL_ENDINGS

_BINOMIAL = re.compile(r"([A-Z])[a-z]{2,}( [a-z]{3,}(?: [a-z.]+){0,2})")
_LAST_WORD = re.compile(r"[a-z]{3,}$")
_LONGEST_ACRONYM = 12  # With its digits and marks.
_LONGEST_ENDING = max(map(len, PLURAL_ENDINGS))


def capitals_matter(term: str) -> bool:
    """Whether a term is an acronym or a symbol, such as WHO, AIDS, mRNA, Bt or 2,4-D. Oak and ASPIRIN are words."""
    if term == term.lower() or len(term) > _LONGEST_ACRONYM or " " in term.replace(", ", ",").replace(" - ", "-"):
        return False
    letters = letters_of(term)
    return len(letters) <= 2 or (len(letters) <= 5 and not letters[1:].islower())


def letters_of(term: str) -> str:
    return "".join(filter(str.isalpha, term))


def plurals(key: str) -> list[str]:
    """The English plurals that a key might have. Those that are no words never match."""
    return [key[:-_LONGEST_ENDING] + ending for ending in _plural_tails(key[-_LONGEST_ENDING:])]


@lru_cache(1 << 16)
def _plural_tails(tail: str) -> list[str]:
    if not _LAST_WORD.search(tail):
        return []
    ending = next(tail[start:] for start in range(len(tail) + 1) if tail[start:] in PLURAL_ENDINGS)
    return [tail.removesuffix(ending) + plural for plural in PLURAL_ENDINGS[ending]]


def with_short_genus(term: str) -> str | None:
    """The key of `M. alternatus` for `Monochamus alternatus`, or None if the term does not look like a species."""
    match = _BINOMIAL.fullmatch(term)
    return match and f"{match[1].lower()}.{match[2][1:].replace('. ', '.')}"
