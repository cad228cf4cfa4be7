"""spaCy's DocBin, with one token for each character, as spaCy's Chinese pipeline has by default."""

from collections.abc import Iterable

from weaklabel.document import Document
from weaklabel.errors import UserError
from weaklabel.lexicon.types import BLOCKED


def docbin_bytes(documents: Iterable[Document], complete: bool) -> bytes:
    """Characters outside entities are missing values, unless `complete` or inside an entity of type O."""
    try:
        from spacy.tokens import Doc, DocBin, Span
        from spacy.vocab import Vocab
    except ImportError:
        raise UserError('this format needs spaCy. Install it with: pip install "spacy>=3.8"') from None

    vocab, docs = Vocab(), DocBin(attrs=["ENT_IOB", "ENT_TYPE", "ENT_KB_ID"])
    for document in documents:
        doc = Doc(vocab, words=list(document.text), spaces=[False] * len(document.text))
        doc.set_ents(
            [
                Span(doc, e.start, e.end, e.label, kb_id=e.canonical or 0)
                for e in document.entities
                if e.label != BLOCKED
            ],
            outside=[doc[e.start : e.end] for e in document.entities if e.label == BLOCKED],
            default="outside" if complete else "missing",
        )
        docs.add(doc)
    return docs.to_bytes()
