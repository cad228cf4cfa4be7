"""How a term in a spaced script may be written: in which letter case, as a plural, or with a shortened genus."""

import re

from weaklabel.text.language import PLURAL_ENDINGS

_BINOMIAL = re.compile(r"([A-Z])[a-z]{2,}( [a-z]{3,}(?: [a-z.]+){0,2})")
_LAST_WORD = re.compile(r"[a-z]{3,}$")
_LONGEST_ENDING = max(map(len, PLURAL_ENDINGS))


def capitals_matter(term: str) -> bool:
    """Whether a term is an acronym or a symbol, such as WHO, AIDS, mRNA, Bt or 2,4-D. Oak and ASPIRIN are words."""
    if term == term.lower() or len(term) > 12 or " " in term.replace(", ", ",").replace(" - ", "-"):
        return False
    letters = letters_of(term)
    return len(letters) <= 2 or (len(letters) <= 5 and not letters[1:].islower())


def letters_of(term: str) -> str:
    return "".join(filter(str.isalpha, term))


def plurals(key: str) -> list[str]:
    """The English plurals that a key might have. Those that are no words never match."""
    if not _LAST_WORD.search(key[-3:]):
        return []
    ending = next(
        key[-size:] if size else ""
        for size in range(_LONGEST_ENDING, -1, -1)
        if not size or key[-size:] in PLURAL_ENDINGS
    )
    return [key.removesuffix(ending) + plural for plural in PLURAL_ENDINGS[ending]]


def with_short_genus(term: str) -> str | None:
    """The key of `M. alternatus` for `Monochamus alternatus`, or None if the term does not look like a species."""
    match = _BINOMIAL.fullmatch(term)
    return match and f"{match[1].lower()}.{match[2][1:].replace('. ', '.')}"
