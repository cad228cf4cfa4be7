"""spaCy's DocBin, with words as tokens in spaced text, and characters in Chinese as spaCy has by default."""

from collections.abc import Iterable
from pathlib import Path

from weaklabel.document import Document
from weaklabel.errors import UserError
from weaklabel.formats.tokenizing import token_places
from weaklabel.lexicon.types import BLOCKED

_ATTRIBUTES = ["ENT_IOB", "ENT_TYPE", "ENT_KB_ID"]


def is_our_docbin(path: Path) -> bool:
    """spaCy's own tools store many more attributes."""
    from spacy.tokens import DocBin

    return DocBin().from_disk(path).attrs == DocBin(attrs=_ATTRIBUTES).attrs


def docbin_bytes(documents: Iterable[Document], complete: bool) -> bytes:
    """Tokens outside entities are missing values, unless `complete` or inside an entity of type O."""
    try:
        from spacy.tokens import Doc, DocBin
        from spacy.vocab import Vocab
    except ImportError:
        raise UserError('this format needs spaCy. Install it with: pip install "spacy>=3.8"') from None

    vocab, docs = Vocab(), DocBin(attrs=_ATTRIBUTES)
    for document in documents:
        entities = [entity for entity in document.entities if entity.label != BLOCKED]
        words, spaces = _words_and_spaces(document.text, token_places(document.text, entities))
        doc = Doc(vocab, words=words, spaces=spaces)
        spans = (doc.char_span(e.start, e.end, e.label, e.canonical or 0, alignment_mode="contract") for e in entities)
        blocked = {at for e in document.entities if e.label == BLOCKED for at in range(e.start, e.end)}
        doc.set_ents(
            list(filter(None, spans)),
            outside=[doc[token.i : token.i + 1] for token in doc if token.idx in blocked],
            default="outside" if complete else "missing",
        )
        docs.add(doc)
    return docs.to_bytes()


def _words_and_spaces(text: str, places: list[tuple[int, int]]) -> tuple[list[str], list[bool]]:
    """As in spaCy's own tokenizer, one space belongs to the token before it, and other white space is a token."""
    words: list[str] = []
    spaces: list[bool] = []
    position = 0
    for start, end in [*places, (len(text), len(text))]:
        gap = text[position:start]
        if words and gap.startswith(" "):
            spaces[-1], gap = True, gap[1:]
        for word in filter(None, [gap, text[start:end]]):
            words.append(word)
            spaces.append(False)
        position = end
    return words, spaces
