"""Entity type names, spelled one way wherever they are read."""

import unicodedata
from functools import cache, lru_cache

from weaklabel.bundled_files import bundled
from weaklabel.errors import UserError
from weaklabel.io.tables import read_rows
from weaklabel.limits import MAX_TERM_LENGTH

# The type of a phrase that must not be labelled.
BLOCKED = "O"
# In place of a type, for a row with `keep = no`: this string is no name, and the names inside it still are.
REJECTED = "*"


@lru_cache(maxsize=4096)
def type_name(raw: str) -> str:
    """Return the type that `raw` names: `PEST` for ` pest `, `pests` or `害虫`."""
    name = folded_type(raw)
    if not name or name == "*" or "|" in name:
        raise UserError(f"{raw[:40]!r} cannot be a type. Use a short name such as PEST, without | and not just *.")
    return _everyday_names().get(name, name)


def bundled_type(raw: str) -> str | None:
    """The type that `raw` names, if it is in the table of everyday names."""
    return _everyday_names().get(folded_type(raw))


def folded_type(raw: str) -> str:
    """`raw` spelled as types are, with no end mark, whether or not it can be one. Empty if it is too long."""
    if len(raw) > MAX_TERM_LENGTH:
        return ""
    if raw.isalpha():  # Most are, and hold nothing invisible.
        return unicodedata.normalize("NFKC", raw).upper()
    visible = "".join(character for character in raw if unicodedata.category(character) not in ("Cf", "Cs"))
    return "_".join(unicodedata.normalize("NFKC", visible).upper().split()).rstrip(".。;")


@cache
def _everyday_names() -> dict[str, str]:
    rows = [cells for _, cells in read_rows(bundled("dictionaries/type-names.tsv"), "utf-8")]
    return {folded_type(name): row[0] for row in rows if not row[0].startswith("#") for name in " ".join(row).split()}
