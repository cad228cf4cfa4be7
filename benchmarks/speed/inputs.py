"""The files that the timings read, made from the public data and kept in a work folder."""

from __future__ import annotations

import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle, islice
from pathlib import Path

import pandas

from weaklabel.lexicon.files.sources import dictionary_files


@dataclass
class Inputs:
    data: Path
    work: Path

    @cached_property
    def lines(self) -> list[str]:
        """The plant-protection sentences of two corpora, shuffled. They hold 1.3M characters."""
        texts = [(self.data / name / "corpus.txt").read_text(encoding="utf-8-sig") for name in ("agcner", "plant")]
        lines = [line for text in texts for line in text.split("\n") if line.strip()]
        random.Random(0).shuffle(lines)
        return lines

    def text(self, characters: int) -> Path:
        """The sentences, repeated up to this size. Nothing that is timed remembers a sentence."""
        return self.file(f"text-{characters}.txt", (f"{line}\n" for line in self._lines(characters)))

    def english(self, characters: int) -> Path:
        abstracts = (self.data / "bc5cdr/corpus.txt").read_text(encoding="utf-8-sig")
        return self.file(f"english-{characters}.txt", [(abstracts * (characters // len(abstracts) + 1))[:characters]])

    def table(self, characters: int, suffix: str) -> Path:
        """The sentences in the column `text` of a csv, xlsx or parquet file."""
        if not (path := self.work / f"table-{characters}.{suffix}").exists():
            frame = pandas.DataFrame({"text": list(self._lines(characters))})
            {"csv": frame.to_csv, "xlsx": frame.to_excel, "parquet": frame.to_parquet}[suffix](path, index=False)
        return path

    def one_line(self, megabytes: float) -> Path:
        return self.file(f"line-{megabytes}.txt", self._lines(int(megabytes * 1e6 / 2.6)))

    def small_files(self, count: int) -> Path:
        for number, line in enumerate(islice(cycle(self.lines), count)):
            self.file(f"files-{count}/{number // 100}/{number}.txt", [line])
        return self.work / f"files-{count}"

    def terms(self, count: int, types: int = 0) -> Path:
        """The bundled terms, padded with real words and past those with pairs of them. `types` deals new types out."""
        lists = [file.read() for file in dictionary_files(None)]
        rows = {term: kind for one in lists for term, kind in zip(one.terms, one.types, strict=True)}
        words = (self.data / "wordlists/known-words.txt").read_text(encoding="utf-8-sig").split()
        words = [word for word in words if word.isalpha() and 2 < len(word) < 12]
        chance = random.Random(0)
        chance.shuffle(words)
        unused = iter(words)
        while len(rows) < count:
            rows.setdefault(next(unused, "") or "".join(chance.sample(words, 2)), "PLANT")
        lines = (
            f"{term}\t{f'T{number % types}' if types else kind}\n"
            for number, (term, kind) in enumerate(islice(rows.items(), count))
        )
        return self.file(f"terms-{count}-{types}.tsv", lines)

    def _lines(self, characters: int) -> Iterator[str]:
        for line in cycle(self.lines):
            if characters <= 0:
                return
            characters -= len(line)
            yield line

    def file(self, name: str, pieces: Iterable[str]) -> Path:
        path = self.work / name
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("w", encoding="utf-8", newline="") as file:
                file.writelines(pieces)
        return path
