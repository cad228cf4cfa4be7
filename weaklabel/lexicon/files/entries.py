"""The rows of a dictionary: a term, its type and the canonical name that it stands for."""

import re
from itertools import chain, repeat, zip_longest
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from weaklabel.errors import UserError
from weaklabel.io.tables import heading_key, heading_pattern, unguard_cell
from weaklabel.lexicon.files.layout import ListContext, Sheet, cell_at
from weaklabel.lexicon.files.raw_names import DITTO, NO_VALUE, RAW_LINE, split_names
from weaklabel.lexicon.files.sheets import read_sheets
from weaklabel.lexicon.files.tidying import tidied
from weaklabel.lexicon.types import BLOCKED, REJECTED, type_name
from weaklabel.limits import MAX_TERM_LENGTH
from weaklabel.progress import log

_YES, _NO = heading_pattern("word_list", "yes"), heading_pattern("word_list", "no")
_NUMBER = re.compile(r"[0-9][0-9.,]*(-.*)?")
_BUILD_HINT = "`weaklabel dict build` turns a raw list into a dictionary."
_SAMPLE = 1000


class Entry(NamedTuple):
    """One row of a dictionary. `canonical` is empty if the row gives none."""

    term: str
    type: str
    canonical: str
    line: int


def read_entries(path: Path | str, type: str | None = None, encoding: str | None = None) -> list[Entry]:
    """Read a dictionary file. `type`, if given, types every row that is neither blocked nor rejected."""
    context = ListContext(Path(path), None if type is None else type_name(type))
    return sheet_entries(read_sheets(context, encoding), context)


def sheet_entries(sheets: list[Sheet], context: ListContext) -> list[Entry]:
    """The entries of one dictionary's sheets."""
    entries = list(chain.from_iterable(_entries(sheet, context) for sheet in sheets))
    if not entries and not any("keep" in sheet.columns for sheet in sheets):
        raise UserError("the dictionary has no terms. Write one on each line.", context.path)
    return entries


def _entries(sheet: Sheet, context: ListContext) -> list[Entry]:
    entries = _by_column(sheet, context) or _by_row(sheet, context)
    if sheet.exact:
        return entries
    entries = _tidy(entries, context.path)
    type_at = sheet.columns.get("type", sheet.width)
    has_types = any(cell_at(cells, type_at) not in ("", BLOCKED) for _, cells in sheet.rows[:_SAMPLE])
    _check_raw_lines(entries, context.path, is_plain=not (sheet.has_header or has_types))
    return entries


def _by_column(sheet: Sheet, context: ListContext) -> list[Entry]:
    """The same as `_by_row` in half the time, for a sheet in which no row needs attention. Otherwise empty."""
    columns = list(zip_longest(*map(itemgetter(1), sheet.rows), fillvalue=""))
    if not columns or len(columns) > sheet.width or sheet.columns.keys() & {"keep", "alias"}:
        return []
    columns += [("",) * len(sheet.rows)] * (sheet.width + 1)
    cells, raw_types, canonicals = (columns[sheet.columns.get(role, -1)] for role in ("term", "type", "canonical"))
    terms = list(map(str.strip, cells))
    joined, used = "".join(terms), set(raw_types)
    if not all(terms) or max(map(len, terms)) > MAX_TERM_LENGTH or "\n" in joined or "\t" in joined:
        return []
    lacks_some_types = len(used) > 1 and not all(map(str.strip, used))
    if lacks_some_types or not DITTO.isdisjoint(map(str.strip, used.union(canonicals))):
        return []
    try:
        types = {raw: row_type(raw, context.forced_type, sheet.default_type) for raw in used}
    except UserError:
        return []
    names = [cell and canonical_name(cell, "") for cell in canonicals] if any(canonicals) else canonicals
    terms = list(map(unguard_cell, terms)) if "'" in joined and not sheet.exact else terms
    rows = zip(terms, map(types.get, raw_types), names, map(itemgetter(0), sheet.rows), strict=True)
    # Makes each `Entry` without a call into Python.
    return list(map(tuple.__new__, repeat(Entry), rows))  # type: ignore[arg-type, unused-ignore]


def _by_row(sheet: Sheet, context: ListContext) -> list[Entry]:
    forced, path, width = context.forced_type, context.path, sheet.width
    # A column that is absent reads from an empty cell added past the end of each row.
    term_at, type_at, canonical_at, alias_at, keep_at = (
        sheet.columns.get(role, width) for role in ("term", "type", "canonical", "alias", "keep")
    )
    blanks = [""] * (width + 1)
    types: dict[str, str] = {}
    entries: list[Entry] = []
    line = untyped = None
    kind = canonical = ""
    try:
        for line, written in sheet.rows:
            if len(written) > width and "".join(written[width:]).strip():
                raise UserError(
                    f"the row has {len(written)} cells, not {width}. Put quotes around a term that holds the "
                    f"separator, or name the columns in a header (term, type). {_BUILD_HINT}"
                )
            cells = written + blanks
            term, raw_type = cells[term_at].strip(), cells[type_at]
            if not 0 < len(term) <= MAX_TERM_LENGTH or "\n" in term or "\t" in term:
                if not term and "".join(cells).strip().isdecimal():  # A form's numbered row that was left empty.
                    continue
                raise UserError(_term_fault(term))
            if "'" in term and not sheet.exact:
                term = unguard_cell(term)
            if cells[keep_at] and (kept := is_kept(cells[keep_at])) is not True:
                entries += [] if kept is None else [Entry(term, REJECTED, "", line)]
                continue
            if raw_type in types:
                kind = types[raw_type]
            elif not (kind and raw_type.strip() in DITTO):
                kind = types[raw_type] = row_type(raw_type, forced, sheet.default_type)
                untyped = untyped or (None if raw_type.strip() else Entry(term, kind, "", line))
            canonical = cells[canonical_at] and canonical_name(cells[canonical_at], canonical)
            entries.append(Entry(term, kind, canonical, line))
            if cells[alias_at]:
                aliases = split_names(cells[alias_at])
                if faulty := [alias for alias in aliases if len(alias) > MAX_TERM_LENGTH]:
                    raise UserError(_term_fault(faulty[0]))
                entries += [Entry(alias, kind, canonical or term, line) for alias in aliases]
    except UserError as error:
        raise (error if error.path else UserError(error.message, path, line)) from None
    has_types = any(raw.strip() and kind != BLOCKED for raw, kind in types.items())
    if untyped and has_types and not forced:
        message = "%s, line %d: %r has no type, unlike other rows, and is read as %s. Put # before a title."
        log.warning(message, path, untyped.line, untyped.term, untyped.type)
    return entries


def _tidy(entries: list[Entry], path: Path) -> list[Entry]:
    """A rejected string stays as it is: to reject `蚜虫，` is not to reject 蚜虫."""
    changes = tidied(list(map(itemgetter(0), entries)))
    changed = [entry for entry in entries if entry.term in changes and entry.type != REJECTED] if changes else []
    if not changed:
        return entries
    term = changes[changed[0].term]
    example = f"{changed[0].term!r} is " + (f"read as {term!r}" if term else "left out")
    message = "%s, line %d: %s. Terms with numbering, counts, end marks, padding or placeholders: %d."
    log.info(message, path, changed[0].line, example, len(changed))
    tidy = (
        Entry(changes.get(term, term), kind, changes.get(canonical, canonical), line)
        if kind != REJECTED
        else Entry(term, kind, canonical, line)
        for term, kind, canonical, line in entries
    )
    return [entry for entry in tidy if entry.term]


def _check_raw_lines(entries: list[Entry], path: Path, is_plain: bool) -> None:
    """A few terms that look like several names may be titles. A plain list of them would match nothing."""
    sample = [entry for entry in entries[:_SAMPLE] if entry.type != REJECTED]
    raw = [entry for entry in sample if RAW_LINE.search(entry.term)]
    if is_plain and 2 * len(raw) > len(sample):
        message = f"{raw[0].term!r} seems to hold several names or a count, as most lines do. {_BUILD_HINT}"
        raise UserError(
            f"{message} To match the lines as they are, put the heading term above them.", path, raw[0].line
        )
    if raw:
        log.warning("%s, line %d: %r is matched just as it is written. %s", path, raw[0].line, raw[0].term, _BUILD_HINT)


def is_kept(answer: str) -> bool | None:
    """Read a cell of the `keep` column. None stands for `?`, a row that nobody has decided on."""
    key = heading_key(answer)
    if not _YES.fullmatch(key) and not _NO.fullmatch(key) and key != "?":
        raise UserError(f"{answer[:40]!r} is not an answer in the keep column. Write yes, no or ?.")
    return None if key == "?" else bool(_YES.fullmatch(key))


def canonical_name(cell: str, above: str) -> str:
    """The name in a cell of canonical names: none for a placeholder, and that of the row `above` for 同上."""
    name = unguard_cell(cell.strip())
    return "" if name in NO_VALUE else above if name in DITTO else name


def row_type(cell: str, forced: str | None, default: str) -> str:
    """The type of a row, from its own cell, the type given for the file, or the file's name."""
    raw = unguard_cell(cell.strip()).rstrip(".。；;")
    if not raw or raw in NO_VALUE:
        if not (forced or default):
            raise UserError('the term has no type. Add a column named type, or pass a dict: {"PEST": terms}.')
        return forced or type_name(default)
    if _NUMBER.fullmatch(raw) and (not forced or "-" in raw):
        if raw == "0":
            raise UserError(f"0 is not a type. Write the letter O to block a phrase. If this is a count: {_BUILD_HINT}")
        raise UserError(
            f"{raw[:40]!r} is not a type. Put quotes around a term that holds a comma, such as 2,4-D. "
            f"If this column holds counts, give the type as TYPE=file. {_BUILD_HINT}"
        )
    name = type_name(raw)
    return name if name == BLOCKED else forced or name


def _term_fault(term: str) -> str:
    if not term:
        return "the row has no term. Fill it in, or delete the row."
    if len(term) > MAX_TERM_LENGTH:
        return f"the term is longer than the limit of {MAX_TERM_LENGTH} characters. Is this file a word list?"
    return "the term holds a tab or a line break. Write one term in a cell, and look for a stray quote."
