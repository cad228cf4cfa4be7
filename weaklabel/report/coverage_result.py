"""The result of `coverage`, as JSON and as a page. The terminal prints the figures and tables of that same page."""

from dataclasses import dataclass
from typing import Any

from weaklabel.highlighting import Palette
from weaklabel.report.charts import Bar, bar_chart
from weaklabel.report.evaluation import f1_chart
from weaklabel.report.gold_errors import GoldErrors
from weaklabel.report.match_counts import MatchCounts
from weaklabel.report.pages import Figures, Page, Passage, Passages, Section
from weaklabel.report.tables import Table, shown

TITLE = "Dictionary coverage"
_BARS = 6
_UNUSED_LISTED = 12
_NOT_PLAIN_COUNTS = ("gold", "matched_examples", "unmatched_examples", "unused_terms")


@dataclass(frozen=True, repr=False)
class Coverage(MatchCounts):
    """Each list holds named tuples, so `pandas.DataFrame(result.neighbours)` is a frame."""

    gold: GoldErrors | None

    def to_json(self) -> dict[str, Any]:
        """The scores against the gold come first, and the long list of unused terms last."""
        values: dict[str, Any] = {}
        if gold := self.gold:
            values["errors"] = {kind: sum(counts.values()) for kind, counts in gold.errors.items()}
            values["errors_per_type"] = gold.errors
            values |= {"frequent_errors": gold.frequent_errors, "missing_terms": gold.missing_terms}
        values |= {name: value for name, value in vars(self).items() if name not in _NOT_PLAIN_COUNTS}
        rows = {name: [row._asdict() for row in value] for name, value in values.items() if isinstance(value, list)}
        return (gold.scores.to_json() if gold else {}) | values | rows | {"unused_terms": self.unused_terms}

    def page(self) -> Page:
        lead = (
            f"{self.documents:,} documents, {self.sentences:,} sentences and {self.characters:,} characters, "
            f"matched against {', '.join(use.dictionary for use in self.dictionaries)}."
        )
        colours = Palette()
        sections = [_overview(self, colours), *([_against_gold(self.gold, colours)] if self.gold else [])]
        return Page(TITLE, lead, [*sections, _to_fix(self), _in_use(self)], colours)

    def _repr_html_(self) -> str:
        return self.page()._repr_html_()

    def __repr__(self) -> str:
        return f"<Coverage: {self.matches:,} matches, in {self.sentence_share:.1%} of {self.sentences:,} sentences>"


def _overview(counts: MatchCounts, colours: Palette) -> Section:
    figures = {
        "matches": counts.matches,
        "of sentences": counts.sentence_share,
        "of characters": counts.character_share,
        "terms in use": sum(use.terms_used for use in counts.dictionaries),
        "terms unused": sum(map(len, counts.unused_terms.values())),
    }
    types = [Bar(t.type, t.sentence_share, shown(t.sentence_share), colours[t.type]) for t in counts.types]
    terms = [Bar(t.term, t.matches, shown(t.matches), colours[t.type]) for t in counts.frequent_terms]
    charts = [
        bar_chart("Sentences with a match, by type", types[: 2 * _BARS]),
        bar_chart("Most frequent terms", terms[:_BARS]),
    ]
    examples = Passages("Sentences with matches", [[Passage(d.id, d)] for d in counts.matched_examples])
    return Section("", [Figures(figures), *(charts if counts.matches else []), examples])


def _to_fix(counts: MatchCounts) -> Section:
    unused = [
        (name, len(terms), ", ".join(terms[:_UNUSED_LISTED]) + ", …" * (len(terms) > _UNUSED_LISTED))
        for name, terms in counts.unused_terms.items()
        if terms
    ]
    blocks = (
        Table.of(
            "Possible longer names",
            counts.neighbours,
            "These matches often have the same neighbours. Add the real names to a dictionary.",
        ),
        Table.of(
            "Forward and backward matching disagree",
            counts.disagreements,
            "Add the whole text if it is one name, or give the type O to an ordinary word that a match cuts.",
        ),
        Table.of("Conflicts", counts.conflicts, "These terms have several types. Keep one; O blocks a term."),
        Table(
            "Unused terms",
            ["Dictionary", "Unused", "Such as"],
            unused,
            "Never matched, or only inside longer terms. --json lists them all.",
        ),
        Passages(
            "Sentences with no match",
            [[Passage(d.id, d)] for d in counts.unmatched_examples],
            "Any name in these is missing from the dictionaries.",
        ),
    )
    return Section("What to fix", blocks)


def _in_use(counts: MatchCounts) -> Section:
    blocks = (
        Table.of("By type", counts.types, "Names, after the rules.", ranked=False),
        Table.of("By dictionary", counts.dictionaries, "Terms, before the rules.", ranked=False),
        Table.of("Frequent terms", counts.frequent_terms, "An ordinary word here does most harm. Give it the type O."),
        Table.of("By rule", counts.rules, "The names that each rule was the last to change.", ranked=False),
    )
    return Section("What matched", blocks)


def _against_gold(gold: GoldErrors, colours: Palette) -> Section:
    scores = gold.scores
    errors = {kind.replace("_", " "): counts for kind, counts in gold.errors.items()}
    totals = [Bar(kind, total := sum(counts.values()), shown(total)) for kind, counts in errors.items()]
    by_type = [(name, *(counts[name] for counts in errors.values())) for name in scores.per_type]
    examples = [
        [Passage(f"{kind.replace('_', ' ').capitalize()}: gold", truth), Passage("matched", found)]
        for kind, pairs in gold.examples.items()
        for truth, found in pairs
    ]
    blocks = (
        Figures({"precision": scores.precision, "recall": scores.recall, "F1": scores.f1}),
        f1_chart(scores, colours),
        bar_chart("Errors", totals),
        scores.table("Dict-Matched scores"),
        Table("Errors by type", ["Type", *map(str.capitalize, errors)], by_type),
        Table.of(
            "Missing terms that would gain most recall",
            gold.missing_terms,
            "Once terms are copied from this gold, it is no longer a fair test.",
        ),
        Table.of(
            "Frequent wrong matches",
            [row._replace(error=row.error.replace("_", " ")) for row in gold.frequent_errors],
            "A boundary that is often wrong in the same way calls for a rule.",
        ),
        Passages("Examples", examples),
    )
    return Section("Against the gold, on its own text", blocks)
