"""Label Studio's tasks and labelling config. Its offsets count code points, as ours do."""

from collections import Counter
from collections.abc import Iterable
from html import escape
from typing import Any, TextIO

from weaklabel.document import Document
from weaklabel.errors import UserError
from weaklabel.formats.checking import checked_document, stated_entity
from weaklabel.formats.jsonl import json_line
from weaklabel.highlighting import type_colour

_ID = "document_id"
_UNREVIEWED = "left out because nobody submitted them"
_CANCELLED = "left out because they were skipped"


def is_task(record: dict[str, Any]) -> bool:
    """Whether a record comes from an export as JSON or as JSON-MIN."""
    return "annotation_id" in record or (isinstance(record.get("data"), dict) and "text" not in record)


class TaskReader:
    """Reads the tasks of one file. Predictions stand in for a missing annotation only if `unreviewed`."""

    def __init__(self, unreviewed: bool) -> None:
        self.unreviewed = unreviewed
        self.notes: Counter[str] = Counter()
        """How many tasks were treated in each special way."""
        self._previous: Any = None

    def __call__(self, record: dict[str, Any], identifier: Any) -> Document | None:
        data = record if "annotation_id" in record else record["data"]
        values = self._short_values(record) if data is record else self._values(record)
        if values is None:
            return None
        entities = [
            stated_entity(value["start"], value["end"], label, value.get("text"), value.get("score"))
            for value in values
            for label in value["labels"]
        ]
        return checked_document(data.get(_ID) or identifier, _text(data), entities)

    def _values(self, task: dict[str, Any]) -> list[dict[str, Any]] | None:
        annotations = task.get("annotations") or task.get("completions") or []
        choices = [one for one in annotations if not (one.get("was_cancelled") or one.get("skipped"))]
        if len(choices) > 1:
            self.notes["with several annotations, read from the ground truth or else the latest"] += 1
        if not annotations and self.unreviewed:
            # An export from the server may list predictions by their numbers alone.
            choices = [one for one in task.get("predictions") or [] if isinstance(one, dict)]
            self.notes["read from their unreviewed predictions"] += bool(choices)
        if not choices:
            self.notes[_CANCELLED if annotations else _UNREVIEWED] += 1
            return None
        chosen = max(choices[::-1], key=lambda one: (bool(one.get("ground_truth")), one.get("updated_at") or ""))
        return [
            {"score": result.get("score")} | result["value"]
            for result in chosen["result"]
            if result.get("type", "labels").lower() == "labels"
        ]

    def _short_values(self, record: dict[str, Any]) -> list[dict[str, Any]] | None:
        """JSON-MIN has a record for each annotation that was not cancelled, a task's latest first."""
        previous, self._previous = self._previous, record["id"]
        if record["id"] == previous:
            return None
        if record["annotation_id"] in (None, ""):
            self.notes[_UNREVIEWED] += 1
            return None
        lists = [value for value in record.values() if isinstance(value, list)]
        return [value for values in lists for value in values if isinstance(value, dict) and "labels" in value]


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
    labels = "".join(
        f'    <Label value="{escape(name)}" background="{type_colour(name)}"/>\n' for name in sorted(types)
    )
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
    return texts[0]
