"""The transformers pipeline on a saved token classifier: `python pipeline_peer.py FOLDER TEXT DTYPE sorted|as-read`."""

from __future__ import annotations

import sys
from pathlib import Path

from transformers import pipeline

BATCH = 8

if __name__ == "__main__":
    folder, text_path, dtype, order = sys.argv[1:]
    lines = Path(text_path).read_text(encoding="utf-8").strip().split("\n")
    tag = pipeline("token-classification", folder, dtype=dtype, device="cpu", aggregation_strategy="simple")
    found = tag(sorted(lines, key=len) if order == "sorted" else lines, batch_size=BATCH)
    print(sum(map(len, found)), "entities")
