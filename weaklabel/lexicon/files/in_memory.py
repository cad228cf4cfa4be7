"""Word lists that a program holds: a dict, a pandas Series or a DataFrame."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from weaklabel.errors import UserError
from weaklabel.io.delimited import Row
from weaklabel.io.tables import as_text, frame_columns, is_filled
from weaklabel.lexicon.files.headed import headed_sheets
from weaklabel.lexicon.files.headerless import headerless_sheets
from weaklabel.lexicon.files.headers import heading_type, is_heading
from weaklabel.lexicon.files.layout import DEFAULT_COLUMNS, ListContext, Sheet
from weaklabel.lexicon.types import bundled_type

DICT_FORMS = '{"PEST": ["褐飞虱", "二化螟"]} or {"褐飞虱": "PEST"}'


def is_in_memory(value: Any) -> bool:
    """Tell a dict, Series or DataFrame from a path, without importing pandas."""
    return isinstance(value, Mapping) or (hasattr(value, "notna") and hasattr(value, "index"))


def memory_sheets(value: Any, context: ListContext) -> list[Sheet]:
    """A dict's terms are taken exactly as they are. A frame is read like a sheet with a header."""
    if not isinstance(value, Mapping) and value.ndim == 1 and value.index.inferred_type == "string":
        value = value.dropna()  # Terms in the index and types in the values, or the other way round, as in a dict.
    elif not isinstance(value, Mapping):
        return _frame_sheets(value.to_frame() if value.ndim == 1 else value, context)
    return [Sheet(list(enumerate(_mapping_rows(value.items()), 1)), DEFAULT_COLUMNS, "", exact=True)]


def _mapping_rows(items: Iterable[tuple[Any, Any]]) -> Iterator[list[str]]:
    for key, value in items:
        if isinstance(value, str):
            rows = [[as_text(key), value]]
        elif isinstance(value, Iterable) and not isinstance(value, Mapping):
            terms = value.dropna() if hasattr(value, "dropna") else value
            rows = [[as_text(term), as_text(key)] for term in terms if not isinstance(term, list | tuple | dict)]
            if hasattr(terms, "__len__") and len(rows) < len(terms):  # type: ignore[arg-type, unused-ignore]
                raise _misshapen(key)
        else:
            raise _misshapen(key)
        if rows and all(
            bundled_type(term) == term and not bundled_type(kind) and not kind.isupper() for term, kind in rows
        ):
            raise _misshapen(key)  # The type stands where the term should.
        yield from rows


def _misshapen(key: Any) -> UserError:
    return UserError(f"the dictionary's entry for {key!r} has the wrong shape. Write {DICT_FORMS}.")


def _frame_sheets(frame: Any, context: ListContext) -> list[Sheet]:
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    header, columns = zip(*frame_columns(frame), strict=True) if len(frame.columns) else ((), ())
    numbered = enumerate(zip(*columns, strict=True), 1)
    rows: list[Row] = list(filter(is_filled, ((line, list(map(as_text, values))) for line, values in numbered)))
    if not rows:
        return []
    if frame.columns.inferred_type == "integer":  # Nobody named the columns.
        return headerless_sheets(rows, "", context)
    # There is no file name to type the terms, so the heading of their column does.
    sheets = headed_sheets(list(header), rows, replace(context, default_type=""))
    return [sheet._replace(default_type=_column_type(header, sheet)) for sheet in sheets]


def _column_type(header: tuple[str, ...], sheet: Sheet) -> str:
    name = header[sheet.columns["term"]]
    return heading_type(name) or ("" if is_heading(name) else name)
