"""Bringing training examples up to date with a review's answers, with no new `annotate`."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from weaklabel.document import Document
from weaklabel.formats.held_out import sentence_key
from weaklabel.lattice.documents import to_rows
from weaklabel.lattice.labels import OUTSIDE
from weaklabel.lexicon.labeller import Labeller
from weaklabel.reviewing.answers import Answers
from weaklabel.text.characters import Flags, ranges
from weaklabel.text.normalizer import Normalized, Normalizer
from weaklabel.text.positions import to_original
from weaklabel.text.spans import Spans
from weaklabel.text.tokens import Tokens
from weaklabel.training.examples import COMPLETE, Examples


def with_answers(examples: Examples, labeller: Labeller, answers: Answers) -> tuple[Examples, Labeller]:
    """The examples and their labeller, corrected by the names. Corrected sentences are in, and test sentences out."""
    corrected, normalizer = answers.correcting(labeller), labeller.normalizer
    examples = _relabelled(examples, labeller, corrected)
    if answers.train:
        complete = _complete(answers.train, normalizer)
        repeated = set(complete.sentences)
        examples = _joined(examples[np.flatnonzero([s not in repeated for s in examples.sentences])], complete)
    if answers.test:
        held_out = {sentence_key(s.lower()) for s in _complete(answers.test, normalizer).sentences}
        examples = examples[np.flatnonzero([sentence_key(s.lower()) not in held_out for s in examples.sentences])]
    return replace(examples, rejected=corrected.dictionary.rejected_terms), corrected


def _relabelled(examples: Examples, before: Labeller, after: Labeller) -> Examples:
    """Only what the two labellers disagree on changes, so imported labels and those from a whole document stay."""
    text, types = before.normalizer(examples.sentences), sorted({*before.types, *after.types})
    old, new = (_spans(labeller, text, types) for labeller in (before, after))
    gone, added = old[~_among(old, new)], new[~_among(new, old)]
    gone, added = (spans[examples.kinds_at(spans.starts) != COMPLETE] for spans in (gone, added))
    names = examples.names[examples.kinds_at(examples.names.starts) != COMPLETE]
    rejected = set(after.dictionary.rejected_terms)
    is_rejected = np.array([string in rejected for string in examples.strings(names)], bool)
    examples = examples.without_names(names[is_rejected | (gone.rows_of(names) >= 0)])
    examples = examples.without_names(gone[(gone.types < 0) & ~examples.names.touch(gone)])

    within = np.append(examples.continuing, False)
    added = added[~within[added.starts] & ~within[added.ends]]
    named, blocked = added[added.types >= 0], added[added.types < 0]
    used = tuple(sorted({*examples.types, *(types[number] for number in np.unique(named.types))}))
    numbers = np.array([used.index(name) if name in used else -1 for name in types], np.int64)
    examples = replace(examples, types=used).with_names(replace(named, types=numbers[named.types]))
    codes = examples.codes.copy()
    codes[ranges(blocked.starts, blocked.ends)] = examples.values.index(OUTSIDE)
    return replace(examples, codes=codes)


def _spans(labeller: Labeller, text: Normalized, types: list[str]) -> Spans:
    """What a labeller finds, at flat positions in the sentences behind `text`. A blocked phrase has the type -1."""
    spans = labeller.label(text).spans
    flat = to_original(spans, text).shifted(-text.document_at(spans.starts))
    return Spans(flat.starts, flat.ends, np.array([*map(types.index, labeller.types), -1])[spans.types])


def _among(spans: Spans, others: Spans) -> Flags:
    return np.append(others.types, -2)[others.rows_of(spans)] == spans.types


def _complete(documents: Sequence[Document], normalizer: Normalizer) -> Examples:
    types = sorted({entity.label for document in documents for entity in document.entities})
    rows = to_rows(documents, normalizer, types, complete=True, source="")
    sentences, labels = rows["normalized"].to_pylist(), rows["allowed"].flatten()
    codes, values = np.array(labels.indices.to_pylist(), np.int32), labels.dictionary.to_pylist()
    examples = Examples(sentences, np.full(len(sentences), COMPLETE), codes, values, tuple(types))
    return examples[np.flatnonzero(Tokens.of(sentences).counts)]


def _joined(first: Examples, second: Examples) -> Examples:
    values = list(dict.fromkeys(first.values + second.values))
    codes = [np.array(list(map(values.index, part.values)), np.int32)[part.codes] for part in (first, second)]
    kinds, types = np.append(first.kinds, second.kinds), tuple(sorted({*first.types, *second.types}))
    return Examples(first.sentences + second.sentences, kinds, np.concatenate(codes), values, types)
