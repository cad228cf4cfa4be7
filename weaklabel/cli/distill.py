"""`distill`."""

import weaklabel
from weaklabel.cli.corpus import reads_corpus
from weaklabel.cli.options import MODEL, Device, ModelFolder, ModelOutput, Seed


@reads_corpus
def distill(
    corpus: "weaklabel.Corpus", output: ModelOutput, model: ModelFolder = MODEL, seed: Seed = 0, device: Device = None
) -> None:
    """Make a small, fast tagger from a trained model and raw text."""
    weaklabel.distill(corpus, output, model, seed=seed, device=device)
