import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from weaklabel.errors import UserError
from weaklabel.io import text_files
from weaklabel.io.text_files import read_lines, read_text

SIMPLIFIED = ["褐飞虱为害水稻。", "松墨天牛传播松材线虫。", "用吡虫啉防治蚜虫。"]
TRADITIONAL = ["褐飛蝨為害水稻。", "松墨天牛傳播松材線蟲。", "發現松材線蟲病疫木。"]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("encoding", "lines"),
    [
        *((name, SIMPLIFIED) for name in ["utf-8", "utf-8-sig", "utf-16", "gbk"]),
        ("utf-16-le", ["id,text,year", "1,rice and wheat,2020", *SIMPLIFIED]),
        ("big5", TRADITIONAL),
        ("gbk", TRADITIONAL),
        ("gb18030", ["用𫫇霉灵防治立枯病。", *SIMPLIFIED]),
    ],
)
def test_encodings_and_line_endings(tmp_path, encoding, lines, ending):
    (path := tmp_path / "a.txt").write_bytes(ending.join(lines).encode(encoding))
    assert list(read_lines(path)) == lines


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
@pytest.mark.parametrize("word", ["水稻", "油松", "褐飞虱", "桃", "杨树", "小麦", "苯甲·丙环唑"])
def test_a_file_of_two_words(tmp_path, word, encoding):
    (path := tmp_path / "a.txt").write_bytes(f"{word}\r\n蚜虫\r\n".encode(encoding))
    assert list(read_lines(path)) == [word, "蚜虫"]


def test_chinese_after_a_long_ascii_start(tmp_path):
    lines = ["plain text"] * 60_000 + SIMPLIFIED
    (path := tmp_path / "a.txt").write_bytes("\n".join(lines).encode("gbk"))
    assert list(read_lines(path)) == lines


@given(st.text("水稻a\r\n\u2028\x85🌲"), st.integers(4, 9), st.sampled_from(["utf-8", "utf-16", "gb18030"]))
def test_lines_do_not_depend_on_where_chunks_end(tmp_path_factory, text, size, encoding):
    (path := tmp_path_factory.getbasetemp() / "chunks.txt").write_bytes(text.encode(encoding))
    expected = text.replace("\r\n", "\n").replace("\r", "\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text_files, "_CHUNK_BYTES", size)
        assert read_text(path, encoding) == expected
        assert list(read_lines(path, encoding)) == (expected.removesuffix("\n").split("\n") if expected else [])


def test_a_damaged_byte_is_reported_with_its_line(tmp_path):
    (path := tmp_path / "a.txt").write_bytes("\n".join(SIMPLIFIED * 20).encode() + b"\n\xff\xff\n")
    with pytest.raises(UserError, match=r"line 61: .*--encoding"):
        list(read_lines(path))


def test_gzip(tmp_path):
    packed = gzip.compress("\n".join(SIMPLIFIED).encode("gbk"))
    (path := tmp_path / "a.txt.gz").write_bytes(packed)
    assert list(read_lines(path)) == SIMPLIFIED
    path.write_bytes(packed[:-12])
    with pytest.raises(UserError, match="cut short"):
        list(read_lines(path))


def test_an_endless_line_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(text_files, "MAX_DOCUMENT_LENGTH", 1000)
    (path := tmp_path / "a.txt").write_text("ok\n" + "a" * 600_000)
    with pytest.raises(UserError, match=r"line 2: .*limit"):
        list(read_lines(path))


@pytest.mark.parametrize(
    ("name", "encoding", "message"),
    [("missing.txt", None, "no such file"), (".", None, "folder"), ("a.txt", "hex", "unknown encoding")],
)
def test_mistakes(tmp_path, name, encoding, message):
    (tmp_path / "a.txt").write_text("a")
    with pytest.raises(UserError, match=message):
        read_text(tmp_path / name, encoding)


def test_windows_1252(tmp_path):
    text = "The beetle’s larvae – “grubs” – were found near a café at 25°C.\n"
    (path := tmp_path / "a.txt").write_text(text, "cp1252")
    assert read_text(path) == text


def test_a_little_chinese_is_not_taken_for_windows_1252(tmp_path):
    english = "brown planthopper\tPEST\nrice\tPLANT\n" * 20
    (path := tmp_path / "a.txt").write_text("褐飞虱\tPEST\n" + english, "gbk")
    assert read_text(path) == "褐飞虱\tPEST\n" + english
    path.write_text("稻\tPLANT\n" + english, "gbk")
    with pytest.raises(UserError, match="--encoding gb18030"):
        read_text(path)
