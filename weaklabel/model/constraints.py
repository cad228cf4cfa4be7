"""What holds for a prediction whatever the network says. All spans are at normalised positions."""

from dataclasses import replace

import numpy as np

from weaklabel.lexicon.abbreviations import abbreviation_mentions, abbreviations_of, find_definitions
from weaklabel.lexicon.dictionary import Dictionary
from weaklabel.lexicon.labeller import Labelling
from weaklabel.lexicon.matcher import inside_word
from weaklabel.text.characters import NEWLINE, SPACE, CharacterSet, Floats, Ints
from weaklabel.text.normalizer import Normalized
from weaklabel.text.spans import Spans
from weaklabel.text.tokens import chinese_gaps, is_word_character

OVERRULED_SCORE = 0.5
"""Of a listed term that is tagged although the network would not have tagged it."""

_PARTNERS = dict(zip('()[]《》【】“”"', ')(][》《】【”“"', strict=True))
_is_bracket = CharacterSet(_PARTNERS.__contains__)
_separates = CharacterSet(lambda character: character.isspace() or character in ",;:。、")


def entity_breaks(text: Normalized, mentions: Spans) -> Ints:
    """The positions that no entity runs across, unless a dictionary match does.

    They lie at tabs and line breaks, at spaces between Chinese characters, and between a name and its repetition.
    """
    blanks = np.flatnonzero(text.codes <= SPACE)
    blanks = np.append(blanks[(text.codes[blanks] == NEWLINE) | text.is_tab(blanks)], chinese_gaps(text.codes).starts)
    same = (mentions.canonicals[1:] == mentions.canonicals[:-1]) & (mentions.canonicals[1:] != "")
    repeats = mentions.starts[1:][same & (mentions.starts[1:] - mentions.ends[:-1] <= 1)]
    positions = np.unique(np.concatenate([blanks, blanks + 1, repeats]))
    return positions[~mentions.touch(Spans(positions, positions))]


def sure_enough(found: Spans, mentions: Spans, least_scores: Floats) -> Spans:
    """With the dictionaries' `mentions` in place of each other span that scores less than its type has to."""
    unsure = (found.scores < least_scores[found.types]) & (mentions.rows_of(found) < 0)
    return with_matches(found[~unsure], mentions[found[unsure].touch(mentions) & ~found[~unsure].touch(mentions)])


def without_stray_brackets(found: Spans, text: Normalized) -> Spans:
    """Each span without a first or last character that is a bracket or a quote whose partner it lacks."""
    starts, ends = found.starts.copy(), found.ends.copy()
    for row in np.flatnonzero(_is_bracket(text.codes[starts]) | _is_bracket(text.codes[ends - 1])).tolist():
        name = text.string[starts[row] : ends[row]]
        starts[row] += name[0] in _PARTNERS and _PARTNERS[name[0]] not in name[1:]
        ends[row] -= name[-1] in _PARTNERS and _PARTNERS[name[-1]] not in name[:-1]
    return replace(found, starts=starts, ends=ends)[starts < ends]


def whole_words(found: Spans, text: Normalized) -> Spans:
    """Without the spans that start or end inside a word or with a separator, and with `XX` cut into two names."""
    edges_fit = ~inside_word(text, found.starts) & ~inside_word(text, found.ends)
    found = found[edges_fit & ~_separates(text.codes[found.starts]) & ~_separates(text.codes[found.ends - 1])]
    doubled = found[np.array([len(s) > 5 and s[: len(s) // 2] * 2 == s for s in found.strings(text.string)], bool)]
    middles = doubled.starts + doubled.lengths // 2
    doubled, middles = doubled[apart := ~inside_word(text, middles)], middles[apart]
    return found.replaced_by(replace(doubled, ends=middles)).replaced_by(replace(doubled, starts=middles))


def joined_words(found: Spans, text: Normalized) -> Spans:
    """Two names of one type with only a space between their words are one: hemorrhagic cystitis. Three are a list."""
    ends, starts = found.ends[:-1], found.starts[1:]
    linked = (
        (starts - ends == 1) & (found.types[1:] == found.types[:-1]) & (text.codes[ends] == SPACE) & ~text.is_tab(ends)
    )
    linked &= is_word_character(text.codes[ends - 1]) & is_word_character(text.codes[starts])
    rows = np.flatnonzero(linked & ~np.roll(np.append(linked, False), 1)[:-1] & ~np.append(linked, False)[1:])
    return found.replaced_by(replace(found[rows], ends=found.ends[rows + 1]))


def following_definitions(found: Spans, text: Normalized) -> Spans:
    """An abbreviation that its document defines is an entity exactly if its full name is one."""
    definitions = [definition for definition in find_definitions(text) if definition.start is not None]
    ends = np.array([definition.end for definition in definitions], np.int64)
    uses = abbreviation_mentions(text, definitions)
    found = found[uses[~found.touch(Spans(ends - 1, ends))[uses.terms]].rows_of(found) < 0]
    return found.replaced_by(abbreviations_of(found, text))


def obeying_lists(found: Spans, text: Normalized, labelling: Labelling, dictionary: Dictionary, rank: int) -> Spans:
    """With what the lists of at least this rank say: their names are in, and their blocked phrases are out.

    A rejected string gives way to the matches inside it. `found` and `labelling` number their types alike.
    """
    matches = labelling.matches
    binding = dictionary.rank[matches.terms] >= rank
    blocked = matches[binding & (matches.type_sets == 0)]
    firsts, stops = blocked.overlapping(found)
    free = np.append(0, np.cumsum(~found.enclose(blocked)))
    kept = dictionary.without_rejected(found[free[firsts] == free[stops]], text)
    dropped = found[kept.rows_of(found) < 0]
    wanted = matches[(matches.type_sets > 0) & (binding | dropped.touch(matches))]
    # Of a term with several types, the network's choice among them stands.
    rows = kept.rows_of(wanted)
    agrees = np.append(kept.types, -1)[rows] == wanted.types
    for row in np.flatnonzero((rows >= 0) & ~agrees).tolist():
        agrees[row] = dictionary.types[kept.types[rows[row]]] in dictionary.type_sets[wanted.type_sets[row]]
    return with_matches(kept, wanted[~agrees])


def with_matches(found: Spans, matches: Spans) -> Spans:
    """With each match that no longer name encloses, in place of whatever it overlaps."""
    for _ in range(2):  # Taking one match in may remove the name that enclosed another.
        new = matches[~found.enclose(matches)]
        found = found.replaced_by(Spans(new.starts, new.ends, new.types, np.full(len(new), OVERRULED_SCORE)))
    return found
