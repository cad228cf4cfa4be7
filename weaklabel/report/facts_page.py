"""Facts as one offline page, in which a reader looks up a name. Its script only ever sets text, never markup."""

import base64
import hashlib
from collections.abc import Iterator
from importlib.resources import files
from typing import Any

from weaklabel.highlighting import Palette
from weaklabel.relations.extractor import Row
from weaklabel.relations.tables import Columns, FactTable
from weaklabel.report.pages import templates

TITLE = "Facts"


def facts_page(table: FactTable, lead: str) -> Iterator[str]:
    """The page, piece by piece."""
    numbers, colours = {key: number for number, key in enumerate(table.names)}, Palette()
    data = {
        "attributes": table.columns.attributes,
        "colours": {kind: colours[kind] for kind, _ in table.names},
        "nodes": [
            {
                "name": _title(name, table.spellings[key]),
                "type": key[0],
                "spellings": sorted(table.spellings[key] - {name}),
            }
            for key, name in table.names.items()
        ],
        "facts": [
            {
                "head": numbers[fact.head],
                "relation": fact.relation,
                "tail": numbers[fact.tail],
                "documents": fact.documents,
                "evidence": fact.evidence,
                "examples": [_example(row, table.columns) for row in fact.examples],
            }
            for fact in table.facts()
        ],
    }
    script = files("weaklabel.report").joinpath("templates/facts.js").read_text("utf-8")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    template = templates().get_template("facts.html")
    return template.generate(
        title=TITLE, lead=lead, documents=table.documents, data=data, script=script, script_digest=digest
    )


def _title(name: str, spellings: set[str]) -> str:
    """A canonical name in a script that the text never used stands behind the text's own: rice (水稻)."""
    is_foreign = not name.isascii() and all(spelling.isascii() for spelling in spellings)
    return f"{max(sorted(spellings), key=len)} ({name})" if is_foreign else name


def _example(row: Row, columns: Columns) -> dict[str, Any]:
    sentences = sorted((row[f"{name}_start"], row[name]) for name in ("sentence", "tail_sentence") if row[name])
    return {
        "source": " · ".join(filter(None, [row["id"], *(row[name] for name in columns.kept.values())])),
        "foundBy": row["found_by"],
        "values": [row[name] or "" for name in columns.attributes],
        "sentences": [_pieces(text, start, row) for start, text in sentences],
    }


def _pieces(sentence: str, start: int, row: Row) -> list[tuple[str, str]]:
    """The sentence in pieces, each with the type to mark it as, or none. The script then needs no offsets."""
    spans = sorted((row[f"{side}_start"], row[f"{side}_end"], row[f"{side}_type"]) for side in ("head", "tail"))
    pieces, position = [], 0
    for low, high, kind in spans:
        low, high = max(low - start, position), min(high - start, len(sentence))
        if low < high:
            pieces += [(sentence[position:low], ""), (sentence[low:high], kind)]
            position = high
    return [*pieces, (sentence[position:], "")]
