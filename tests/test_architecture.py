import re
from pathlib import Path

import weaklabel

ORDER = ["text", "lexicon", "lattice", "formats", "model", "report", "pipeline", "cli"]
PACKAGE = Path(weaklabel.__file__).parent


def imports():
    for path in PACKAGE.glob("*/*.py"):
        for module in re.findall(r"^\s*(?:from|import) ([\w.]+)", path.read_text("utf-8"), re.MULTILINE):
            yield path, module.split(".")


def test_imports_run_one_way():
    inner = [(path, module[1]) for path, module in imports() if module[0] == "weaklabel" and module[-1] != "weaklabel"]
    assert not [(path, to) for path, to in inner if to in ORDER and ORDER.index(to) > ORDER.index(path.parent.name)]


def test_only_the_model_imports_torch():
    assert {path.parent.name for path, module in imports() if module[0] == "torch"} == {"model"}
