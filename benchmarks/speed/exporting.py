"""A model's encoder and head as the peers run them: in ONNX Runtime and in OpenVINO, each optimised and in int8."""

import os
from collections.abc import Sequence
from pathlib import Path

# These libraries would report their use to their makers.
os.environ.update(CI="true", NNCF_CI="1", ORT_DISABLE_TELEMETRY="1")

import nncf
import numpy as np
import openvino
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model
from torch import Tensor, nn

from weaklabel.model.networks.token_network import TokenNetwork


class _Exported(nn.Module):
    """Written in the steps that ONNX Runtime's optimiser recognises as BERT's attention, and so fuses."""

    def __init__(self, network: TokenNetwork) -> None:
        super().__init__()
        self.bert, self.head, self.layers = network.encoder.transformer, network.head, network.layers

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        heads, width = self.bert.config.num_attention_heads, self.bert.config.hidden_size
        states = [self.bert.embed(ids, torch.arange(ids.shape[1]))]
        hidden = (1.0 - mask.unsqueeze(1).unsqueeze(2).float()) * -10000.0
        for layer in self.bert.encoder.layer:
            query, key, value = (
                dense(states[-1]).view(*ids.shape, heads, width // heads) for dense in layer.attention.self.children()
            )
            scores = query.permute(0, 2, 1, 3) @ key.permute(0, 2, 3, 1) / (width // heads) ** 0.5 + hidden
            mixed = (scores.softmax(-1) @ value.permute(0, 2, 1, 3)).permute(0, 2, 1, 3).reshape(*ids.shape, width)
            attended = layer.attention.output.LayerNorm(layer.attention.output.dense(mixed) + states[-1])
            changes = layer.output.dense(nn.functional.gelu(layer.intermediate.dense(attended)))
            states.append(layer.output.LayerNorm(changes + attended))
        return self.head.standardize(torch.cat([states[layer] for layer in self.layers], -1)) @ self.head.weight.T


def export(network: TokenNetwork, sentences: Sequence[str], folder: Path) -> None:
    """Write `tokenizer.json`, `onnxruntime.onnx` and `openvino.xml`. The sentences calibrate OpenVINO's ranges."""
    folder.mkdir()
    tokenizer, config = network.encoder.tokenizer, network.encoder.transformer.config
    tokenizer.save(str(folder / "tokenizer.json"))
    examples = [np.array([tokenizer.encode(sentence).ids[:500]]) for sentence in sentences]
    inputs = [{"ids": ids, "mask": np.ones_like(ids)} for ids in examples]
    plain, fused = folder / "plain.onnx", folder / "fused.onnx"
    axes = {name: {0: "batch", 1: "length"} for name in inputs[0]}
    arguments = tuple(map(torch.from_numpy, inputs[0].values()))
    torch.onnx.export(
        _Exported(network).eval(),
        arguments,
        plain,
        input_names=[*axes],
        dynamic_axes=axes,
        dynamo=False,
        opset_version=17,
    )

    optimised = optimize_model(str(plain), "bert", config.num_attention_heads, config.hidden_size, opt_level=0)
    if optimised.get_fused_operator_statistics()["Attention"] != config.num_hidden_layers:
        raise RuntimeError("ONNX Runtime did not fuse the attention, so it would be timed below its best.")
    optimised.save_model_to_file(str(fused))
    quantize_dynamic(
        fused, folder / "onnxruntime.onnx", weight_type=QuantType.QInt8, extra_options={"DefaultTensorType": 1}
    )

    quantized = nncf.quantize(
        openvino.Core().read_model(plain), nncf.Dataset(inputs), model_type=nncf.ModelType.TRANSFORMER
    )
    openvino.save_model(quantized, folder / "openvino.xml", compress_to_fp16=False)
