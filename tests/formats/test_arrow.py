import subprocess
import sys
from dataclasses import asdict

import pyarrow as pa
import pytest

from weaklabel import Document, Entity
from weaklabel.formats.arrow import ENTITY, batch_documents, with_entity_column
from weaklabel.model.storage import save_model

PARTS = Entity(0, 2, "PLANT", "小麦", canonical="小麦"), Entity(2, 5, "DISEASE", "条锈病")
EMPTY = Document("a", "无")
FULL = Document(
    "b", "小麦条锈病🐛", (Entity(0, 5, "DISEASE", "小麦条锈病", 0.0, parts=PARTS), Entity(5, 6, "PEST", "🐛"))
)


@pytest.mark.parametrize("documents", [[], [EMPTY], [EMPTY, *[FULL] * 5, EMPTY]])
def test_entities_come_back_from_their_column(documents):
    columns = {name: pa.array([getattr(d, name) for d in documents], pa.string()) for name in ("id", "text")}
    batch = with_entity_column(pa.record_batch(columns), documents)
    batch.validate(full=True)
    assert batch["entities"].type == pa.list_(ENTITY)
    assert list(map(asdict, batch_documents(batch))) == list(map(asdict, documents))  # `==` leaves out the parts.


def test_predict_does_not_wait_for_pandas(tiny_model, sample, tmp_path):
    save_model(tiny_model, tmp_path / "model")
    code = "import sys, weaklabel; weaklabel.write_predictions(sys.argv[1]); sys.exit('pandas' in sys.modules)"
    result = subprocess.run([sys.executable, "-c", code, sample / "new.txt"], cwd=tmp_path, capture_output=True)
    assert result.returncode == 0 and b'"label"' in result.stdout, result.stderr
