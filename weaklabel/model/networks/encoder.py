"""The lower layers of a pretrained transformer, with its tokenizer."""

import json
from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import Tensor, nn

from weaklabel.model.hardware import choose_precision, predicts_in_int8
from weaklabel.model.int8.bert import QuantizedBert
from weaklabel.model.networks import word_pieces
from weaklabel.model.networks.base import padded
from weaklabel.model.networks.bert import Bert, is_plain_bert
from weaklabel.model.networks.word_pieces import WordPieces
from weaklabel.text.characters import Ints
from weaklabel.text.positions import end_to_end

_LONGEST = 512
_INT8_COPIES: "WeakKeyDictionary[Encoder, QuantizedBert]" = WeakKeyDictionary()
"""Outside the encoders, because packed weights cannot be copied or pickled."""


class Encoder(nn.Module):
    def __init__(self, transformer: Any, tokenizer: Any) -> None:
        super().__init__()
        self.transformer, self.tokenizer = transformer, tokenizer
        transformer.pooler = None
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self.width: int = transformer.config.hidden_size
        self.depth: int = transformer.config.num_hidden_layers
        self.middle = self.depth // 2
        """The default method freezes this many layers."""
        # RoBERTa spends two of its positions on padding.
        self._longest = min(getattr(transformer.config, "max_position_embeddings", _LONGEST) - 2, _LONGEST)

    def freeze_lower_half(self) -> None:
        """Get ready for one short pass of training, in which dropout and the lower layers would only cost time."""
        self.transformer.get_input_embeddings().requires_grad_(False)
        self.transformer.uses_dropout = False
        for name, module in self.transformer.named_modules():
            if isinstance(module, nn.Dropout):
                module.p = 0
            elif name == "embeddings":
                module.requires_grad_(False)
            elif isinstance(module, nn.ModuleList) and len(module) == self.depth:
                module[: self.middle].requires_grad_(False)

    def prepare(self, sentences: Sequence[str]) -> list[WordPieces]:
        return word_pieces.cut(self.tokenizer, sentences, self._longest)

    def forward(self, items: Sequence[WordPieces], layers: Sequence[int] = (-1,)) -> tuple[Tensor, list[Ints]]:
        """The joined states of `layers`, a row for each word piece; and for each sentence, its characters' rows."""
        windows = [window for item in items for window in item.windows]
        rows = [item.rows + first for item, first in zip(items, end_to_end(piece_counts(items)).starts, strict=True)]
        if quantized := self._quantized():
            return quantized(windows, layers), rows
        device = self.transformer.device
        ids = padded(windows, device)
        present = (torch.arange(ids.shape[1]) < torch.tensor(list(map(len, windows)))[:, None]).to(device)
        with torch.autocast(device.type, torch.bfloat16, choose_precision(device) == torch.bfloat16):
            if not isinstance(self.transformer, Bert):
                states = self.transformer(ids, attention_mask=present, output_hidden_states=True).hidden_states
            elif self.middle and items[0].lower_states is not None:
                lower = torch.zeros(*ids.shape, self.width, device=device)
                lower[present] = torch.cat([item.lower_states for item in items]).to(lower)
                states = self.transformer(lower, present, self.middle)
            else:
                states = self.transformer(ids, present)
        return torch.cat([states[layer] for layer in layers], -1)[present], rows

    def _quantized(self) -> QuantizedBert | None:
        """The int8 copy of a BERT. Training may change the weights, so it discards the copy."""
        if self.training or torch.is_grad_enabled():
            _INT8_COPIES.pop(self, None)
        elif isinstance(self.transformer, Bert) and predicts_in_int8(self.transformer.device):
            return _INT8_COPIES.get(self) or _INT8_COPIES.setdefault(self, QuantizedBert(self.transformer))
        return None

    def settings(self) -> dict[str, Any]:
        config = json.loads(self.transformer.config.to_json_string(use_diff=False))
        config.pop("_name_or_path", None)
        return {"config": config, "tokenizer": self.tokenizer.to_str()}

    @classmethod
    def from_settings(cls, settings: dict[str, Any]) -> "Encoder":
        import tokenizers

        tokenizer = tokenizers.Tokenizer.from_str(settings["tokenizer"])
        if is_plain_bert(settings["config"]):
            return cls(Bert(settings["config"]), tokenizer)

        import transformers
        from transformers.initialization import no_init_weights

        # These keys of a configuration can name code to fetch and run.
        safe = {k: v for k, v in settings["config"].items() if "implementation" not in k and k != "auto_map"}
        if safe.get("layer_types"):  # Version 1 models kept the settings of the layers that were cut off.
            safe["layer_types"] = safe["layer_types"][: safe["num_hidden_layers"]]
        with no_init_weights():
            config = transformers.AutoConfig.for_model(**safe)
            return cls(transformers.AutoModel.from_config(config, trust_remote_code=False), tokenizer)


def piece_counts(items: Sequence[WordPieces]) -> Ints:
    return np.array([sum(map(len, item.windows)) for item in items], np.int64)
