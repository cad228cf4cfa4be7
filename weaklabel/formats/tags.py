"""Tags such as B-PEST, and tagged tokens as a document."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise, starmap

from weaklabel.document import Document, Entity
from weaklabel.errors import UserError
from weaklabel.formats.reading import WORDS, conversion
from weaklabel.formats.tokenizing import is_spaced_text
from weaklabel.lexicon.types import BLOCKED, type_name
from weaklabel.text.characters import to_codes
from weaklabel.text.tokens import is_unspaced

TAG = re.compile(r"(?P<letter>[BIMESUL])(?:[-_](?P<type>.+))?|(?P<leading>.+)[-_](?P<last>[BIMES])|O|0", re.IGNORECASE)
_UNTYPED = "ENTITY"

Tag = tuple[str, str]
"""The letter and the type. Outside an entity they are O and an empty string."""


@lru_cache(1 << 12)
def parse_tag(tag: str) -> Tag:
    """Read a BIO, BIOES, BMES or BILOU tag."""
    if not (match := TAG.fullmatch(tag)) or (len(tag.split()) > 1 and are_tags(tag.split())):
        if tag.isdecimal():
            raise UserError(
                f"the tags are numbers, such as {tag[:40]}, and the file does not name them. "
                f"To list their names in order, {conversion('--tag-names O,B-PEST,I-PEST')}"
            )
        raise UserError(f"{tag[:40]!r} is not a tag. Write O, or B-TYPE, I-, M-, E- or S-.")
    letter = match["letter"] or match["last"]
    name = type_name(match["type"] or match["leading"] or _UNTYPED) if letter else BLOCKED
    return ("O", "") if name == BLOCKED else (letter.upper(), name)


def named_tag(tag: object, names: Sequence[str]) -> Tag:
    """As `parse_tag`, but a number stands for that place in `names`, if there are any."""
    text = str(tag).strip()
    if names and text.isdecimal() and int(text) >= len(names):
        raise UserError(f"the tag {text[:40]} has no name: only {len(names)} are listed, and the first is number 0.")
    return parse_tag(names[int(text)].strip() if names and text.isdecimal() else text)


def entity_type(tag: str) -> str | None:
    """The type that a tag spells out, unless it is a kind of phrase such as NP."""
    match = TAG.fullmatch(tag)
    name = match and (match["type"] or match["leading"])
    return name if name and name.upper() not in WORDS["conll"]["phrase_types"] else None


def are_tags(values: Iterable[object]) -> bool:
    return all(isinstance(value, str) and TAG.fullmatch(value.strip()) for value in values)


def joined_document(identifier: str, words: Sequence[str], tags: Sequence[Tag], in_words: bool = False) -> Document:
    """Words of spaced scripts are joined with spaces, and characters without.

    `in_words` says that the file's other sentences are spaced text, and so `5 .` is two words and not two characters.
    """
    if len(words) != len(tags):
        raise UserError(f"there are {len(words):,} tokens and {len(tags):,} tags. Give each token one tag.")
    pieces, places, position = [], [], 0
    for word, gap in zip(words, _gaps(words, in_words), strict=True):
        pieces.append(" " + word if gap else word)
        position += len(pieces[-1])
        places.append((position - len(word), position))
    return tagged_document(identifier, "".join(pieces), places, tags)


def tagged_document(identifier: str, text: str, places: Sequence[tuple[int, int]], tags: Sequence[Tag]) -> Document:
    """`places` holds the start and the end of each token in `text`. An I with no B before it starts an entity."""
    spans: list[tuple[int, int, str]] = []
    unfinished = ""
    for (start, end), (letter, name) in zip(places, tags, strict=True):
        if name and name == unfinished and letter in "IMEL":
            spans[-1] = spans[-1][0], end, name
        elif name:
            spans.append((start, end, name))
        unfinished = name if letter in "BIM" else ""
    return Document(identifier, text, tuple(Entity(start, end, name, text[start:end]) for start, end, name in spans))


def _gaps(words: Sequence[str], in_words: bool) -> list[bool]:
    """Whether a space goes before each word."""
    has_words = any(len(word) > 1 for word in words)
    if not words or not (has_words or (in_words and not is_unspaced(to_codes("".join(words))).any())):
        return [False] * len(words)
    if not is_spaced_text(" ".join(words)):  # Chinese words, with perhaps a Latin name among them.
        return [False, *starmap(_are_latin_words, pairwise(words))]
    if any(map(str.isspace, words)):  # The spaces are tokens themselves.
        return [False] * len(words)
    unspaced = is_unspaced(to_codes("".join(word[:1] or " " for word in words)))
    return [False, *(~(unspaced[1:] & unspaced[:-1])).tolist()]


def _are_latin_words(first: str, second: str) -> bool:
    """Two single letters are more likely one word, tagged letter by letter."""
    meeting = first[-1:] + second[:1]
    return len(first + second) > 2 and meeting.isascii() and meeting.isalpha()
