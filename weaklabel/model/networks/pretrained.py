"""A pretrained transformer, and the network that puts a linear layer on it."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import Tensor, nn

from weaklabel.errors import UserError
from weaklabel.model.hardware import choose_precision, predicts_in_int8
from weaklabel.model.int8.bert import QuantizedBert
from weaklabel.model.networks import word_pieces
from weaklabel.model.networks.base import Network, padded
from weaklabel.model.networks.bert import Bert, is_plain_bert
from weaklabel.model.networks.word_pieces import WordPieces

DEFAULT_ENCODER = "google-bert/bert-base-chinese"
_LONGEST = 512
_UNLIKELY = -4.0
_INT8_COPIES: WeakKeyDictionary[Encoder, QuantizedBert] = WeakKeyDictionary()
"""Outside the encoders, because packed weights cannot be copied or pickled."""


class Encoder(nn.Module):
    """The lower layers of a Hugging Face encoder, with its tokenizer."""

    def __init__(self, transformer: Any, tokenizer: Any) -> None:
        super().__init__()
        self.transformer, self.tokenizer = transformer, tokenizer
        transformer.pooler = None
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self.width: int = transformer.config.hidden_size
        self.depth: int = transformer.config.num_hidden_layers
        # RoBERTa spends two of its positions on padding.
        self._longest = min(getattr(transformer.config, "max_position_embeddings", _LONGEST) - 2, _LONGEST)

    @classmethod
    def load(cls, name: str, layers: int) -> Encoder:
        """At most `layers` layers of the encoder in a folder or on the hub. No code of the encoder's own is run."""
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
            config.num_hidden_layers = min(config.num_hidden_layers, layers)
            tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False).backend_tokenizer
            transformer = transformers.AutoModel.from_pretrained(
                name, config=config, dtype=torch.float32, trust_remote_code=False, attn_implementation="sdpa"
            )
        except Exception as error:
            reason = str(error).strip().split("\n")[0][:200]
            if Path(name).exists():
                raise UserError(f"this is not a whole BERT-like encoder with its tokenizer ({reason})", name) from error
            raise UserError(
                f"the encoder {name} is no folder here and could not be fetched from the hub ({reason})\n"
                "Check its name, or set HF_ENDPOINT to a mirror of the hub, or download it elsewhere and pass "
                "--encoder FOLDER, or pass --encoder bilstm, which needs no download."
            ) from error
        return cls(transformer.eval(), tokenizer)

    def tune_upper_half(self) -> None:
        """Get ready for one short pass of training, in which dropout and the lower layers would only cost time."""
        self.transformer.get_input_embeddings().requires_grad_(False)
        for name, module in self.transformer.named_modules():
            if isinstance(module, nn.Dropout):
                module.p = 0
            elif name == "embeddings":
                module.requires_grad_(False)
            elif isinstance(module, nn.ModuleList) and len(module) == self.depth:
                module[: self.depth // 2].requires_grad_(False)
        if self.transformer.device.type == "cpu":  # The fused attention's backward pass is slow there.
            self.transformer.set_attn_implementation("eager")

    def prepare(self, sentences: Sequence[str]) -> list[WordPieces]:
        return word_pieces.cut(self.tokenizer, sentences, self._longest)

    def forward(self, items: Sequence[WordPieces], layers: Sequence[int] = (-1,)) -> tuple[Tensor, Tensor, Tensor]:
        """The joined states of `layers`, one row per token; and `[batch, length]`, each character's row and role."""
        device = self.transformer.device
        windows = [window for item in items for window in item.windows]
        sizes = torch.tensor(list(map(len, windows)))
        if quantized := self._quantized():
            joined, starts = quantized(windows, layers), sizes.cumsum(0) - sizes
        else:
            ids = padded(windows, device)
            present = (torch.arange(ids.shape[1]) < sizes[:, None]).to(device)
            with torch.autocast(device.type, torch.bfloat16, choose_precision(device) == torch.bfloat16):
                states = self.transformer(ids, attention_mask=present, output_hidden_states=True).hidden_states
            joined = torch.cat([states[layer] for layer in layers], -1).flatten(0, 1)
            starts = torch.arange(len(windows), device=device) * ids.shape[1]
        window, token, role = padded([item.characters for item in items], device).unbind(-1)
        firsts = torch.from_numpy(np.cumsum([0, *(len(item.windows) for item in items[:-1])])).to(device)
        return joined, starts[firsts[:, None] + window] + token, role

    def _quantized(self) -> QuantizedBert | None:
        """The int8 copy of a stored BERT. Training may change the weights, so it discards the copy."""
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
    def from_settings(cls, settings: dict[str, Any]) -> Encoder:
        import tokenizers

        tokenizer = tokenizers.Tokenizer.from_str(settings["tokenizer"])
        if is_plain_bert(settings["config"]):
            return cls(Bert(settings["config"]), tokenizer)

        import transformers
        from transformers.initialization import no_init_weights

        # These keys of a configuration can name code to fetch and run.
        safe = {k: v for k, v in settings["config"].items() if "implementation" not in k and k != "auto_map"}
        config = transformers.AutoConfig.for_model(**safe)
        with no_init_weights():
            transformer = transformers.AutoModel.from_config(
                config, trust_remote_code=False, attn_implementation="sdpa"
            )
        return cls(transformer, tokenizer)


class CharacterHead(nn.Module):
    """Scores tokens, and hands the scores to their characters."""

    def __init__(self, width: int, tags: Sequence[str]) -> None:
        super().__init__()
        self.linear = nn.Linear(width, len(tags))
        nn.init.zeros_(self.linear.weight)
        nn.init.zeros_(self.linear.bias)
        # The characters of a token share its scores. This tells them apart: names seldom start or end inside one.
        starts = torch.tensor([tag[0] in "BS" for tag in tags])
        ends = torch.tensor([tag[0] in "ES" for tag in tags])
        roles = torch.zeros(len(word_pieces.ROLES), len(tags))
        roles[[word_pieces.INNER, word_pieces.LAST, word_pieces.DROPPED]] += _UNLIKELY * starts
        roles[[word_pieces.FIRST, word_pieces.INNER, word_pieces.DROPPED]] += _UNLIKELY * ends
        self.roles = nn.Parameter(roles)

    def forward(self, states: Tensor, rows: Tensor, roles: Tensor) -> Tensor:
        embed = nn.functional.embedding
        return embed(rows, self.linear(states.float())) + embed(roles, self.roles)


class PretrainedNetwork(Network):
    kind = "pretrained"

    def __init__(self, encoder: Encoder, tags: Sequence[str]) -> None:
        super().__init__()
        self.encoder = encoder
        self.head = CharacterHead(encoder.width, tags)

    def prepare(self, sentences: Sequence[str]) -> list[WordPieces]:
        return self.encoder.prepare(sentences)

    def forward(self, items: Sequence[WordPieces]) -> Tensor:
        return self.head(*self.encoder(items))

    def settings(self) -> dict[str, Any]:
        return self.encoder.settings()

    @classmethod
    def from_settings(cls, settings: dict[str, Any], tags: Sequence[str]) -> PretrainedNetwork:
        return cls(Encoder.from_settings(settings), tags)
