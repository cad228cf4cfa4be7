"""Label Studio's tasks and labelling config. Its offsets count code points, as ours do."""

import re
from collections.abc import Iterable, Iterator
from html import escape
from typing import Any, TextIO

from weaklabel.document import Document, Entity
from weaklabel.errors import UserError
from weaklabel.formats.checking import checked_document, stated_entity
from weaklabel.formats.jsonl import json_line
from weaklabel.formats.reading import LabelledSource
from weaklabel.highlighting import Palette

_ID = "document_id"
_UNREVIEWED = "Label Studio tasks left out because nobody submitted them"
_CANCELLED = "Label Studio tasks left out because they were skipped"
_USE_LABELS = "Label the spans with <Labels> on a <Text> element."
_ADDRESS = re.compile(r"\s*((https?|s3|gs|azure-blob)://|/data/(upload|local-files)/)\S+\s*")

Result = tuple[str, dict[str, Any]]
"""The kind of a result, such as labels or choices, and its value."""


def is_task(record: dict[str, Any]) -> bool:
    """Whether a record comes from an export as JSON or as JSON-MIN."""
    return "annotation_id" in record or (isinstance(record.get("data"), dict) and "text" not in record)


class TaskReader:
    """Reads the tasks of one file. Predictions stand in for a missing annotation only if `unreviewed`."""

    def __init__(self, source: LabelledSource, unreviewed: bool) -> None:
        self.source, self.unreviewed = source, unreviewed
        self._previous: Any = None
        self._unread: set[str] = set()
        self._has_spans = False

    def __call__(self, record: dict[str, Any], identifier: Any) -> Document | None:
        data = record if "annotation_id" in record else record["data"]
        results = self._short_results(record) if data is record else self._results(record)
        if results is None:
            return None
        text = _text(data)
        return checked_document(data.get(_ID) or identifier, text, self._entities(results))

    def check_kinds(self) -> None:
        """Call after the last task. A project of another kind must not be read as text that has no entities."""
        if self._unread and not self._has_spans:
            kinds = ", ".join(sorted(self._unread))
            raise UserError(f"the tasks have no labelled spans, only {kinds}. {_USE_LABELS}", self.source.path)

    def _entities(self, results: list[Result]) -> Iterator[Entity]:
        # A taxonomy on a span that has labels is only an attribute of it.
        labelled = {(value["start"], value["end"]) for _, value in results if "start" in value and value.get("labels")}
        for kind, value in results:
            labels = value.get("labels") if "start" in value else None
            if "start" in value and (value["start"], value["end"]) not in labelled:
                if kind not in ("labels", "taxonomy"):
                    raise UserError(f"spans of the kind {kind[:40]!r} are not read. {_USE_LABELS}")
                labels = [path[-1] for path in value.get("taxonomy", ())]
            if not labels:
                self._unread.add(kind)
                self.source.note(f"Label Studio results left out because they give no span a type ({kind[:40]})")
                continue
            self._has_spans = True
            for label in labels:
                yield stated_entity(value["start"], value["end"], label, value.get("text"), value.get("score"))

    def _results(self, task: dict[str, Any]) -> list[Result] | None:
        annotations = task.get("annotations") or task.get("completions") or []
        choices = [one for one in annotations if not (one.get("was_cancelled") or one.get("skipped"))]
        if len(choices) > 1:
            self.source.note("Label Studio tasks with several annotations, read from the ground truth or the latest")
        if not annotations and self.unreviewed:
            # An export from the server may list predictions by their numbers alone.
            choices = [one for one in task.get("predictions") or [] if isinstance(one, dict)]
            if choices:
                self.source.note("Label Studio tasks read from their unreviewed predictions")
        if not choices:
            self.source.note(_CANCELLED if annotations else _UNREVIEWED)
            return None
        chosen = max(choices[::-1], key=lambda one: (bool(one.get("ground_truth")), one.get("updated_at") or ""))
        return [
            (result.get("type", "labels").lower(), {"score": result.get("score")} | result.get("value", {}))
            for result in chosen["result"]
        ]

    def _short_results(self, record: dict[str, Any]) -> list[Result] | None:
        """JSON-MIN has a record for each annotation that was not cancelled, a task's latest first."""
        previous, self._previous = self._previous, record["id"]
        if record["id"] == previous:
            self.source.note("Label Studio annotations left out because their task has a later one")
            return None
        if record["annotation_id"] in (None, ""):
            self.source.note(_UNREVIEWED)
            return None
        values = [value for values in record.values() if isinstance(values, list) for value in values]
        spans = [value for value in values if isinstance(value, dict) and "start" in value]
        kinds = [
            "labels" if "labels" in span else min(span.keys() - {"start", "end", "text"}, default="labels")
            for span in spans
        ]
        return list(zip(kinds, spans, strict=True))


def write_tasks(documents: Iterable[Document], file: TextIO) -> set[str]:
    """A JSON list of tasks, with entities as predictions and never as annotations. Returns the types in it."""
    types: set[str] = set()
    file.write("[\n")
    for number, document in enumerate(documents):
        types.update(entity.label for entity in document.entities)
        task = {"data": {"text": document.text, _ID: document.id}, "predictions": [_prediction(document)]}
        file.write(("," if number else " ") + json_line(task))
    file.write("]\n")
    return types


def labelling_config(types: Iterable[str]) -> str:
    """The XML for a project's labelling interface that fits `write_tasks`."""
    colours = Palette()
    labels = "".join(f'    <Label value="{escape(name)}" background="{colours[name]}"/>\n' for name in sorted(types))
    return (
        f'<View>\n  <Labels name="label" toName="text">\n{labels}  </Labels>\n'
        '  <Text name="text" value="$text" saveTextResult="yes"/>\n</View>\n'
    )


def _prediction(document: Document) -> dict[str, Any]:
    results = [
        {
            "id": f"span{number}",
            "from_name": "label",
            "to_name": "text",
            "type": "labels",
            "value": {"start": entity.start, "end": entity.end, "text": entity.text, "labels": [entity.label]},
        }
        | ({} if entity.score is None else {"score": entity.score})
        for number, entity in enumerate(document.entities)
    ]
    scores = [entity.score for entity in document.entities if entity.score is not None]
    # Sorting tasks by the lowest score puts the doubtful ones first.
    return {"model_version": "weaklabel", "result": results} | ({"score": min(scores)} if scores else {})


def _text(data: dict[str, Any]) -> Any:
    texts = [data["text"]] if "text" in data else [value for value in data.values() if isinstance(value, str)]
    if len(texts) != 1:
        raise UserError("the task does not say which of its fields is the text. Name that field `text`.")
    if _ID not in data and isinstance(texts[0], str) and _ADDRESS.fullmatch(texts[0]):
        raise UserError(
            "the task holds the URL of its text, not the text, and weaklabel fetches nothing. "
            "Put the content of each file in place of its URL."
        )
    return texts[0]
