"""Turn raw text and word lists into a named-entity recogniser, with no hand labelling."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from weaklabel.errors import UserError as UserError
    from weaklabel.formats.exporting import export as export
    from weaklabel.formats.importing import import_labels as import_labels
    from weaklabel.formats.importing import read_labelled as read_labelled
    from weaklabel.lattice.annotating import annotate as annotate
    from weaklabel.lattice.annotating import normalize as normalize
    from weaklabel.lexicon.building import build_dictionary as build_dictionary
    from weaklabel.lexicon.checking import check_dictionaries as check_dictionaries
    from weaklabel.model.crf import PartialCRF as PartialCRF
    from weaklabel.model.distilling import distill as distill
    from weaklabel.model.folder import load_model as load_model
    from weaklabel.model.model import Model as Model
    from weaklabel.model.predicting import predict as predict
    from weaklabel.model.suggesting import suggest as suggest
    from weaklabel.model.training import train_source as train_source
    from weaklabel.pipeline.running import run as run
    from weaklabel.report.coverage import coverage as coverage
    from weaklabel.report.evaluation import evaluate as evaluate
    from weaklabel.report.frames import entity_frame as entity_frame
    from weaklabel.report.frames import name_frame as name_frame
    from weaklabel.report.frames import pair_frame as pair_frame
    from weaklabel.report.frames import predict_frame as predict_frame
    from weaklabel.report.frames import read_lattices as read_lattices
    from weaklabel.report.predictions import write_predictions as write_predictions
    from weaklabel.report.training import train as train
    from weaklabel.report.training import training_report as training_report
    from weaklabel.text.corpus import Corpus as Corpus
    from weaklabel.text.document import Document as Document
    from weaklabel.text.document import Entity as Entity

# Each name is imported when it is first used, so that `annotate` never waits for torch.
_MODULES = {
    "Corpus": "text.corpus",
    "Document": "text.document",
    "Entity": "text.document",
    "Model": "model.model",
    "PartialCRF": "model.crf",
    "UserError": "errors",
    "annotate": "lattice.annotating",
    "build_dictionary": "lexicon.building",
    "check_dictionaries": "lexicon.checking",
    "coverage": "report.coverage",
    "entity_frame": "report.frames",
    "distill": "model.distilling",
    "evaluate": "report.evaluation",
    "export": "formats.exporting",
    "import_labels": "formats.importing",
    "load_model": "model.folder",
    "name_frame": "report.frames",
    "normalize": "lattice.annotating",
    "pair_frame": "report.frames",
    "predict": "model.predicting",
    "predict_frame": "report.frames",
    "read_labelled": "formats.importing",
    "read_lattices": "report.frames",
    "run": "pipeline.running",
    "suggest": "model.suggesting",
    "train": "report.training",
    "train_source": "model.training",
    "training_report": "report.training",
    "write_predictions": "report.predictions",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'weaklabel' has no attribute {name!r}")
    return getattr(import_module(f"weaklabel.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return list(_MODULES)
