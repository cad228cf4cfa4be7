"""The table of rewrites (units, formulation codes, numerals) and where in a text they fire."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated

import numpy as np
from pydantic import Field

from weaklabel.io.outputs import PathLike
from weaklabel.io.settings import Settings, locate, read_settings
from weaklabel.text.characters import is_latin_letter
from weaklabel.text.language import in_chinese_lines, is_chinese_text
from weaklabel.text.lines import Text
from weaklabel.text.patterns import Expression, Pattern, edge_characters, leftmost
from weaklabel.text.spans import Spans

DEFAULT_REWRITES = "builtin:forestry"
_NOT_INSIDE_A_WORD = r"(?!(?<=[A-Za-z])[A-Za-z])"

Replacement = Annotated[str, Field(pattern=r"^[^\n]*$")]


class RewriteGroup(Settings):
    """Rewrites that share a context."""

    name: str = ""
    preceded_by: Expression = ""
    followed_by: Expression = ""
    table: dict[Expression, Replacement]


class RewriteTable(Settings):
    group: tuple[RewriteGroup, ...] = ()

    @classmethod
    def load(cls, spec: PathLike = DEFAULT_REWRITES) -> RewriteTable:
        return read_settings(locate(spec, "dictionaries/rewrites"), cls)

    def overridden(self, overrides: Mapping[str, str]) -> RewriteTable:
        """With other replacements. A pattern that the table has keeps its context, and a new one fires anywhere."""
        groups = [
            group.model_copy(update={"table": {old: overrides.get(old, new) for old, new in group.table.items()}})
            for group in self.group
        ]
        added = {old: new for old, new in overrides.items() if not any(old in group.table for group in groups)}
        return RewriteTable(group=(RewriteGroup(name="overrides", table=added), *groups) if added else tuple(groups))


class Rewriter:
    """A compiled table. The leftmost rewrite wins, then the earlier group, then the earlier row."""

    def __init__(self, table: RewriteTable, in_any_language: bool = False) -> None:
        """Unless `in_any_language` is set, a rewrite into Chinese fires only in Chinese text."""
        groups = [group for group in table.group if group.table]
        replacements = {replacement for group in groups for replacement in group.table.values()}
        self._only_in_chinese = set() if in_any_language else set(filter(is_chinese_text, replacements))
        self._opens = edge_characters("|".join(source for group in groups for source in group.table) or "[^\\s\\S]")
        self._groups = [
            (
                Pattern(
                    "|".join(f"(?P<row{row}>{source})" for row, source in enumerate(group.table)),
                    group.preceded_by,
                    f"{_NOT_INSIDE_A_WORD}(?:{group.followed_by})",
                ),
                {f"row{row}": replacement for row, replacement in enumerate(group.table.values())},
            )
            for group in groups
        ]

    def edits(self, text: Text) -> tuple[Spans, list[str]]:
        """The stretches to replace, and what replaces each."""
        positions = np.flatnonzero(self._opens(text.codes))
        positions = positions[~(is_latin_letter(text.codes[positions]) & is_latin_letter(text.codes[positions - 1]))]
        in_chinese = in_chinese_lines(text, positions) if len(positions) else np.zeros(0, bool)
        chinese_positions = positions[in_chinese]
        starts, ends = [positions[:0]], [positions[:0]]
        replacements: list[str] = []
        for pattern, rows in self._groups:
            tried = chinese_positions if self._only_in_chinese.issuperset(rows.values()) else positions
            hits, lengths, matches = pattern.matches(text, tried)
            starts.append(tried[hits])
            ends.append(tried[hits] + lengths)
            replacements += [rows[match.lastgroup] for match in matches]
        found = Spans(np.concatenate(starts), np.concatenate(ends), terms=np.arange(len(replacements)))
        # A group may mix rewrites into Chinese with others.
        fires_anywhere = np.array([new not in self._only_in_chinese for new in replacements], bool)
        found = found[fires_anywhere | in_chinese[np.searchsorted(positions, found.starts)]]
        found = found[leftmost(found.starts, found.ends)]
        return found, [replacements[index] for index in found.terms.tolist()]
