"""A batch of text as one array of code points."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from weaklabel.text.characters import NEWLINE, Flags, Ints, to_text
from weaklabel.text.folding import lower


@dataclass(frozen=True)
class Text:
    """Lines of text as code points. Each line, the last one too, ends in a newline."""

    codes: Ints

    @cached_property
    def string(self) -> str:
        return to_text(self.codes)

    @cached_property
    def lowered(self) -> "Text":
        """In lower case, with the same positions."""
        return Text(lower(self.codes))

    @cached_property
    def newlines(self) -> Ints:
        return np.flatnonzero(self.codes == NEWLINE)

    def splits_rewrite(self, positions: Ints) -> Flags:
        """Whether each position lies between two characters of one rewrite. Only `Normalized` knows of any."""
        return np.zeros(len(positions), bool)

    def is_tab(self, positions: Ints) -> Flags:
        """Whether each character was a tab before it became a space. Only `Normalized` knows of any."""
        return np.zeros(len(positions), bool)

    def ends_document(self, positions: Ints) -> Flags:
        """Whether each character is the newline after a document. Here every line is one."""
        return self.codes[positions] == NEWLINE
