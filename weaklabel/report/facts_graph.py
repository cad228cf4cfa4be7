"""Facts as node and edge tables, in the headers that `neo4j-admin database import` and Gephi expect."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TextIO

import pyarrow as pa

from weaklabel.io.tables import guard_cell
from weaklabel.relations.tables import FactTable

GRAPH_FILES = ("neo4j-nodes.csv", "neo4j-relationships.csv", "gephi-nodes.csv", "gephi-edges.csv")

_NEO4J_TYPES = {pa.string(): "string", pa.int64(): "long", pa.float64(): "double"}
_IN_NODES = ("head", "tail", "head_type", "tail_type", "relation")
# Gephi reads these headings as its own, in any letter case.
_GEPHI_HEADINGS = ("id", "source", "target", "type", "kind", "label", "weight", "timeset", "interval")
_LINE_BREAKS = re.compile("[\r\n\x0b\x0c\x85\u2028\u2029]+")


def write_graph(table: FactTable, files: Sequence[TextIO]) -> None:
    """`files` are open for `GRAPH_FILES`, in that order."""
    ids = {key: f"n{number}" for number, key in enumerate(table.names, 1)}
    nodes = [(ids[key], name, key[0]) for key, name in table.names.items()]
    fields = [field for field in table.columns.facts if field.name not in _IN_NODES]
    headings = _headings(field.name for field in fields)
    edges = [
        (ids[fact.head], ids[fact.tail], fact, [row[field.name] for field in fields])
        for fact, row in ((fact, table.row(fact)) for fact in table.facts())
    ]
    typed = [f"{heading}:{_NEO4J_TYPES[field.type]}" for heading, field in zip(headings, fields, strict=True)]
    neo4j_nodes, neo4j_edges, gephi_nodes, gephi_edges = files
    # A semicolon would part two labels.
    _write(neo4j_nodes, ["id:ID", "name", ":LABEL"], ((*node[:2], node[2].replace(";", "_")) for node in nodes))
    _write(
        neo4j_edges,
        [":START_ID", ":END_ID", ":TYPE", *typed],
        ((start, end, fact.relation, *cells) for start, end, fact, cells in edges),
    )
    _write(gephi_nodes, ["Id", "Label", "entity_type"], _escaped(nodes))
    _write(
        gephi_edges,
        ["Source", "Target", "Type", "Kind", "Label", "Weight", *headings],
        _escaped(
            (start, end, "Directed", fact.relation, fact.relation, fact.documents, *cells)
            for start, end, fact, cells in edges
        ),
    )


def _headings(names: Iterable[str]) -> list[str]:
    """Names that neither program reads as an instruction: `type` becomes `input_type`, and `a:b` becomes `a_b`."""
    taken, headings = set(_GEPHI_HEADINGS), []
    for name in names:
        heading = "document_id" if name == "id" else re.sub(r"\W", "_", name)
        while heading.lower() in taken:
            heading = f"input_{heading}"
        taken.add(heading.lower())
        headings.append(heading)
    return headings


def _escaped(rows: Iterable[Sequence[Any]]) -> Iterator[list[Any]]:
    """Gephi takes a backslash as an escape, so one at the end of a cell would swallow the closing quote."""
    return ([cell.replace("\\", "\\\\") if isinstance(cell, str) else cell for cell in row] for row in rows)


def _write(file: TextIO, headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Each row takes one line, as Neo4j requires by default. A missing value is an empty, unquoted cell."""
    csv.writer(file, lineterminator="\n").writerow(headings)
    for row in rows:
        file.write(",".join(map(_cell, row)) + "\n")


def _cell(value: Any) -> str:
    if not isinstance(value, str):
        return "" if value is None else str(value)
    return '"' + guard_cell(_LINE_BREAKS.sub(" ", value)).replace('"', '""') + '"'
