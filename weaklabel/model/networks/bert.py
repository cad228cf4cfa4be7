"""BERT and RoBERTa encoders, run without transformers: it is slow to import, and cannot start from a middle layer."""

import json
from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

_ROBERTAS = ("roberta", "xlm-roberta", "camembert")


class Config(SimpleNamespace):
    def to_json_string(self, use_diff: bool) -> str:
        return json.dumps(vars(self))


def is_plain_bert(config: dict[str, Any]) -> bool:
    unusual = config.get("is_decoder") or config.get("position_embedding_type", "absolute") != "absolute"
    return config.get("model_type") in ("bert", *_ROBERTAS) and config.get("hidden_act") == "gelu" and not unusual


class Bert(nn.Module):
    """Its parameters have the names that transformers gives them, and start uninitialised."""

    def __init__(self, values: dict[str, Any]) -> None:
        super().__init__()
        self.config = config = Config(**values)
        self._first_position = config.pad_token_id + 1 if config.model_type in _ROBERTAS else 0
        self.uses_dropout = True
        width, inner = config.hidden_size, config.intermediate_size

        def norm() -> nn.Module:
            return nn.LayerNorm(width, config.layer_norm_eps)

        def table(rows: int) -> nn.Module:
            return nn.Embedding.from_pretrained(torch.empty(rows, width), freeze=False)

        def layer() -> nn.Module:
            heads = _named(query=_Dense(width, width), key=_Dense(width, width), value=_Dense(width, width))
            return _named(
                attention=_named(self=heads, output=_named(dense=_Dense(width, width), LayerNorm=norm())),
                intermediate=_named(dense=_Dense(width, inner)),
                output=_named(dense=_Dense(inner, width), LayerNorm=norm()),
            )

        self.embeddings = _named(
            word_embeddings=table(config.vocab_size),
            position_embeddings=table(config.max_position_embeddings),
            token_type_embeddings=table(config.type_vocab_size),
            LayerNorm=norm(),
        )
        self.encoder = _named(layer=nn.ModuleList(layer() for _ in range(config.num_hidden_layers)))

    @property
    def device(self) -> torch.device:
        return self.get_input_embeddings().weight.device

    def get_input_embeddings(self) -> Any:
        return self.embeddings.word_embeddings

    def embed(self, ids: Tensor, positions: Tensor) -> Tensor:
        tables = self.embeddings
        states = tables.word_embeddings(ids) + tables.token_type_embeddings.weight[0]
        return tables.LayerNorm(states + tables.position_embeddings(positions + self._first_position))

    def forward(self, inputs: Tensor, present: Tensor, first_layer: int = 0) -> list[Tensor]:
        """The states after each layer, from word piece ids or from the states that go into `first_layer`."""
        training = self.training and self.uses_dropout

        def drop(states: Tensor, share: float = self.config.hidden_dropout_prob) -> Tensor:
            return functional.dropout(states, share, training)

        if not first_layer:
            inputs = drop(self.embed(inputs, torch.arange(inputs.shape[1], device=inputs.device)))
        states, mask = [inputs] * (first_layer + 1), present[:, None, None]
        for layer in self.encoder.layer[first_layer:]:
            query, key, value = (
                dense(states[-1]).unflatten(2, (self.config.num_attention_heads, -1)).transpose(1, 2)
                for dense in layer.attention.self.children()
            )
            if self.training:  # On a CPU, the fused attention's backward pass is slow.
                weights = (query @ key.mT / query.shape[-1] ** 0.5).masked_fill(~mask, -1e4).softmax(-1)
                mixed = drop(weights, self.config.attention_probs_dropout_prob) @ value
            else:
                mixed = functional.scaled_dot_product_attention(query, key, value, mask)
            attended = layer.attention.output.dense(mixed.transpose(1, 2).flatten(2))
            attended = layer.attention.output.LayerNorm(drop(attended) + states[-1])
            changes = layer.output.dense(functional.gelu(layer.intermediate.dense(attended)))
            states.append(layer.output.LayerNorm(drop(changes) + attended))
        return states


class _Dense(nn.Linear):
    def reset_parameters(self) -> None:
        """Stored weights follow."""


def _named(**modules: nn.Module) -> Any:
    return nn.ModuleDict(modules)
