"""A JSON record as a document, whether its labels are offsets, names or one tag for each token."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from weaklabel.document import Document, Entity
from weaklabel.errors import UserError
from weaklabel.formats.checking import checked_document, stated_entity
from weaklabel.formats.doccano import from_utf16
from weaklabel.formats.listed_names import locate_names
from weaklabel.formats.reading import WORDS, LabelledSource, choose_column
from weaklabel.formats.tags import Tag, are_tags, entity_type, joined_document, named_tag, tagged_document
from weaklabel.lexicon.types import bundled_type

SHAPE = '{"text": "…", "entities": [{"start": 0, "end": 2, "label": "PEST"}]}'

_DOCUMENT, _ENTITY = WORDS["document"], WORDS["entity"]
_JSON_IN_TEXT = re.compile(r"\s*(?:```\w*)?\s*([\[{].*[\]}])\s*(?:```)?\s*", re.DOTALL)

Record = dict[str, Any]


def folded_keys(record: Record) -> Record:
    return {key.strip().lower(): value for key, value in record.items()}


def from_jsonl(record: Record, identifier: Any, source: LabelledSource) -> Document:
    """Of several keys that may hold labels, those that are empty or hold a class of the whole text are passed over."""
    text, tokens = _first(record, _DOCUMENT["text"]), _first(record, _DOCUMENT["tokens"])
    if isinstance(text, list):
        text, tokens = None, text
    keys = [source.tag_column.lower()] if source.tag_column else _DOCUMENT["labels"]
    given = {key: record[key] for key in keys if key in record}
    if source.tag_column and not given:
        raise UserError(f"there is no key {source.tag_column!r}. --tag-column takes one of {', '.join(record)[:200]}.")
    labels = {key: value for key, value in given.items() if _holds_labels(value, key, tokens, len(given) == 1)}
    # Strings come last, because `predict --keep label` writes one beside its entities.
    labels = labels or {key: _unpacked(value) for key, value in given.items() if isinstance(value, str)}
    if not labels or (text is None and tokens is None):
        raise LookupError
    documents = {}
    for key, value in labels.items():
        if _is_tag_list(value) and (isinstance(tokens, list) or are_tags(value) or isinstance(value[0], int)):
            names = source.tag_names or _first(record, _DOCUMENT["tag_names"]) or ()
            tagged = _from_tags(text, tokens, [named_tag(tag, names) for tag in value])
            documents[key] = checked_document(identifier, tagged.text, tagged.entities)
        elif text is not None or not value:
            whole = _from_tags(None, tokens, [("O", "")] * len(tokens)).text if text is None else text
            documents[key] = checked_document(identifier, whole, _entities(whole, key, value, source))
        else:
            raise LookupError
    filled = {key: document for key, document in documents.items() if document.entities}
    if len({tuple((e.start, e.end, e.label) for e in document.entities) for document in filled.values()}) > 1:
        raise UserError(choose_column(f"the keys {' and '.join(filled)} hold different labels.", next(iter(filled))))
    return next(iter((filled or documents).values()))


def _first(record: Record, keys: Sequence[str]) -> Any:
    return next((record[key] for key in keys if record.get(key) is not None), None)


def _is_tag_list(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, str | int) for item in value)


def _holds_labels(value: Any, key: str, tokens: Any, alone: bool) -> bool:
    if _is_tag_list(value) and not alone and key not in ("entities", "spans"):
        is_per_token = isinstance(tokens, list) and len(tokens) == len(value)
        is_numbered = all(str(tag).isdecimal() for tag in value)
        return any(entity_type(str(tag)) for tag in value) or (is_per_token and (is_numbered or are_tags(value)))
    return isinstance(value, list | dict) or (value is None and key in ("entities", "spans"))


def _unpacked(value: str) -> Any:
    """A string holds tags, or the JSON that a language model answered with."""
    if match := _JSON_IN_TEXT.fullmatch(value):
        return json.loads(match[1], strict=False)
    if not value.split() or not are_tags(value.split()):
        raise LookupError
    return value.split()


def _from_tags(text: str | None, tokens: Any, tags: list[Tag]) -> Document:
    """The text keeps its own spacing if the record has one, and the tokens can be found in it."""
    if not isinstance(tokens, list):
        tokens = list(text) if text and len(text) == len(tags) else (text or tokens).split()
    words, places, end = list(map(str, tokens)), [], 0
    for word in words:
        if (start := (text or "").find(word, end)) < 0:
            break
        places.append((start, end := start + len(word)))
    if text and len(places) == len(words) == len(tags):
        return tagged_document("", text, places, tags)
    return joined_document("", words, tags)


def _entities(text: Any, key: str, value: Any, source: LabelledSource) -> list[Entity]:
    if not isinstance(text, str):
        return []  # `checked_document` reports it.
    items = list(_items(text, value or []))
    placed = [item for item in items if isinstance(item, Entity)]
    if placed and isinstance(value, list) and _is_doccano(key, value[0]):
        placed = from_utf16(text, placed)
    names = [item for item in items if isinstance(item, tuple)]
    return placed + locate_names(text, names, placed, source) if names else placed


def _is_doccano(key: str, span: Any) -> bool:
    """A project with relations exports objects, and any other triples."""
    return "start_offset" in span if isinstance(span, dict) else key in ("label", "labels")


def _items(text: str, value: Any) -> Iterator[Entity | tuple[str, str]]:
    """Each is an entity with offsets, or a name and its type."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _keyed_items(text, key, inner)
        return
    for item in value:
        if isinstance(item, dict):
            yield from _object_items(folded_keys(item))
        elif isinstance(item, str):
            raise UserError(f'the name {item[:40]!r} has no type. Write {{"text": "…", "label": "PEST"}} for it.')
        elif len(item) == 2 and all(isinstance(part, str) for part in item):
            yield _name_and_type(text, *item)
        else:
            yield stated_entity(*item[:3])


def _keyed_items(text: str, key: str, value: Any) -> Iterator[Entity | tuple[str, str]]:
    if isinstance(value, dict):  # CLUENER gives each name's first and last character.
        for name, places in value.items():
            yield from (stated_entity(first, int(last) + 1, key, name) for first, last in places)
    elif isinstance(value, str):
        yield _name_and_type(text, key, value)
    elif key.lower() in _DOCUMENT["labels"]:
        yield from _items(text, value or [])
    else:
        for item in value or []:
            if isinstance(item, str):
                yield item, key
            else:
                yield from _object_items({"label": key} | folded_keys(item))


def _name_and_type(text: str, first: str, second: str) -> tuple[str, str]:
    """They come in either order. The type is the one that we know as a type, or else the one that the text lacks."""
    if bool(bundled_type(first)) != bool(bundled_type(second)):
        return (second, first) if bundled_type(first) else (first, second)
    return (second, first) if not second or (second in text and first not in text) else (first, second)


def _object_items(item: Record) -> Iterator[Entity | tuple[str, str]]:
    start, end, name = (_first(item, _ENTITY[role]) for role in ("start", "end", "name"))
    labels = next((item[key] for key in _ENTITY["type"] if item.get(key)), None)
    if labels is None:
        raise LookupError
    for label in labels if isinstance(labels, list) else [labels]:
        if start is None and end is None and isinstance(label, str):
            yield name.strip(), label
        else:
            entity = stated_entity(start, end, label, name, item.get("score"), item.get("canonical"))
            parts = [part for inner in item.get("parts") or () for part in _object_items(inner)]
            yield replace(entity, parts=tuple(p for p in parts if isinstance(p, Entity))) if parts else entity
