"""Bytes to lines of text, from a file, a gzip file or standard input."""

import codecs
import gzip
import io
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, cast

from weaklabel.errors import UserError
from weaklabel.limits import MAX_DOCUMENT_LENGTH

STDIN = "-"

_WESTERN = "cp1252"
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "big5hkscs", _WESTERN)
_CHUNK_BYTES = 1 << 18
_SAMPLE_BYTES = 1 << 16
_NOT_ASCII = re.compile(rb"[\x00\x80-\xff]")
_CHINESE_WORD = re.compile(rb"[\x80-\xff]{4}")  # Western text has such bytes only one or two at a time.
_NOT_TEXT = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0\xa1\xb1", b"%PDF-")

# Marks undecodable bytes with a lone surrogate, which no decoded text holds.
codecs.register_error("weaklabel.mark", lambda error: ("\udcff", cast(UnicodeDecodeError, error).end))


class UnlessUnicode(str):
    """The name of an encoding that applies only to files that are not UTF-8 or UTF-16."""


def read_lines(path: Path | str, encoding: str | None = None) -> Iterator[str]:
    """Stream a file's lines without their endings. Only LF, CRLF and CR end a line."""
    return chain.from_iterable(read_line_blocks(path, encoding))


def read_text(path: Path | str, encoding: str | None = None, *, lenient: bool = False) -> str:
    """Return a whole file, with LF line endings. `lenient` is as in `read_line_blocks`."""
    pieces, length = [], 0
    for piece in _decode(path, encoding, lenient):
        if (length := length + len(piece)) > MAX_DOCUMENT_LENGTH:
            raise UserError(f"the file is longer than the limit of {MAX_DOCUMENT_LENGTH:,} characters. Split it.", path)
        pieces.append(piece)
    return "".join(pieces)


def read_line_blocks(path: Path | str, encoding: str | None = None, *, lenient: bool = False) -> Iterator[list[str]]:
    """Stream lines, many at a time. If `lenient`, damaged bytes become lone surrogates, for the caller to refuse."""
    unfinished: list[str] = []
    length = count = 0
    for text in _decode(path, encoding, lenient):
        lines = text.split("\n")
        unfinished.append(lines[0])
        length += len(lines[0])
        if length > MAX_DOCUMENT_LENGTH:
            message = f"the line is longer than the limit of {MAX_DOCUMENT_LENGTH:,} characters. Split it."
            raise UserError(message, path, count + 1)
        if len(lines) > 1:
            lines[0] = "".join(unfinished)
            unfinished = [lines.pop()]
            length = len(unfinished[0])
            count += len(lines)
            yield lines
    if length:
        unfinished = ["".join(unfinished)]  # Frees the pieces before the caller works on the line.
        yield unfinished


def file_format(path: Path | str) -> str:
    """Return the lower-case suffix that names a file's format: `.csv` for `A.CSV.gz`."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


@contextmanager
def open_bytes(path: Path | str) -> Iterator[IO[bytes]]:
    """Open a file or standard input. Failures, also while reading, become `UserError`."""
    try:
        with ExitStack() as stack:
            yield sys.stdin.buffer if str(path) == STDIN else stack.enter_context(Path(path).open("rb"))
    except FileNotFoundError:
        raise UserError("no such file. Check the name and the folder.", path) from None
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise UserError("the gzip file is damaged or cut short. Copy or compress it again.", path) from None
    except OSError as error:
        if isinstance(error, IsADirectoryError | PermissionError) and Path(path).is_dir():
            raise UserError("this is a folder. Name a file in it.", path) from None
        message = f"cannot be read ({error.strerror or error}). Check its permissions, and close it in other programs."
        raise UserError(message, path) from None


def _chunks(path: Path | str) -> Iterator[bytes]:
    with open_bytes(path) as raw:
        stream = gzip.GzipFile(fileobj=raw, mode="rb") if str(path).lower().endswith(".gz") else raw
        chunk = stream.read(_CHUNK_BYTES)
        if chunk.startswith(_NOT_TEXT):
            raise UserError("this is an Office, PDF or zip file, not text. Save it as .txt, .csv or .xlsx.", path)
        while chunk:
            yield chunk
            chunk = stream.read(_CHUNK_BYTES)


def _decode(path: Path | str, encoding: str | None, lenient: bool) -> Iterator[str]:
    """Yield the text in pieces, with LF endings and no byte order mark."""
    chunks, errors = _chunks(path), "weaklabel.mark" if lenient else "strict"
    decoder = _decoder(encoding, errors) if encoding and not isinstance(encoding, UnlessUnicode) else None
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    line, at_start = 1, True
    for chunk in chain(chunks, [b""]):
        # ASCII reads the same in every candidate, so the choice waits for the first byte that tells them apart.
        if decoder is None and (found := _NOT_ASCII.search(chunk)):
            chunk += next(chunks, b"")
            # An even offset, for the sake of UTF-16.
            encoding = _detect(chunk[found.start() // 2 * 2 :], encoding, path)
            decoder = _decoder(encoding, errors)
        try:
            text = decoder.decode(chunk, not chunk) if decoder else chunk.decode("ascii")
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                before = error.object[: error.start].decode(error.encoding, "replace")
                line += newlines.decode(before, True).count("\n")
            message = f"cannot be read as {encoding}. Save the file as UTF-8, or name its encoding with --encoding."
            raise UserError(message, path, line) from None
        text = newlines.decode(text.removeprefix("\ufeff") if at_start else text, not chunk)
        line += text.count("\n")
        at_start = False
        yield text


def _detect(sample: bytes, named: str | None, path: Path | str) -> str:
    import chardet

    guesses = chardet.detect_all(
        sample,
        ignore_threshold=True,
        max_bytes=_SAMPLE_BYTES,
        include_encodings=_ENCODINGS,
        exclude_encodings=[_WESTERN] if _CHINESE_WORD.search(sample, 0, _SAMPLE_BYTES) else None,
        no_match_encoding="utf-8",
        compat_names=False,
    )
    best = guesses[0]["encoding"] or "utf-8"
    if named and not best.startswith("utf"):
        return named
    if best == _WESTERN and len(guesses) > 1:  # English text with a Chinese character looks the same.
        raise UserError(
            "the encoding may be Windows-1252 or a Chinese one. "
            "Save the file as UTF-8, or give --encoding cp1252 or --encoding gb18030.",
            path,
        )
    return best


def _decoder(encoding: str, errors: str) -> codecs.IncrementalDecoder:
    try:
        "a".encode(encoding)  # Also refuses codecs that are not text encodings, such as hex.
    except (LookupError, ValueError):
        raise UserError(f"unknown encoding {encoding!r}. Give --encoding utf-8, gb18030, big5 or cp1252.") from None
    return codecs.getincrementaldecoder(encoding)(errors)
