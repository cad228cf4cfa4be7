"""A stored BERT, run without importing transformers, which would take longer than a small job."""

import json
from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional


class Config(SimpleNamespace):
    def to_json_string(self, use_diff: bool) -> str:
        return json.dumps(vars(self))


def is_plain_bert(config: dict[str, Any]) -> bool:
    unusual = config.get("is_decoder") or config.get("position_embedding_type", "absolute") != "absolute"
    return config.get("model_type") == "bert" and config.get("hidden_act") == "gelu" and not unusual


class Bert(nn.Module):
    """What `Encoder` uses of `transformers.BertModel`, with the same names of parameters. They start unfilled."""

    def __init__(self, values: dict[str, Any]) -> None:
        super().__init__()
        self.config = config = Config(**values)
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
        return tables.LayerNorm(states + tables.position_embeddings(positions))

    def forward(self, ids: Tensor, attention_mask: Tensor, output_hidden_states: bool) -> SimpleNamespace:
        def drop(states: Tensor) -> Tensor:
            return functional.dropout(states, self.config.hidden_dropout_prob, self.training)

        states = [drop(self.embed(ids, torch.arange(ids.shape[1], device=ids.device)))]
        for layer in self.encoder.layer:
            query, key, value = (
                dense(states[-1]).unflatten(2, (self.config.num_attention_heads, -1)).transpose(1, 2)
                for dense in layer.attention.self.children()
            )
            share = self.config.attention_probs_dropout_prob * self.training
            mixed = functional.scaled_dot_product_attention(query, key, value, attention_mask[:, None, None], share)
            attended = layer.attention.output.dense(mixed.transpose(1, 2).flatten(2))
            attended = layer.attention.output.LayerNorm(drop(attended) + states[-1])
            changes = layer.output.dense(functional.gelu(layer.intermediate.dense(attended)))
            states.append(layer.output.LayerNorm(drop(changes) + attended))
        return SimpleNamespace(hidden_states=states)


class _Dense(nn.Linear):
    def reset_parameters(self) -> None:
        """Stored weights follow."""


def _named(**modules: nn.Module) -> Any:
    return nn.ModuleDict(modules)
