"""The default method: a G from how much of the text is likely to be unlabelled."""

from __future__ import annotations

import torch

from weaklabel.lattice.labels import LabelSet, opens
from weaklabel.model.job import Job
from weaklabel.model.loop import Objective, Schedule
from weaklabel.model.tagger import Tagger


def prior(job: Job) -> Tagger:
    examples = job.examples
    labels = LabelSet(examples.types)
    tagger = job.new_tagger(labels)
    log_g = -0.7 * torch.from_numpy(examples.unknown[:, None] & opens(labels.tags))
    items = tagger.network.prepare(examples.sentences)
    objective = Objective(examples.allowed(labels), log_g)
    job.fit("Training", tagger, items, examples.lengths, objective, Schedule(max(8, 4000 / len(items))))
    return tagger
