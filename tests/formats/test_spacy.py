import sys
from pathlib import Path

import pytest
import spacy
from spacy.tokens import Doc, DocBin
from spacy.training import Example

import weaklabel


def exported(cli, *options):
    cli("export", "--format", "spacy", "-o", "train.spacy", *options)
    return list(DocBin().from_disk("train.spacy").get_docs(spacy.blank("zh").vocab))


@pytest.fixture
def annotated(cli):
    Path("terms.tsv").write_text("油松\tPLANT\t黑松\n松土\tO\n", encoding="utf-8")
    Path("corpus.txt").write_text("🌲 油松。30min后松土", encoding="utf-8")
    cli("annotate", "corpus.txt", "--dict", "terms.tsv")


@pytest.mark.usefixtures("annotated")
def test_unknown_characters_are_missing_and_blocked_ones_outside(cli):
    [doc] = exported(cli)
    assert doc.text == "🌲 油松。30min后松土"
    assert [(span.text, span.label_, span.kb_id_) for span in doc.ents] == [("油松", "PLANT", "黑松")]
    assert "".join(token.ent_iob_ or "?" for token in doc) == "??BI???????OO"
    # What spaCy's trainer makes of it, on spaCy's own tokens.
    tags = Example(spacy.blank("zh", vocab=doc.vocab).make_doc(doc.text), doc).get_aligned_ner()
    assert tags == [None, "B-PLANT", "L-PLANT", *[None] * 7, "O", "O"]
    assert sorted(doc.text for doc in exported(cli, "--sample", 2)) == ["30min后松土", "🌲 油松。"]


@pytest.mark.parametrize(("flag", "expected"), [("--complete", "OBI"), ("--partial", "?BI")])
def test_only_complete_labels_say_outside(cli, flag, expected):
    Path("gold.jsonl").write_text(
        '{"text": "见油松", "entities": [[1, 3, "A"]]}\n{"text": "", "entities": []}', "utf-8"
    )
    cli("import", "gold.jsonl", flag)
    assert ["".join(token.ent_iob_ or "?" for token in doc) for doc in exported(cli)] == [expected, ""]


@pytest.mark.usefixtures("annotated")
def test_without_spacy_the_message_says_how_to_get_it(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy.tokens", None)
    assert "pip install" in cli("export", "--format", "spacy", "-o", "train.spacy", fails=True).err
    assert not Path("train.spacy").exists()


def spans(doc):
    return [(span.start_char, span.end_char, span.label_) for span in doc.ents]


def test_the_component_gives_the_models_entities(sample, sample_model, tmp_path):
    documents = list(weaklabel.predict(sample / "corpus.txt", sample_model))[:30]
    texts = [document.text for document in documents]
    expected = [[(e.start, e.end, e.label) for e in document.entities] for document in documents]
    assert any(expected)
    nlp = spacy.blank("zh")
    nlp.add_pipe("weaklabel", config={"model": str(sample_model)})
    docs = list(nlp.pipe(texts))
    assert list(map(spans, docs)) == expected
    scores = [score for doc in docs for score in doc.spans["weaklabel"].attrs["scores"]]
    assert scores == pytest.approx([e.score for document in documents for e in document.entities], abs=1e-3)

    text, entities = next(pair for pair in zip(texts, expected, strict=True) if len(pair[1]) > 1)
    one_token = nlp(Doc(nlp.vocab, words=[text], spaces=[False]))
    assert (one_token.text, spans(one_token)) == (text, entities)

    marked = nlp.make_doc(text)
    marked.ents = [marked.char_span(*entities[0][:2], "MINE")]
    assert spans(nlp(marked)) == [(*entities[0][:2], "MINE"), *entities[1:]]

    nlp.to_disk(tmp_path / "pipeline")
    moved = spacy.load(tmp_path / "pipeline", config={"components.weaklabel.model": "gone"})
    assert spans(moved(text)) == entities


def test_spaced_text_has_words_as_tokens(cli):
    Path("terms.tsv").write_text("red oak\tPLANT\noak table\tO\n", encoding="utf-8")
    Path("corpus.txt").write_text("A red oak,  an oak table", encoding="utf-8")
    cli("annotate", "corpus.txt", "--dict", "terms.tsv")
    [doc] = exported(cli)
    assert doc.text == "A red oak,  an oak table"
    assert [token.text for token in doc] == ["A", "red", "oak", ",", " ", "an", "oak", "table"]
    assert "".join(token.ent_iob_ or "?" for token in doc) == "?BI???OO"
