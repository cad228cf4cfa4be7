from dataclasses import replace

import pytest

from weaklabel import Model
from weaklabel.lexicon.labeller import Labeller


class Matching(Model):
    """Predicts what its dictionaries match, so the right output is known. Names of type NEW count as unknown."""

    types = ("NEW", "PEST", "PLANT")

    def tag(self, documents, min_score=0.0):
        def scored(entity):
            return replace(entity, score=0.5, canonical=None if entity.label == "NEW" else entity.canonical)

        return [replace(d, entities=tuple(map(scored, d.entities))) for d in self.labeller.tag(list(documents))]


@pytest.fixture(scope="session")
def matching(tmp_path_factory):
    path = tmp_path_factory.mktemp("matching") / "names.tsv"
    rows = ["褐飞虱\tPEST", "褐稻虱\tPEST\t褐飞虱", "水稻\tPLANT", "朱红蛾\tNEW", "=1+1\tNEW", "<b>&\tNEW"]
    path.write_text("\n".join(rows), encoding="utf-8")
    return Matching(None, Labeller.load(path, "none"))
