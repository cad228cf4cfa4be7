"""Dictionary matching with other tools: `python matching_peers.py daachorse|spacy|skweak TEXT TERMS OUTPUT`.

None of them rewrites units, applies rules or keeps an offset map. spaCy and skweak only count their matches.
"""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any


def with_daachorse(lines: Iterator[str], terms: dict[str, str], output: str) -> int:
    """OpenCC, forward and backward longest matching, the choice between them, and a tag per character in Parquet."""
    import daachorse
    import opencc
    import pyarrow as pa
    import pyarrow.parquet as pq

    simplify = opencc.OpenCC("t2s").convert
    terms = {simplify(term).lower(): kind for term, kind in terms.items()}
    numbers = {kind: 2 * number + 1 for number, kind in enumerate(set(terms.values()))}
    tags = [[numbers[kind], *[numbers[kind] + 1] * (len(term) - 1)] for term, kind in terms.items()]
    forward, backward = (
        daachorse.CharwiseDoubleArrayAhoCorasick([t[::step] for t in terms], daachorse.MATCH_KIND_LEFTMOST_LONGEST).find
        for step in (1, -1)
    )

    def cost(reading: list[tuple[int, int, int]]) -> tuple[int, int]:
        lengths = [end - start for start, end, _ in reading]
        return len(lengths) - sum(lengths), lengths.count(1) - sum(lengths)

    found, schema = 0, pa.schema({"text": pa.string(), "normalized": pa.string(), "tags": pa.list_(pa.int16())})
    with pq.ParquetWriter(output, schema) as writer:
        while batch := list(islice(lines, 10_000)):
            texts, rows = simplify("\n".join(batch)).lower().split("\n"), []
            for text in texts:
                size, ahead = len(text), forward(text)
                back = [(size - end, size - start, term) for start, end, term in reversed(backward(text[::-1]))]
                row = [0] * size
                for start, end, term in ahead if ahead == back or cost(ahead) < cost(back) else back:
                    row[start:end] = tags[term]
                    found += 1
                rows.append(row)
            writer.write_table(pa.table([batch, texts, rows], schema=schema))
    return found


def with_spacy(lines: Iterator[str], terms: dict[str, str], output: str) -> int:
    from spacy.matcher import PhraseMatcher
    from spacy.util import filter_spans

    nlp = _characters()
    matcher = PhraseMatcher(nlp.vocab)
    for kind, names in _by_type(terms).items():
        matcher.add(kind, list(nlp.pipe(names)))
    return sum(len(filter_spans(matcher(doc, as_spans=True))) for doc in nlp.pipe(lines))


def with_skweak(lines: Iterator[str], terms: dict[str, str], output: str) -> int:
    from skweak.gazetteers import GazetteerAnnotator, Trie

    tries = {kind: Trie([list(name) for name in names]) for kind, names in _by_type(terms).items()}
    gazetteer = GazetteerAnnotator("terms", tries, additional_checks=False)
    return sum(len(gazetteer(doc).spans["terms"]) for doc in _characters().pipe(lines))


def _characters() -> Any:
    import spacy

    return spacy.blank("zh")  # One token for each character, its quickest tokenizer.


def _by_type(terms: dict[str, str]) -> dict[str, list[str]]:
    names = defaultdict(list)
    for term, kind in terms.items():
        names[kind].append(term)
    return names


if __name__ == "__main__":
    peer, text_path, terms_path, output_path = sys.argv[1:]
    with Path(text_path).open(encoding="utf-8") as text_file, Path(terms_path).open(encoding="utf-8") as terms_file:
        table = {term: kind for term, _, kind in (line.rstrip("\n").partition("\t") for line in terms_file)}
        run = {"daachorse": with_daachorse, "spacy": with_spacy, "skweak": with_skweak}[peer]
        print(run((line.rstrip("\n") for line in text_file), table, output_path), "matches")
