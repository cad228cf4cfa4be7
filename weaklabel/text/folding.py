"""The character-by-character part of normalisation: script, width, case and invisible characters."""

import unicodedata
from functools import cache

import opencc
import regex

from weaklabel.bundled_files import bundled
from weaklabel.text.characters import CharacterTable

INVISIBLE = 1
"""What `fold` gives for a character that is dropped."""

_LINE_BREAKS = "\n\x0b\x0c\x85\u2028\u2029"
_INVISIBLE = regex.compile(r"[\p{Cc}\p{Cf}\p{Default_Ignorable_Code_Point}]")
# The rest of NFKC changes meaning: 10⁶ would become 106, and ①2龄 would become 12龄.
_SAME_MEANING = ("<wide>", "<narrow>", "<small>", "<vertical>", "<font>")


@cache
def _variants() -> dict[str, str]:
    lines = bundled("dictionaries/variants.tsv").read_text(encoding="utf-8").split("\n")
    rows = [line.split("\t") for line in lines if line and not line.startswith("#")]
    return {variant: standard for variants, standard in rows for variant in variants}


@cache
def _simplifier() -> opencc.OpenCC:
    return opencc.OpenCC("t2s")


def _step(character: str) -> str:
    if character in _variants():
        return _variants()[character]
    is_radical = "\u2e80" <= character <= "\u2fdf"  # Text copied from a PDF has ⽔ for 水.
    compatible = is_radical or unicodedata.decomposition(character).startswith(_SAME_MEANING)
    folded = _simplifier().convert(unicodedata.normalize("NFKC" if compatible else "NFC", character))
    return folded if len(folded) == 1 else character


def _fold(character: str) -> int:
    if character in _LINE_BREAKS:
        return ord("\n")
    if character.isspace():
        return ord(" ")
    if _INVISIBLE.match(character):
        return INVISIBLE
    # OpenCC is not idempotent (蕓薹, 芸薹, 芸苔) and on phrases depends on context, so a term and a text could
    # end up different. One character at a time, until nothing changes, they cannot.
    seen: list[str] = []
    while character not in seen:
        seen.append(character)
        character = _step(character)
    return ord(min(seen[seen.index(character) :]))


fold = CharacterTable(_fold)
lower = CharacterTable(lambda character: ord(character.lower()[0]))
