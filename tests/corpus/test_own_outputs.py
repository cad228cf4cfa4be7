from pathlib import Path

import weaklabel
from weaklabel import Corpus
from weaklabel.io.table_writing import write_rows
from weaklabel.training.suggestions import SUGGESTION_HEADER


def texts(*sources):
    return [text for batch in Corpus(sources).batches() for text in batch["text"].to_pylist()]


def test_earlier_outputs_in_a_corpus_folder_are_not_read(cli, sample_model, caplog):
    Path("papers").mkdir()
    Path("papers/a.txt").write_text("褐飞虱为害水稻。\n", "utf-8")
    Path("papers/b.jsonl").write_text('{"id": "1", "text": "油松", "entities": [[0, 2, "PLANT"]]}\n', "utf-8")
    Path("papers/p.jsonl.bad.jsonl").write_text('{"row": "?"}\n')
    for output in "l.parquet", "shards":
        weaklabel.annotate("papers/a.txt", output=f"papers/{output}")
    for output in "entities.csv", "e.xlsx", "e.parquet", "p.jsonl", "predicted":
        tables = {"names": f"papers/names-{output}.csv", "pairs": f"papers/pairs-{output}.tsv"}
        weaklabel.write_predictions("papers/a.txt", sample_model, f"papers/{output}", **tables)
    write_rows("papers/suggestions.tsv", [SUGGESTION_HEADER])
    assert texts("papers") == ["褐飞虱为害水稻。", "油松"]
    assert "Earlier outputs of weaklabel, not read: 19" in caplog.text
    assert texts("papers/p.jsonl") == ["褐飞虱为害水稻。"]
