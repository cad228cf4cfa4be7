"""`run`: a pipeline file, stage by stage."""

from __future__ import annotations

import json
import tempfile
from dataclasses import replace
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
from weaklabel.formats.jsonl import write_jsonl
from weaklabel.formats.labelled_files import read_labelled
from weaklabel.io.outputs import PathLike, text_output
from weaklabel.io.settings import locate, read_settings
from weaklabel.pipeline.checking import check_output, check_steps
from weaklabel.pipeline.inputs import Matching, corpus_files, fingerprint, labelled_files
from weaklabel.pipeline.paths import PathResolver
from weaklabel.pipeline.schema import MATCHED, MODEL, Evaluate, Experiment, Facts, Import, Pipeline, Predict
from weaklabel.pipeline.stages import RECORD, RECORD_FORMAT, STAGES, Stages, write_json
from weaklabel.pipeline.summary import Outcome, summary_page
from weaklabel.progress import log
from weaklabel.relations.schema import RelationSet
from weaklabel.report.pages import page_kind
from weaklabel.report.scores import renamed
from weaklabel.reviewing.finding import answer_files
from weaklabel.text.rewrites import RewriteTable


def run(
    pipeline: PathLike, output: PathLike | None = None, *, data: PathLike | None = None, device: str | None = None
) -> list[Outcome]:
    """Run a pipeline file or `builtin:NAME`, skipping what is up to date, and return the outcome for each model.

    `output` replaces the file's own, or else `runs/NAME`. `data` is the folder that `{data}` stands for in paths.
    """
    runner = Runner(pipeline, output, data, device)
    settings = runner.pipeline
    if runner.matching and settings.report.coverage:
        runner.write_coverage(runner.matching)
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
        check_steps(self.pipeline, self.paths)
        step = self.pipeline.annotate
        self.matching = Matching.of(step, self.paths, self.rewrites) if step else None
        check_output(self.output, self.pipeline, self.paths)
        if not (self.output / RECORD).exists():
            self.write_record()

    def write_record(self) -> None:
        settings = self.pipeline.model_dump(mode="json", by_alias=True)
        values = {"pipeline": self.paths.pipeline.name, "settings": settings, STAGES: self.stages.records}
        write_json(self.output / RECORD, {"format": RECORD_FORMAT} | values)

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
        if name == MATCHED and self.matching:
            return self._annotate(self.matching)
        return self._import(next(labels for labels in self.pipeline.imports if labels.name == name))

    def source(self, experiment: Experiment) -> Path | None:
        """A source model's folder. Experiments that name the same corpus, encoder and vectors share one."""
        if experiment.source is None:
            return None
        if (source := self.paths.path(experiment.source)).is_dir():
            return source
        settings = experiment.model_dump(include={"source", "encoder", "word_vectors"})
        inputs = self._starting_files(experiment)
        encoder, vectors = self.paths.encoder(experiment.encoder), inputs.get("word_vectors")
        return self.stages.run(
            f"sources/{fingerprint(settings)[:8]}",
            settings,
            inputs | {experiment.source: source},
            lambda path: train_source(source, path, encoder=encoder, word_vectors=vectors, device=self.device),
        )

    def write_coverage(self, matching: Matching) -> None:
        options: dict[str, Any] = {"rules": matching.rules, "rewrites": self.rewrites, "answers": self.answers}
        self.stages.run(
            "coverage.html",
            matching.settings,
            matching.inputs | self.answer_inputs,
            lambda path: coverage(matching.corpus, matching.dictionaries, html=path, **options),
        )

    def _annotate(self, matching: Matching) -> Path:
        """Without the answers, which `train` applies, so that a new answer does not make the lattices again."""
        options: dict[str, Any] = {"rules": matching.rules, "rewrites": self.rewrites, "workers": matching.workers}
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

        settings = step.model_dump() | {"rewrites": fingerprint(self.rewrites.model_dump())}
        return self.stages.run(f"lattices/{step.name}.parquet", settings, labelled_files(step.file, file), make)

    def _train(self, experiment: Experiment, result: str) -> Path:
        lattices = {f"lattices/{name}": self.lattices(name) for name in experiment.lattices or self.pipeline.lattices()}
        files, source = self._starting_files(experiment), self.source(experiment)
        settings = experiment.model_dump(exclude={"name", "lattices"})
        vectors = experiment.own_word_vectors and files["word_vectors"]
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
            options: dict[str, Any] = {"mapping": step.map, "device": self.device, "encoding": step.encoding}
            write_json(path, evaluate(gold, model, answers=self.answers, **options).to_json())

        inputs = {MODEL: model} | labelled_files("gold", gold) | self.answer_inputs
        return json.loads(self.stages.run(result, step.model_dump(), inputs, make).read_bytes())

    def _predict(self, step: Predict, model: Path, result: str) -> None:
        corpus = self.paths.corpus(step)
        options: dict[str, Any] = {"min_score": step.min_score, "workers": step.workers, "device": self.device}
        self.stages.run(
            result,
            step.model_dump(exclude={"workers"}),
            {MODEL: model} | corpus_files(corpus) | self.answer_inputs,
            lambda path: write_predictions(corpus, model, path, answers=self.answers, **options),
        )

    def _facts(self, step: Facts, model: Path, folder: str) -> None:
        corpus = replace(self.paths.corpus(step), keep=step.keep or ())
        relations, is_graph = self.paths.table(step.relations, "relations"), step.format == "graph"
        options = step.model_dump(include={"min_score", "workers"})
        options |= {"relations": relations, "device": self.device, "answers": self.answers}
        self.stages.run(
            folder + ("graph" if is_graph else f"facts.{step.format}"),
            step.model_dump(exclude={"workers"}) | {"rules": fingerprint(RelationSet.load(relations).model_dump())},
            {MODEL: model} | corpus_files(corpus) | self.answer_inputs,
            lambda path: write_facts(
                corpus, model, None if is_graph else path, graph=path if is_graph else None, **options
            ),
        )

    def _starting_files(self, experiment: Experiment) -> dict[str, Path]:
        files = {"word_vectors": self.paths.path(experiment.word_vectors)} if experiment.word_vectors else {}
        encoder = self.paths.encoder(experiment.encoder)
        return files | ({"encoder": encoder} if isinstance(encoder, Path) else {})
