import pytest

import weaklabel
from weaklabel import UserError
from weaklabel.formats.peoples_daily import is_peoples_daily, read_peoples_daily
from weaklabel.text.normalizer import Normalizer
from weaklabel.training import word_vectors


@pytest.fixture
def write(tmp_path):
    def run(text, encoding="utf-8"):
        (tmp_path / "file.txt").write_bytes(text.encode(encoding) if isinstance(text, str) else text)
        return tmp_path / "file.txt"

    return run


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk"])
@pytest.mark.parametrize(
    ("line", "text", "names"),
    [
        ("林/nr  小松/nr  来到/v  云南/ns  昆明/ns", "林小松来到云南昆明", ["林小松", "云南", "昆明"]),
        ("欧阳/nr  青/nr  说/v  了/u  一些/m  话/n", "欧阳青说了一些话", ["欧阳青"]),
        (
            "林/nr  小松/nr  杨/nr  柳/nr  青山/nr  白/nr  桦/nr",
            "林小松杨柳青山白桦",
            ["林小松", "杨柳", "青山", "白桦"],
        ),
        ("19980101-01-001-002/m  [云南/ns  林业/n  学校/n]nt  成立/v", "云南林业学校成立", ["云南林业学校"]),
        ("[云南/ns  白药/n]nz  长{zhang3}/v  1/2/m  //w  [/w", "云南白药长1/2/[", ["云南"]),
    ],
)
def test_peoples_daily_lines(write, line, text, names, encoding):
    path = write(f"\r\n{line}\r\n" * 3, encoding)
    assert is_peoples_daily(path)
    document = next(read_peoples_daily(path))
    assert (document.id, document.text) == ("file.txt:2", text)
    assert [text[entity.start : entity.end] for entity in document.entities] == names


@pytest.mark.parametrize("text", ["松 B-PLANT\n", "/ O\n", "a/b O\n", ""])
def test_conll_is_not_taken_for_it(write, text):
    assert not is_peoples_daily(write(text))


def test_an_untagged_word_is_named_with_its_line(write):
    with pytest.raises(UserError, match="line 2: '松树'"):
        list(read_peoples_daily(write("云南/ns\n松树  很/d  高/a\n")))


def test_a_source_without_entities_is_refused(write, tmp_path):
    with pytest.raises(UserError, match="marks no entity"):
        weaklabel.train_source(write("松树/n  很/d  高/a\n"), tmp_path / "source")


def read(path):
    found = word_vectors.read_vectors(path, Normalizer.load("builtin:general"), ["松树的dna"])
    return dict(zip(found.words, found.table.tolist(), strict=True))


@pytest.mark.parametrize("header", ["", "4 2\n"])
@pytest.mark.parametrize(("space", "encoding"), [(" ", "utf-8"), ("\t", "gb18030")])
def test_vectors_are_read_under_their_normalised_words(write, header, space, encoding):
    text = header + "松樹 1 2 \r\n松树 3 4\nDNA -1e0 .5\n\n病虫害防治 0 0\n"
    assert read(write(text.replace(" ", space), encoding)) == {"松树": [1, 2], "dna": [-1, 0.5], "病虫害防治": [0, 0]}


def test_rare_words_are_kept_only_if_the_text_has_them(write, monkeypatch):
    monkeypatch.setattr(word_vectors, "COMMON_WORDS", 1)
    assert list(read(write("柏树 1 2\n杨树 3 4\n松树 5 6\n"))) == ["柏树", "松树"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("松树 1 2\n柏树 1\n", "line 2: the line has 1 numbers, not 2"),
        ("松树 1 nan\n", "line 1: a number is NaN"),
        (b"1 2\npine \x01\x02\x80?\xcd\xccL>\n", "binary"),
        ("oak 1 2\n", "no word of the training text"),
    ],
)
def test_bad_vectors_are_refused(write, text, message):
    with pytest.raises(UserError, match=message):
        read(write(text))


def test_a_model_starts_from_the_vectors_and_keeps_words_that_it_never_met(write, sample_lattices, cli):
    path = write("防治 5 5 5\n恐龙 1 2 3\n")
    cli("train", sample_lattices, "--method", "o-fill", "--encoder", "bilstm", "--word-vectors", path, "--epochs", 0.5)
    words = weaklabel.load_model("model", "cpu").tagger.network.words
    met, unmet = words.weight[words.rows(["防治", "恐龙"])].detach()
    assert unmet.tolist() == [1, 2, 3]
    assert 0 < (met - 5).abs().max() < 0.1
    assert "--encoder bilstm" in cli("train", sample_lattices, "--word-vectors", path, fails=True).err
