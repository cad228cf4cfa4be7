"""Input past a limit is refused in little memory, and no regular expression can hang a run."""

import gzip
import json
import os
import subprocess
import sys
import zipfile
from functools import partial
from pathlib import Path

import pyarrow as pa
import pytest

from weaklabel import UserError, limits
from weaklabel.runtime.engine import Engine
from weaklabel.text import patterns

CAPPED = """
import contextlib, io, json, resource, sys
from weaklabel.cli.main import main

resource.setrlimit(resource.RLIMIT_DATA, (700 << 20, 700 << 20))
for command in sys.argv[1:]:
    with contextlib.redirect_stderr(io.StringIO()) as errors, contextlib.suppress(SystemExit):
        main(command.split())
    print(json.dumps(errors.getvalue()))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's cap on memory")
def test_input_past_a_limit_is_refused_under_a_memory_cap(tmp_path):
    files = {
        "corpus.txt": "油松",
        "long.tsv": "松" * 1_000_000,
        "types.tsv": "".join(f"松{n}\tT{n}\n" for n in range(20_000)),
        "types.conll": "".join(f"松 B-T{n}\n" for n in range(20_000)),
        "repeats.toml": "[[group]]\ntable = { '((松{1000}){1000}){1000}' = '' }",
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content, encoding="utf-8")
    (tmp_path / "line.txt.gz").write_bytes(gzip.compress(b"a" * 10_000_000) * 300)
    with zipfile.ZipFile(tmp_path / "large.xlsx", "w") as book:
        book.writestr("xl/sharedStrings.xml", "")
        book.infolist()[0].file_size = limits.MAX_XLSX_BYTES + 1
    expected = {
        "annotate line.txt.gz": f"line 1: the line is longer than the limit of {limits.MAX_DOCUMENT_LENGTH:,}",
        "import line.txt.gz --partial": "line 1: the line is longer than the limit",
        "annotate corpus.txt --dict long.tsv": f"line 1: the term is longer than the limit of {limits.MAX_TERM_LENGTH}",
        "annotate corpus.txt --dict types.tsv": f"the limit is {limits.MAX_TYPES}",
        "import types.conll --partial": f"the limit is {limits.MAX_TYPES}",
        "annotate large.xlsx": "limit",
        "annotate corpus.txt --rewrites repeats.toml": f"the limit of {limits.MAX_REPEATS:,} times",
    }
    environment = os.environ | {"OMP_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}
    command = [sys.executable, "-c", CAPPED, *expected]
    output = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, check=True).stdout
    for wanted, errors in zip(expected.values(), map(json.loads, output.splitlines()), strict=True):
        assert wanted in errors
    assert not (tmp_path / "lattices.parquet").exists()


PLACES = {
    "rewrite": ("--rewrites", "[[group]]\ntable = { 'EXPRESSION' = '' }"),
    "context": ("--rewrites", "[[group]]\nfollowed_by = 'EXPRESSION'\ntable = { '松' = '' }"),
    "pattern": ("--rules", "[[rule]]\nkind = 'pattern'\nname = 'x'\npattern = 'EXPRESSION'\ntype = 'PLANTS'"),
    "after": ("--rules", "[[rule]]\nkind = 'extend'\nname = 'x'\ntypes = ['PLANTS']\nafter = 'EXPRESSION'"),
}


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("(松|松松)+[柏杉]", "takes too long"),
        ("(?:|.?|松?){40}[柏杉]", "takes too long"),
        ("松{400000000}", "more than the limit"),
        ("(?R)松", "(?R, which cannot be used"),
    ],
    ids=["backtracks", "backtracks on one character", "repeats", "recurses"],
)
def test_a_regular_expression_cannot_hang_a_run(cli, monkeypatch, place, expression, message):
    monkeypatch.setattr(patterns, "_SECONDS", 0.02)
    option, content = PLACES[place]
    Path("mine.toml").write_text(content.replace("EXPRESSION", expression), encoding="utf-8")
    Path("plants.txt").write_text("油松", encoding="utf-8")
    Path("corpus.txt").write_text("油" + "松" * 150, encoding="utf-8")
    assert message in cli("annotate", "corpus.txt", "--dict", "plants.txt", option, "mine.toml", fails=True).err
    assert not Path("lattices.parquet").exists()


@pytest.mark.parametrize(
    ("load", "error", "message"),
    [(partial(os._exit, 1), UserError, "a worker process ended early"), (partial(int, "x"), ValueError, "'x'")],
)
def test_a_workers_failure_reaches_the_parent(load, error, message):
    with pytest.raises(error, match=message):
        list(Engine(workers=2).map(load, [pa.record_batch({"text": ["a"]})]))
