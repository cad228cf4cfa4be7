"""Imports run one way, as docs/architecture.md lists the layers."""

import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

import weaklabel

ROOT = Path(__file__).parents[1]
LAYERS = ["", *re.findall(r"^\| `(\w+)/` \|", (ROOT / "docs/architecture.md").read_text("utf-8"), re.MULTILINE)]
MODULES = {".".join(path.relative_to(ROOT).with_suffix("").parts): path for path in ROOT.glob("weaklabel/**/*.py")}


def imported_by(module):
    """Also inside functions and under TYPE_CHECKING."""
    for node in ast.walk(ast.parse(MODULES[module].read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (n if (n := f"{node.module}.{alias.name}") in MODULES else node.module for alias in node.names)


def layer(module):
    """The folder under weaklabel/, or an empty string for a top-level module."""
    parts = module.split(".")
    return parts[1] if len(parts) > 2 else "cli" if parts[-1] == "__main__" else ""


IMPORTS = {module: set(imported_by(module)) for module in MODULES}


def test_the_manual_lists_every_layer():
    assert set(LAYERS) == set(map(layer, MODULES))


def test_a_layer_imports_only_those_before_it():
    pairs = [(module, target) for module, targets in IMPORTS.items() for target in targets & MODULES.keys()]
    assert [pair for pair in pairs if LAYERS.index(layer(pair[1])) > LAYERS.index(layer(pair[0]))] == []
    assert {layer(module) for module, targets in IMPORTS.items() if "weaklabel" in targets} == {"cli"}


def test_no_modules_import_each_other():
    assert set(TopologicalSorter(IMPORTS).static_order()) >= MODULES.keys()  # A cycle raises, and is named.


def test_only_models_and_training_import_torch():
    assert {layer(module) for module, targets in IMPORTS.items() if "torch" in targets} == {"model", "training"}


def test_every_public_name_loads():
    assert {"annotate", "Entity", "__version__"} <= set(weaklabel.__all__)
    assert all(getattr(weaklabel, name) for name in weaklabel.__all__)
