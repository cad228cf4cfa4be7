"""The relations file, as it is written in TOML. docs/facts.md describes each key for users."""

from __future__ import annotations

from collections import Counter
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from weaklabel.errors import UserError
from weaklabel.io.outputs import PathLike
from weaklabel.io.settings import BUILTIN, Settings, locate, read_settings
from weaklabel.lexicon.rules import TypeName
from weaklabel.text.patterns import Expression

DEFAULT_RELATIONS = "builtin:forestry"
FOLDER = "dictionaries/relations"
_GENERAL = "builtin:general"

Reach = Literal["name", "clause", "sentence", "heading", "title", "list", "next", "subject"]
Name = Annotated[str, Field(pattern=r"^\w+$")]
Types = Annotated[tuple[TypeName, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


def _as_alternatives(value: object) -> object:
    is_list = isinstance(value, list) and all(isinstance(item, str) and item for item in value)
    return "|".join(value) if is_list else value  # type: ignore[arg-type]


Alternatives = Annotated[Expression, BeforeValidator(_as_alternatives)]
"""A regular expression, or a list of them of which any may match."""


class Wording(Settings):
    """How the languages at hand build sentences and lists, in any field."""

    clause_end: Alternatives = ""
    statement_end: Alternatives = ""
    list_link: Alternatives = ""
    respectively: Alternatives = ""
    range: Alternatives = ""
    numbering: Alternatives = ""
    before_heading: Alternatives = ""
    after_heading: Alternatives = ""


class Attribute(Settings):
    """A value that stands next to the head of a relation: a word, or a number with a unit."""

    words: Alternatives = ""
    units: dict[Expression, str] = Field(default_factory=dict)
    amounts: dict[Expression, str] = Field(default_factory=dict)
    per: dict[Expression, str] = Field(default_factory=dict)
    not_preceded_by: Alternatives = ""
    not_followed_by: Alternatives = ""
    gap_before: Alternatives = ""
    gap_after: Alternatives = r"\s*"
    prefer: Literal["before", "after"] = "after"
    shared_across: Alternatives = ""

    @model_validator(mode="after")
    def _has_values(self) -> Self:
        if not (self.words or self.is_quantity):
            raise ValueError("give `words`, `units` or `amounts`")
        return self

    @property
    def is_quantity(self) -> bool:
        return bool(self.units or self.amounts)


class Skip(Settings):
    """Mentions that take no part in a relation. Every condition that is given has to hold."""

    types: Types
    name: Alternatives = ""
    preceded_by: Alternatives = ""
    followed_by: Alternatives = ""

    @model_validator(mode="after")
    def _has_condition(self) -> Self:
        if not (self.name or self.preceded_by or self.followed_by):
            raise ValueError("give `name`, `preceded_by` or `followed_by`")
        return self


class Implied(Settings):
    """Wording that stands for an entity where none was recognised: 稻田 for rice."""

    type: TypeName
    pattern: Alternatives
    canonical: str | None = None


class Relation(Settings):
    name: Name
    head: Annotated[Types, Field(min_length=1)]
    tail: Annotated[Types, Field(min_length=1)]
    reach: Annotated[tuple[Reach, ...], Field(min_length=1)] = ("clause", "sentence")
    cue: Alternatives = ""
    negation: Alternatives = ""
    also: Alternatives = ""
    other_topic: Alternatives = ""
    tail_hints: dict[TypeName, Alternatives] = Field(default_factory=dict)
    named_after_tail: Types = ()
    fixed_names: Alternatives = ""
    attributes: tuple[Name, ...] = ()
    skip: tuple[Skip, ...] = ()

    @model_validator(mode="after")
    def _has_two_sides(self) -> Self:
        if both := set(self.head) & set(self.tail):
            raise ValueError(f"{min(both)} is both a head and a tail, but only types can tell the two apart")
        if stray := set(self.named_after_tail) - set(self.head):
            raise ValueError(f"`named_after_tail` has {min(stray)}, which is not a type of `head`")
        if stray := set(self.tail_hints) - set(self.tail):
            raise ValueError(f"`tail_hints` has {min(stray)}, which is not a type of `tail`")
        return self


class RelationSet(Settings):
    include: Annotated[str, Field(pattern=f"^{BUILTIN}")] = _GENERAL
    wording: Wording = Field(default_factory=Wording)
    relation: tuple[Relation, ...] = ()
    attribute: dict[Name, Attribute] = Field(default_factory=dict)
    implied: tuple[Implied, ...] = ()

    @classmethod
    def load(cls, spec: PathLike = DEFAULT_RELATIONS) -> RelationSet:
        """A file, on top of the one that it includes."""
        loaded, path = cls._read(spec), locate(spec, FOLDER)
        if not loaded.relation:
            raise UserError("there is no relation in this file. Add a [[relation]] with a name, head and tail.", path)
        for relation in loaded.relation:
            if missing := [name for name in relation.attributes if name not in loaded.attribute]:
                raise UserError(f"{relation.name} names an unknown attribute. Add [attribute.{missing[0]}].", path)
        return loaded

    @classmethod
    def _read(cls, spec: PathLike) -> RelationSet:
        path = locate(spec, FOLDER)
        own = read_settings(path, cls)
        if repeated := [name for name, count in Counter(r.name for r in own.relation).items() if count > 1]:
            raise UserError(f"two relations are named {repeated[0]}. Rename one.", path)
        if path == locate(_GENERAL, FOLDER):
            return own
        try:
            base = cls._read(own.include)
        except UserError as error:
            raise UserError(error.message, path) from error
        return cls(
            wording=base.wording.model_copy(update=own.wording.model_dump(exclude_unset=True)),
            relation=tuple({relation.name: relation for relation in (*base.relation, *own.relation)}.values()),
            attribute=base.attribute | own.attribute,
            implied=base.implied + own.implied,
        )

    @property
    def used_attributes(self) -> dict[str, Attribute]:
        return {name: self.attribute[name] for relation in self.relation for name in relation.attributes}
