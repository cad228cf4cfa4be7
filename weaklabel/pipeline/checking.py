"""Finding at the start what would stop a run after minutes of training, or overwrite the user's files."""

from pathlib import Path

from weaklabel.errors import UserError
from weaklabel.io.outputs import write_errors
from weaklabel.pipeline.paths import PathResolver
from weaklabel.pipeline.schema import Pipeline
from weaklabel.pipeline.stages import RECORD, RECORD_FORMAT
from weaklabel.relations.schema import RelationSet
from weaklabel.training.methods.registry import check_method
from weaklabel.training.options import Options


def check_steps(pipeline: Pipeline, paths: PathResolver) -> None:
    """Each method must take its options, and each file must be there."""
    named = [labels.file for labels in pipeline.imports] + ([pipeline.evaluate.gold] if pipeline.evaluate else [])
    for step in pipeline.experiments():
        named += filter(None, [step.source, step.word_vectors])
        try:
            check_method(step.method)
            Options(step.source, step.own_word_vectors, step.epochs, step.temperature).check(step.method, step.encoder)
        except UserError as error:
            raise UserError(f"`{step.name}`: {error.message}", paths.pipeline) from None
    for spec in named:
        paths.path(spec)
    if pipeline.facts:
        RelationSet.load(paths.table(pipeline.facts.relations, "relations"))


def check_output(output: Path, pipeline: Pipeline, paths: PathResolver) -> None:
    for step in filter(None, [pipeline.annotate, pipeline.predict, pipeline.facts]):
        for folder in paths.corpus(step).sources:
            if output.resolve().is_relative_to(Path(folder).resolve()):
                raise UserError(f"the next run would read this as part of {folder}. Choose another -o.", output)
    with write_errors(output):
        if output.exists() and not _is_empty_or_earlier_run(output):
            raise UserError("this exists and holds no earlier run, so it is left alone. Choose another -o.", output)


def _is_empty_or_earlier_run(folder: Path) -> bool:
    if (folder / RECORD).is_file():
        return RECORD_FORMAT.encode() in (folder / RECORD).read_bytes()
    return folder.is_dir() and not any(folder.iterdir())
