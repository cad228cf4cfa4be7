"""Choosing a pretrained encoder for a text, and fetching it."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch

from weaklabel.errors import UserError
from weaklabel.model.networks.bert import Bert, is_plain_bert
from weaklabel.model.networks.encoder import Encoder
from weaklabel.progress import log
from weaklabel.text.language import main_language

LAYERS = 8
"""Of a pretrained encoder. Those above add time and little else."""
DEFAULT_ENCODERS = {
    "Chinese": "google-bert/bert-base-chinese",
    "English": "FacebookAI/roberta-base",
    "neither Chinese nor English": "FacebookAI/xlm-roberta-base",
}


def default_encoder(sentences: Sequence[str]) -> str:
    language = main_language("\n".join(sentences[:: len(sentences) // 2000 + 1])) or "neither Chinese nor English"
    log.info("The text is %s, so the encoder is %s.", language, DEFAULT_ENCODERS[language])
    return DEFAULT_ENCODERS[language]


def load_encoder(name: str, layers: int = LAYERS) -> Encoder:
    """At most `layers` layers of the encoder in a folder or on the hub. No code of the encoder's own is run."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    with suppress(Exception):  # A copy on this machine needs no hub, which may be minutes away behind a firewall.
        return _load(name, layers, local_files_only=True)
    try:
        return _load(name, layers, local_files_only=False)
    except Exception as error:
        reason = str(error).strip().split("\n")[0][:200]
        if Path(name).exists():
            raise UserError(f"this is not a whole BERT-like encoder with its tokenizer ({reason})", name) from error
        raise UserError(
            f"the encoder {name} is no folder here and could not be fetched from the hub ({reason})\n"
            "Check its name, or set HF_ENDPOINT to a mirror of the hub, or download it elsewhere and pass "
            "--encoder FOLDER, or pass --encoder bilstm, which needs no download."
        ) from error


def _load(name: str, layers: int, local_files_only: bool) -> Encoder:
    import transformers

    options = {"trust_remote_code": False, "local_files_only": local_files_only}
    config = transformers.AutoConfig.from_pretrained(name, **options)
    config.num_hidden_layers = min(config.num_hidden_layers, layers)
    if getattr(config, "layer_types", None):  # ModernBERT lists a setting for each layer.
        config.layer_types = config.layer_types[:layers]
    tokenizer = _adapted(transformers.AutoTokenizer.from_pretrained(name, **options).backend_tokenizer)
    transformer, loaded = transformers.AutoModel.from_pretrained(
        name, config=config, dtype=torch.float32, output_loading_info=True, **options
    )
    # transformers fills in whatever is missing, and a model on that would find nothing.
    if missing := sorted(key for key in loaded["missing_keys"] if "pooler" not in key):
        raise ValueError(f"its weights lack {missing[0]}")
    if tokenizer.get_vocab_size(with_added_tokens=False) < min(config.vocab_size / 2, 100):
        raise ValueError("its tokenizer files are missing")
    encoder = Encoder(transformer, tokenizer)
    if is_plain_bert(values := encoder.settings()["config"]):
        encoder.transformer = Bert(values)
        encoder.transformer.load_state_dict(transformer.state_dict(), assign=True)
    return encoder.eval()


def _adapted(tokenizer: Any) -> Any:
    from tokenizers import normalizers, pre_tokenizers

    # bert-base-chinese keeps capitals, but has no word piece for any.
    if tokenizer.encode("Q", add_special_tokens=False).tokens == [getattr(tokenizer.model, "unk_token", None)]:
        tokenizer.normalizer = normalizers.Sequence([*filter(None, [tokenizer.normalizer]), normalizers.Lowercase()])
    # RoBERTa would split a sentence's first word differently from the same word after a space.
    if isinstance(tokenizer.pre_tokenizer, pre_tokenizers.ByteLevel):
        tokenizer.pre_tokenizer.add_prefix_space = True
    return tokenizer
