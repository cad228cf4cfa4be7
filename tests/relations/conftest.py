import pytest

from weaklabel import Document
from weaklabel.lexicon.labeller import Labeller
from weaklabel.relations.extractor import Extractor
from weaklabel.relations.schema import RelationSet


@pytest.fixture(scope="package")
def evidence():
    """The rows that the bundled dictionaries and relations find in one text, of one relation or of all."""
    labeller = Labeller.load()
    extractor = Extractor(RelationSet.load(), labeller)

    def find(text, relation=None):
        (rows,) = extractor.evidence(labeller.tag([Document("a", text)]))
        return [row for row in rows if relation in (None, row["relation"])]

    return find
