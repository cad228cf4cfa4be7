"""A review without its page: what to ask next, and what an answer does. Its methods may be called from any thread."""

import re
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any, TypeVar, cast

from weaklabel.document import Document, Entity
from weaklabel.errors import UserError
from weaklabel.io.outputs import PathLike
from weaklabel.lattice.store import LatticeFile
from weaklabel.lexicon.files.entries import is_kept, row_type
from weaklabel.lexicon.labeller import Labeller
from weaklabel.lexicon.types import BLOCKED, REJECTED
from weaklabel.limits import MAX_TERM_LENGTH, MAX_TYPES
from weaklabel.reviewing.answers import TEST, TRAIN, AnswerFiles, Answers, Row
from weaklabel.reviewing.intervals import interval_scores
from weaklabel.reviewing.questions import Findings, Question
from weaklabel.reviewing.sentences import Sentences
from weaklabel.training.answer_sheet import most_useful_first

SKIPPED, TYPED, BOUNDARY = "skipped", "typed", "boundary"
"""In the reason column, besides the reasons for questions."""
_FIRST_QUESTIONS, _SHOWN = 30, 30
_Method = TypeVar("_Method", bound=Callable[..., Any])


def _up_to_date(method: _Method) -> _Method:
    """Runs one at a time, and sees what has been written to the files by any program."""

    @wraps(method)
    def run(self: "ReviewSession", *arguments: Any, **options: Any) -> Any:
        with self._lock:
            if (stamp := self.files.stamp()) != self._stamp:
                self._answers, rows = self.files.read(), self.files.rows()
                self._rows = list(zip(self._keys(row["term"] for row in rows), rows, strict=True))
                self._stamp = stamp
            return method(self, *arguments, **options)

    return cast(_Method, run)


@dataclass(frozen=True)
class _Change:
    """What it takes to undo one answer about names."""

    keys: set[str]
    earlier: list[Row]
    question: Question | None


class ReviewSession:
    def __init__(self, lattices: PathLike, answers: PathLike) -> None:
        self.files, self.sentences = AnswerFiles(answers), Sentences(LatticeFile(lattices))
        self.findings = Findings(self.sentences.frequent_names(_FIRST_QUESTIONS))
        """Whoever runs the `Learner` replaces these after each refit."""
        self._lock, self._stamp = threading.RLock(), cast(object, None)
        self._answers, self._rows = Answers(), list[tuple[str, Row]]()
        self._changes: list[_Change] = []
        self._passed: set[str] = set()
        self._corrected = self._answers.names, self.sentences.labeller

    @_up_to_date
    def refit_inputs(self) -> tuple[Labeller, Answers, list[str]]:
        """What `Learner.refit` takes: the lattices' lists, the answers, and the terms not to ask about again."""
        return self.sentences.labeller, self._answers, [row["term"] for _, row in self._rows if _is_settled(row)]

    @_up_to_date
    def types(self) -> list[str]:
        """Those of the lattices, and then new ones, so that a type keeps its key."""
        labelled = (e.label for sentence in (*self._answers.train, *self._answers.test) for e in sentence.entities)
        names = dict.fromkeys([*self.sentences.labeller.types, *self._answers.names.types, *labelled])
        return [name for name in names if name not in (BLOCKED, REJECTED)]

    @_up_to_date
    def counts(self) -> dict[str, int]:
        kept = [is_kept(row["keep"]) for _, row in self._rows if _is_settled(row)]
        names = {"accepted": kept.count(True), "rejected": kept.count(False), "skipped": kept.count(None)}
        return names | {TRAIN: len(self._answers.train), TEST: len(self._answers.test)}

    @_up_to_date
    def next_question(self) -> Question | None:
        settled = {key for key, row in self._rows if _is_settled(row)}
        questions = most_useful_first(self.findings.questions, list(_verdicts(row for _, row in self._rows)))
        keys = self._keys(question.term for question in questions)
        return next((q for q, key in zip(questions, keys, strict=True) if key not in settled and _fits(q.term)), None)

    def accept(self, question: Question, type: str | None = None, term: str | None = None, alias_of: str = "") -> None:
        """The name is one, perhaps of another `type`, with the boundaries of `term`, or as an alias of a known name."""
        asked = _row(question)
        row = asked | {"type": self._type(type or question.type), "keep": "yes", "canonical": _term(alias_of, "")}
        old, new = self._keys([question.term, term or question.term])
        if old == new:
            return self._write([row], question)
        # A part of a name may be a name elsewhere, as 玉米螟 of 亚洲玉米螟 is. Any other wrong reading is none.
        asked |= {"keep": "?", "reason": SKIPPED} if old in new else {"keep": "no"}
        row |= {"term": _term(term or ""), "reason": BOUNDARY, "count": "", "confidence": ""}
        self._write([asked, row], question)

    def reject(self, question: Question) -> None:
        self._write([_row(question) | {"keep": "no"}], question)

    def skip(self, question: Question) -> None:
        self._write([_row(question) | {"keep": "?", "reason": SKIPPED}], question)

    def add_terms(self, terms: Sequence[str], type: str) -> None:
        """A `type` that is not in use yet starts a new one."""
        name = self._type(type)
        self._write([{"term": _term(term), "type": name, "keep": "yes", "reason": TYPED} for term in terms])

    def remove_term(self, term: str) -> None:
        """Reject a term. The user's own lists are never changed."""
        self._write([{"term": _term(term), "keep": "no", "reason": TYPED}])

    def forget(self, term: str) -> None:
        """Take back the answer about a term."""
        self._write([], forgotten=[term])

    @_up_to_date
    def undo(self) -> Question | None:
        """Take back the last answer about names, and return its question if it had one."""
        if not self._changes:
            return None
        change = self._changes[-1]
        self.files.replace_rows((row["term"] for key, row in self._rows if key in change.keys), change.earlier)
        return self._changes.pop().question

    @property
    def can_undo(self) -> bool:
        return bool(self._changes)

    @_up_to_date
    def terms(self, query: str) -> list[Row]:
        """The answers and the listed terms that hold `query`, shortest first. With no query, the latest answers."""
        (key,), dictionary = self._keys([query]), self.labeller().dictionary
        answered = {k: row | {"source": ""} for k, row in reversed(self._rows) if key in k and _is_settled(row)}
        listed = {
            term.lower(): {
                "term": dictionary.written[row],
                "type": dictionary.type_sets[dictionary.term_type_sets[row]][0],
                "keep": "yes",
                "canonical": dictionary.canonical[row],
                "source": dictionary.sources[dictionary.source[row]],
            }
            for row, term in enumerate(dictionary.terms if key else ())
            if key in term.lower()
        }
        rows = list((listed | {k: r for k, r in answered.items() if r["keep"] != "?" or k not in listed}).values())
        return sorted(rows, key=lambda row: len(row["term"]) if key else 0)[:_SHOWN]

    @_up_to_date
    def next_sentence(self, use: str) -> Document | None:
        """A random sentence for `TEST`, with the lists' matches, or for `TRAIN` one that the model is unsure of."""
        done = self._passed | {sentence.text for sentence in (*self._answers.train, *self._answers.test)}
        pool = self.sentences.drawn if use == TEST else self.findings.unsure
        sentence = next((sentence for sentence in pool if sentence.text not in done), None)
        # A test sentence shows none of the model's guesses, which would bias its score upwards.
        return self.labeller().tag([sentence])[0] if sentence and use == TEST else sentence

    def pass_sentence(self, text: str) -> None:
        self._passed.add(text)

    @_up_to_date
    def save_sentence(self, use: str, sentence: Document) -> None:
        """Store a sentence with all of its entities, in place of an earlier version."""
        entities, reached = list[Entity](), 0
        for entity in sorted(sentence.entities, key=lambda entity: entity.start):
            if not reached <= entity.start < entity.end <= len(sentence.text):
                raise UserError("the entities overlap or lie outside the sentence.")
            text, reached = sentence.text[entity.start : entity.end], entity.end
            entities.append(Entity(entity.start, entity.end, self._type(entity.label), text))
        others = [other for other in self.files.sentences(use) if other.text != sentence.text]
        self.files.write_sentences(use, [*others, replace(sentence, entities=tuple(entities))])

    @_up_to_date
    def last_sentence(self, use: str) -> Document | None:
        """The one that was saved last, to correct it again."""
        return next(reversed(self.files.sentences(use)), None)

    @_up_to_date
    def scores(self) -> dict[str, Any]:
        """On the test sentences: those of matching alone, and of the models as of the last refit."""
        test = self._answers.test
        if not any(sentence.entities for sentence in test):
            return {}
        return {"matching": interval_scores(test, self.labeller().tag(test)), **self.findings.scores}

    @_up_to_date
    def labeller(self) -> Labeller:
        """The lattices' lists, corrected by the answers."""
        if self._corrected[0] != self._answers.names:
            self._corrected = self._answers.names, self._answers.correcting(self.sentences.labeller)
        return self._corrected[1]

    @_up_to_date
    def _write(self, rows: list[Row], question: Question | None = None, forgotten: Sequence[str] = ()) -> None:
        keyed = dict(zip(self._keys(row["term"] for row in rows), rows, strict=True))
        for key, old in self._rows:  # A second tab may show a question that has been answered since.
            if key in keyed and keyed[key]["keep"] == "?" and old["keep"] != "?":
                del keyed[key]
            elif key in keyed and keyed[key].get("type") == old["type"] and not keyed[key].get("canonical"):
                keyed[key]["canonical"] = old["canonical"]
        keys = {*keyed, *self._keys(forgotten)}
        earlier = [row for key, row in self._rows if key in keys]
        self.files.replace_rows((row["term"] for row in earlier), list(keyed.values()))
        self._changes.append(_Change(keys, earlier, question))

    def _keys(self, terms: Iterable[str]) -> list[str]:
        """Equal for spellings that count as one."""
        return self.sentences.labeller.normalizer.strings([" ".join(term.split()) for term in terms])

    def _type(self, raw: str) -> str:
        name, known = row_type(raw, None, ""), self.types()
        if name not in known and len(known) >= MAX_TYPES:
            raise UserError(f"there are {MAX_TYPES} types already, which is the limit.")
        return name


def _row(question: Question) -> Row:
    return {
        "term": _term(question.term),
        "type": question.type,
        "count": str(question.count),
        "confidence": f"{question.confidence:.2f}",
        "reason": question.reason,
        "example": " ".join(question.examples[0].text.split()) if question.examples else "",
    }


def _verdicts(rows: Iterable[Row]) -> Iterator[tuple[str, float, bool]]:
    for row in rows:
        with suppress(ValueError):  # A term that the user typed has no confidence.
            if (is_name := is_kept(row["keep"])) is not None:
                yield row["reason"], float(row["confidence"]), is_name


def _is_settled(row: Row) -> bool:
    """A sheet from `suggest` also has rows that nobody has looked at."""
    return bool(row["term"]) and (row["keep"] != "?" or row["reason"] == SKIPPED)


def _fits(term: str) -> bool:
    """Whether a dictionary can hold the term."""
    return 0 < len(term) <= MAX_TERM_LENGTH and not re.match("#", term)


def _term(raw: str, empty: str | None = None) -> str:
    term = " ".join(raw.split())
    if term != empty and not _fits(term):
        raise UserError(f"a term has 1 to {MAX_TERM_LENGTH} characters and does not start with #, unlike {raw[:40]!r}.")
    return term
