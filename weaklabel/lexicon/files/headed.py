"""A word list with a header: which columns hold the terms, and which belong to them."""

from collections import defaultdict

from weaklabel.errors import UserError
from weaklabel.io.delimited import Row
from weaklabel.io.tables import find_column, quoted
from weaklabel.lexicon.files.headers import QUALIFIED, heading_type, plain_heading, read_heading
from weaklabel.lexicon.files.layout import ListContext, Sheet, cell_at
from weaklabel.lexicon.types import bundled_type
from weaklabel.progress import log


def headed_sheets(header: list[str], rows: list[Row], context: ListContext) -> list[Sheet]:
    """One sheet for each column of terms: there are several in a list printed in blocks, or with a column per type."""
    roles = _columns_by_role(header)
    terms = _term_columns(header, roles, context)
    roles = {role: [at for at in columns if at not in terms] for role, columns in roles.items() if role != "term"}
    if len(terms) == 1 and len(aliases := roles.get("alias", [])) > 1:
        rows = [(line, _with_joined(cells, aliases)) for line, cells in rows]
    sheets = []
    for block, (term, kind) in enumerate(terms.items()):
        columns = {"term": term}
        for role, found in roles.items():
            if len(found) == len(terms):  # Each block has its own.
                columns[role] = found[block]
            elif found and not (role == "alias" and block):
                columns[role] = found[0]
        own_rows = rows if len(terms) == 1 else [row for row in rows if cell_at(row[1], term)]
        columns.pop("other", None)
        sheets.append(Sheet(own_rows, columns, kind or context.default_type, len(header), has_header=True))
    read = {at for sheet in sheets for at in sheet.columns.values()}.union(roles.get("number", ()))
    read.update(roles.get("alias", ()) if len(terms) == 1 else ())
    if unread := quoted([cell for at, cell in enumerate(header) if at not in read]):
        names = quoted([header[at] for at in terms])
        log.info("%s: the terms are read from %s. Columns not read: %s.", context.path, names, unread)
    return sheets


def chosen_column(header: list[str], width: int, context: ListContext) -> int:
    """The position of the column that `--column` names."""
    column = context.column or ""
    chosen = int(column[:9]) - 1 if column.isdecimal() else find_column(header, [column])
    if chosen is None or not 0 <= chosen < width:
        message = f"there is no column {column!r} (found: {quoted(header)}). Give a heading or a number."
        raise UserError(message, context.path)
    return chosen


def _columns_by_role(header: list[str]) -> dict[str, list[int]]:
    """The columns that fit each role best."""
    ranked: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
    for position, cell in enumerate(header):
        if heading := read_heading(cell):
            ranked[heading.role].append((heading.rank, position))
    return {role: [at for rank, at in found if rank == min(found)[0]] for role, found in ranked.items()}


def _term_columns(header: list[str], roles: dict[str, list[int]], context: ListContext) -> dict[int, str | None]:
    """Map each column of terms to the type that its heading gives it, if the headings give the types."""
    if context.column is not None:
        chosen = chosen_column(header, len(header), context)
        repeats = [at for at, cell in enumerate(header) if cell == header[chosen]]
        return dict.fromkeys([chosen] if context.column.isdecimal() else repeats)
    named = roles.get("term", [])
    unknown = [at for at, cell in enumerate(header) if cell.strip() and not read_heading(cell)]
    types = {at: kind for at in sorted([*named, *unknown]) if (kind := heading_type(header[at]))}
    if named and read_heading(header[named[0]]) != ("term", QUALIFIED):
        found = named
    elif len(types) > 1 and types.keys() >= set(named) and not context.forced_type and "type" not in roles:
        return dict(types)
    elif wanted := [at for at, kind in types.items() if kind == context.known_type]:
        return dict.fromkeys(wanted)
    else:
        found = named or unknown or roles.get("canonical", [])
        # With PEST=file, 寄主名称 is not the column meant, unless there is no other.
        if bundled_type(context.forced_type or "") and len(named) + len(unknown) > 1:
            found = [at for at in named if at not in types]
    if len({plain_heading(header[at]) for at in found}) != 1:
        raise UserError(
            f"the header ({quoted(header)}) does not say which column holds the terms. "
            "Name that column term, or choose it with `weaklabel dict build --column`.",
            context.path,
        )
    return dict.fromkeys(found)


def _with_joined(cells: list[str], columns: list[int]) -> list[str]:
    """A row with the cells of these columns joined in the first of them."""
    joined = cells + [""] * (columns[0] + 1 - len(cells))
    joined[columns[0]] = "、".join(filter(None, (cell_at(cells, at) for at in columns)))
    return joined
