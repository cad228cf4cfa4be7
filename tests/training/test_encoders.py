import json
import shutil

import pytest
import safetensors.torch
import torch
import transformers

import weaklabel
from weaklabel import UserError
from weaklabel.training.encoders import default_encoder, load_encoder

SIZES = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2, "pad_token_id": 0}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("松材线虫(Bursaphelenchus xylophilus)由松墨天牛传播，可用噻虫啉防治。", "bert-base-chinese"),
        ("The nematode (线虫) is carried by a beetle.", "/roberta-base"),
        ("Der Borkenkäfer befällt vor allem Fichten in trockenen Jahren.", "xlm-roberta-base"),
        ("マツノザイセンチュウは松枯れの原因である。", "xlm-roberta-base"),
    ],
)
def test_the_default_encoder_follows_the_text(text, expected):
    assert default_encoder([text]).endswith(expected)


def test_a_local_copy_is_used_without_asking_the_hub(tiny_encoder, monkeypatch):
    asked, real = [], transformers.AutoConfig.from_pretrained

    def watched(*arguments, **options):
        asked.append(options["local_files_only"])
        return real(*arguments, **options)

    monkeypatch.setattr(transformers.AutoConfig, "from_pretrained", watched)
    load_encoder(str(tiny_encoder))
    assert set(asked) == {True}


def test_a_folder_without_a_tokenizer_or_with_other_weights_is_refused(tiny_encoder, tmp_path):
    shutil.copytree(tiny_encoder, tmp_path / "a", ignore=shutil.ignore_patterns("tokenizer*", "vocab*"))
    weights = shutil.copytree(tiny_encoder, tmp_path / "b") / "model.safetensors"
    tensors = safetensors.torch.load(weights.read_bytes())
    safetensors.torch.save_file({f"other.{name}": tensor for name, tensor in tensors.items()}, weights)
    for name, cause in ("a", "tokenizer"), ("b", "weights lack"):
        with pytest.raises(UserError, match=rf"not a whole BERT-like encoder.*\(.*{cause}"):
            load_encoder(str(tmp_path / name))


@pytest.mark.parametrize(("kind", "layers"), [("modernbert", 10), ("deberta-v2", 2), ("roformer", 2), ("mpnet", 2)])
def test_other_architectures_train_and_open(cli, tiny_encoder, kind, layers):
    shutil.copytree(tiny_encoder, kind)
    size = json.loads((tiny_encoder / "config.json").read_text())["vocab_size"]
    config = transformers.AutoConfig.for_model(kind, vocab_size=size, num_hidden_layers=layers, **SIZES)
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(kind)
    weaklabel.annotate(weaklabel.Corpus.from_texts(["水稻上有褐飞虱。", "小麦上有蚜虫。"]))
    cli("train", "--encoder", kind, "--method", "o-fill", "--epochs", 1)
    assert weaklabel.load_model().tagger.network.encoder.depth == min(layers, 8)
    assert weaklabel.load_model()("水稻").text == "水稻"
