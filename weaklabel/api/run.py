"""`run`: a pipeline file, stage by stage."""

from __future__ import annotations

import hashlib
import json
import tempfile
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from weaklabel.api.annotate import annotate
from weaklabel.api.coverage import coverage
from weaklabel.api.evaluate import evaluate
from weaklabel.api.import_labels import import_labels
from weaklabel.api.train import train
from weaklabel.api.train_source import train_source
from weaklabel.api.write_facts import write_facts
from weaklabel.api.write_predictions import write_predictions
from weaklabel.corpus.corpus import Corpus
from weaklabel.errors import UserError
from weaklabel.formats.jsonl import write_jsonl
from weaklabel.formats.labelled_files import labelled_inputs, read_labelled
from weaklabel.io.outputs import PathLike, text_output, write_errors
from weaklabel.io.settings import locate, read_settings
from weaklabel.lexicon.files.sources import DictionaryFile
from weaklabel.lexicon.rules import RuleSet
from weaklabel.pipeline.paths import PathResolver
from weaklabel.pipeline.schema import MATCHED, MODEL, Annotate, Evaluate, Experiment, Facts, Import, Pipeline, Predict
from weaklabel.pipeline.stages import STAGES, Stages, write_json
from weaklabel.pipeline.summary import Outcome, summary_page
from weaklabel.progress import log
from weaklabel.relations.schema import RelationSet
from weaklabel.report.pages import page_kind
from weaklabel.report.scores import renamed
from weaklabel.reviewing.finding import answer_files
from weaklabel.text.rewrites import RewriteTable
from weaklabel.training.methods.registry import check_method
from weaklabel.training.options import Options

RECORD = "run.json"
_FORMAT = "weaklabel-run"


def run(
    pipeline: PathLike, output: PathLike | None = None, *, data: PathLike | None = None, device: str | None = None
) -> list[Outcome]:
    """Run a pipeline file or `builtin:NAME`, skipping what is up to date, and return the outcome for each model.

    `output` replaces the file's own, or else `runs/NAME`. `data` is the folder that `{data}` stands for in paths.
    """
    runner = Runner(pipeline, output, data, device)
    settings = runner.pipeline
    if settings.annotate and settings.report.coverage:
        runner.write_coverage(settings.annotate)
    outcomes = [runner.experiment(experiment) for experiment in settings.experiments()]
    with text_output(runner.output / "report.html", kind=page_kind(None)) as file:
        file.writelines(summary_page(settings.report.title or runner.paths.pipeline.stem, outcomes).html())
    runner.write_record()
    log.info("The results are in %s. Start with report.html.", runner.output)
    return outcomes


class Runner:
    """A checked pipeline. Each method brings its stage up to date, and first those that it depends on."""

    def __init__(self, spec: PathLike, output: PathLike | None, data: PathLike | None, device: str | None) -> None:
        path = locate(spec, "pipelines")
        self.pipeline, self.device = read_settings(path, Pipeline), device
        self.paths = PathResolver(path, None if data is None else Path(data))
        written = self.pipeline.output and path.parent / self.pipeline.output
        self.output = Path(output or written or Path("runs", path.stem))
        self.stages = Stages(self.output)
        rewrites = self.pipeline.rewrites
        self.rewrites = RewriteTable.load(self.paths.table(rewrites.base, "rewrites")).overridden(rewrites.overrides)
        found = answer_files(path.parent) or answer_files(".")
        self.answers = found.path if found else None
        self.answer_inputs = {f"answers: {file.name}": file for file in found.paths()} if found else {}
        self._check()
        if not (self.output / RECORD).exists():
            self.write_record()

    def write_record(self) -> None:
        settings = self.pipeline.model_dump(mode="json", by_alias=True)
        values = {"pipeline": self.paths.pipeline.name, "settings": settings, STAGES: self.stages.records}
        write_json(self.output / RECORD, {"format": _FORMAT} | values)

    def experiment(self, experiment: Experiment) -> Outcome:
        pipeline = self.pipeline
        folder = "" if experiment.name == MODEL else f"experiments/{experiment.name}/"
        model = self._train(experiment, folder + MODEL)
        scores = self._evaluate(pipeline.evaluate, model, f"{folder}scores.json") if pipeline.evaluate else None
        if pipeline.predict:
            self._predict(pipeline.predict, model, f"{folder}predictions.{pipeline.predict.format}")
        if pipeline.facts:
            self._facts(pipeline.facts, model, folder)
        return Outcome(experiment.name, model, self.stages.records[folder + MODEL]["seconds"], scores)

    def lattices(self, name: str) -> Path:
        if name == MATCHED and self.pipeline.annotate:
            return self._annotate(self.pipeline.annotate)
        return self._import(next(labels for labels in self.pipeline.imports if labels.name == name))

    def source(self, experiment: Experiment) -> Path | None:
        """A source model's folder. Experiments that name the same corpus, encoder and vectors share one."""
        if experiment.source is None or (corpus := self.paths.path(experiment.source)).is_dir():
            return None if experiment.source is None else corpus

        settings = experiment.model_dump(include={"source", "encoder", "word_vectors"})
        inputs = self._starting_files(experiment)
        encoder, vectors = self.paths.encoder(experiment.encoder), inputs.get("word_vectors")
        return self.stages.run(
            f"sources/{_fingerprint(settings)[:8]}",
            settings,
            inputs | {experiment.source: corpus},
            lambda path: train_source(corpus, path, encoder=encoder, word_vectors=vectors, device=self.device),
        )

    def write_coverage(self, step: Annotate) -> None:
        matching = self._matching(step)
        self.stages.run(
            "coverage.html",
            matching.settings,
            matching.inputs,
            lambda path: coverage(
                matching.corpus, matching.dictionaries, rules=matching.rules, rewrites=self.rewrites, html=path
            ),
        )

    def _annotate(self, step: Annotate) -> Path:
        matching = self._matching(step)
        options: dict[str, Any] = {"rules": matching.rules, "rewrites": self.rewrites, "workers": step.workers}
        return self.stages.run(
            f"lattices/{MATCHED}.parquet",
            matching.settings,
            matching.inputs,
            lambda path: annotate(matching.corpus, matching.dictionaries, path, answers=None, **options),
        )

    def _import(self, step: Import) -> Path:
        file = self.paths.path(step.file)

        def make(path: Path) -> None:
            labelled = read_labelled(file, step.encoding, unreviewed=not step.complete)
            documents = renamed(islice(labelled, step.first), step.map)
            with tempfile.TemporaryDirectory() as folder:
                with text_output(chosen := Path(folder, f"{step.name}.jsonl")) as lines:
                    write_jsonl(documents, lines)
                import_labels(chosen, path, complete=step.complete, rewrites=self.rewrites)

        settings = step.model_dump() | {"rewrites": _fingerprint(self.rewrites.model_dump())}
        return self.stages.run(f"lattices/{step.name}.parquet", settings, _labelled_files(step.file, file), make)

    def _train(self, experiment: Experiment, result: str) -> Path:
        lattices = {f"lattices/{name}": self.lattices(name) for name in experiment.lattices or self.pipeline.lattices()}
        files, source = self._starting_files(experiment), self.source(experiment)
        settings = experiment.model_dump(exclude={"name", "lattices"})
        vectors = _own_vectors(experiment) and files["word_vectors"]
        options: dict[str, Any] = settings | {"encoder": self.paths.encoder(experiment.encoder), "source": source}
        options |= {"word_vectors": vectors, "device": self.device, "answers": self.answers}
        return self.stages.run(
            result,
            settings,
            lattices | files | self.answer_inputs | ({"source": source} if source else {}),
            lambda path: train(list(lattices.values()), path, **options),
        )

    def _evaluate(self, step: Evaluate, model: Path, result: str) -> dict[str, Any]:
        gold = self.paths.path(step.gold)

        def make(path: Path) -> None:
            scores = evaluate(gold, model, mapping=step.map, device=self.device, encoding=step.encoding)
            write_json(path, scores.to_json())

        inputs = {MODEL: model} | _labelled_files("gold", gold)
        return json.loads(self.stages.run(result, step.model_dump(), inputs, make).read_bytes())

    def _predict(self, step: Predict, model: Path, result: str) -> None:
        corpus = self.paths.corpus(step)
        options: dict[str, Any] = {"min_score": step.min_score, "workers": step.workers, "device": self.device}
        self.stages.run(
            result,
            step.model_dump(exclude={"workers"}),
            {MODEL: model} | _corpus_files(corpus) | self.answer_inputs,
            lambda path: write_predictions(corpus, model, path, answers=self.answers, **options),
        )

    def _facts(self, step: Facts, model: Path, folder: str) -> None:
        corpus = replace(self.paths.corpus(step), keep=step.keep or ())
        relations, is_graph = self.paths.table(step.relations, "relations"), step.format == "graph"
        options = step.model_dump(include={"min_score", "workers"})
        options |= {"relations": relations, "device": self.device}
        self.stages.run(
            folder + ("graph" if is_graph else f"facts.{step.format}"),
            step.model_dump(exclude={"workers"}) | {"rules": _fingerprint(RelationSet.load(relations).model_dump())},
            {MODEL: model} | _corpus_files(corpus),
            lambda path: write_facts(
                corpus, model, None if is_graph else path, graph=path if is_graph else None, **options
            ),
        )

    def _matching(self, step: Annotate) -> _Matching:
        corpus = self.paths.corpus(step)
        dictionaries = self.paths.dictionaries(step.dictionaries)
        rules = step.rules if step.rules.lower() == "none" else self.paths.table(step.rules, "rules")
        # By what they say, which covers the bundled rules that a file includes and leaves out its comments.
        tables = {"rule_set": RuleSet.load(rules), "rewrites": self.rewrites}
        settings = step.model_dump(exclude={"workers"})
        settings |= {name: _fingerprint(table.model_dump()) for name, table in tables.items()}
        inputs = {f"dictionary {number}: {file.name}": file.path for number, file in enumerate(dictionaries, 1)}
        return _Matching(corpus, dictionaries, rules, settings, _corpus_files(corpus) | inputs)

    def _starting_files(self, experiment: Experiment) -> dict[str, Path]:
        files = {"word_vectors": self.paths.path(experiment.word_vectors)} if experiment.word_vectors else {}
        encoder = self.paths.encoder(experiment.encoder)
        return files | ({"encoder": encoder} if isinstance(encoder, Path) else {})

    def _check(self) -> None:
        """Find now what would otherwise stop the run after minutes of training, or overwrite the user's files."""
        pipeline, paths, output = self.pipeline, self.paths, self.output
        named = [labels.file for labels in pipeline.imports] + ([pipeline.evaluate.gold] if pipeline.evaluate else [])
        for step in pipeline.experiments():
            named += filter(None, [step.source, step.word_vectors])
            try:
                check_method(step.method)
                Options(step.source, _own_vectors(step), step.epochs, step.temperature).check(step.method, step.encoder)
            except UserError as error:
                raise UserError(f"`{step.name}`: {error.message}", paths.pipeline) from None
        for spec in named:
            paths.path(spec)
        if pipeline.annotate:
            self._matching(pipeline.annotate)
        if pipeline.facts:
            RelationSet.load(paths.table(pipeline.facts.relations, "relations"))
        for corpus_step in filter(None, [pipeline.annotate, pipeline.predict, pipeline.facts]):
            for folder in paths.corpus(corpus_step).sources:
                if output.resolve().is_relative_to(Path(folder).resolve()):
                    raise UserError(f"the next run would read this as part of {folder}. Choose another -o.", output)
        with write_errors(output):
            if output.exists() and not _is_ours(output):
                raise UserError("this exists and holds no earlier run, so it is left alone. Choose another -o.", output)


@dataclass(frozen=True)
class _Matching:
    corpus: Corpus
    dictionaries: list[DictionaryFile]
    rules: str | Path
    settings: dict[str, Any]
    inputs: dict[str, Path]


def _is_ours(folder: Path) -> bool:
    if (folder / RECORD).is_file():
        return _FORMAT.encode() in (folder / RECORD).read_bytes()
    return folder.is_dir() and not any(folder.iterdir())


def _own_vectors(experiment: Experiment) -> str | None:
    """Those of `transfer` all come through its source model."""
    return None if experiment.method == "transfer" else experiment.word_vectors


def _corpus_files(corpus: Corpus) -> dict[str, Path]:
    return {f"corpus {number}: {file.name}": file for number, file in enumerate(corpus.files(), 1)}


def _labelled_files(name: str, path: Path) -> dict[str, Path]:
    """BRAT keeps a text and its labels in two files."""
    files = [path] if path.is_dir() else labelled_inputs(path)
    return dict(zip([name, f"{name}: its pair"], files, strict=False))


def _fingerprint(values: Any) -> str:
    return hashlib.sha256(json.dumps(values, default=sorted).encode()).hexdigest()
