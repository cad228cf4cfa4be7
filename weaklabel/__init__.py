"""Turn raw text and word lists into a named-entity recogniser, with no hand labelling."""

import lazy_loader

# `__init__.pyi` lists the public names. Each is imported on first use, so that `annotate` never waits for torch.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
