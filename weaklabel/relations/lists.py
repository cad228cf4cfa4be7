"""The mentions of one relation in a passage, grouped into lists of heads and lists of tails."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from weaklabel.relations.attributes import Attributes
from weaklabel.relations.expressions import compiled
from weaklabel.relations.passages import Mention, Passage
from weaklabel.relations.schema import Relation, Skip, Wording


@dataclass(eq=False, slots=True)
class NameList:
    """One or more neighbouring mentions on the same side of a relation."""

    mentions: list[Mention]
    is_head: bool
    clause: tuple[int, int]
    """From the start of its first mention's clause to the end of its last mention's."""

    @property
    def start(self) -> int:
        return self.mentions[0].start

    @property
    def end(self) -> int:
        return self.mentions[-1].end

    @property
    def is_host(self) -> bool:
        return self.mentions[0].is_host

    def by_name(self) -> list[list[Mention]]:
        """The items of the list. A name that is repeated, perhaps with another dose, is one item."""
        return [list(same) for _, same in groupby(self.mentions, lambda mention: mention.name)]


def participants(passage: Passage, relation: Relation) -> list[Mention]:
    """The heads and tails in order, with the hosts inside names, and without what the relation skips."""
    mentions = (m for mention in passage.mentions for m in (mention.host, mention) if m)
    return [
        mention
        for mention in mentions
        if (mention.type in relation.head or mention.type in relation.tail)
        and not any(_is_skipped(mention, skip, passage) for skip in relation.skip)
    ]


def _is_skipped(mention: Mention, skip: Skip, passage: Passage) -> bool:
    if mention.type not in skip.types or mention.is_host:
        return False
    low, high = passage.sentence(mention.start)
    text = passage.text
    return bool(
        (not skip.name or any(map(compiled(skip.name).search, (text[mention.start : mention.end], mention.name))))
        and (not skip.followed_by or compiled(skip.followed_by).match(text[mention.end : high]))
        and (not skip.preceded_by or compiled(rf"(?:{skip.preceded_by})\Z").search(text[low : mention.start]))
    )


def name_lists(
    passage: Passage, mentions: Sequence[Mention], relation: Relation, attributes: Attributes, wording: Wording
) -> list[NameList]:
    """Neighbours in one clause form a list. A list goes on past a comma that has only linking words beside it."""
    pieces: list[NameList] = []
    for (clause, is_head, _), same in groupby(
        mentions, lambda m: (passage.clause(m.start), m.type in relation.head, m.is_host)
    ):
        pieces.append(NameList(list(same), is_head, clause))

    def has_partner(number: int, step: int) -> bool:
        other = pieces[number + step] if 0 <= number + step < len(pieces) else None
        return bool(other and other.is_head != pieces[number].is_head and other.clause == pieces[number].clause)

    lists: list[NameList] = []
    for number, piece in enumerate(pieces):
        last = lists[-1] if lists else None
        if (
            last
            and (last.is_head, last.is_host) == (piece.is_head, piece.is_host)
            and passage.statement(last.end - 1) == passage.statement(piece.start)
            and compiled(wording.list_link).fullmatch(attributes.gap(last.end, piece.start))
            # In "A 防治 X，Y 可用 B", the comma parts X from Y.
            and not (has_partner(number - 1, -1) and has_partner(number, 1))
        ):
            last.mentions += piece.mentions
            last.clause = last.clause[0], piece.clause[1]
        else:
            lists.append(NameList(list(piece.mentions), piece.is_head, piece.clause))
    return lists
