"""From a file or standard input to text, within the limits."""

import codecs
import gzip
import io
import sys
import zlib
from pathlib import Path
from typing import IO, NamedTuple

from emtui.core.errors import InputError
from emtui.core.table import legible
from emtui.core.text import printable

MAX_BYTES = 1_000_000_000
MAX_WORKBOOK_BYTES = 50_000_000
MAX_ROWS = 20_000_000
MAX_COLUMNS = 50_000

_PIECE = 1 << 20
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_OTHER_FORMATS = {
    b"%PDF-": "a PDF",
    b"PAR1\x15": "a damaged Parquet file",
    b"ARROW1\0": "an Arrow file",
    b"\x93NUMPY": "a NumPy file",
    b"SQLite format 3\0": "a database",
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file",
    b"{\\rtf": "rich text",
    b"<!DOCTYPE": "a web page",
    b"<html": "a web page",
    b"<?xml": "XML",
    b'{"': "JSON",
    b"[{": "JSON",
    b"{\n": "JSON",
    b"[\n  {": "JSON",
}


def name_of(source: str | Path) -> str:
    return "standard input" if source == "-" else printable(Path(source).name or str(source))


def load(source: str | Path) -> bytes:
    """The bytes of a file, or of standard input for `-`. A name is never a pattern or address."""
    try:
        if source == "-":
            if sys.stdin is None:
                raise InputError("standard input is closed")
            return _drain(sys.stdin.buffer, name_of(source))
        path = Path(source).expanduser()
        if path.is_dir():
            raise InputError(f"{printable(str(source))} is a folder; name a file in it")
        check_size(path.stat().st_size, name_of(source))
        with path.open("rb") as file:
            return file.read() if path.is_file() else _drain(file, name_of(source))
    except InputError:
        raise
    except (OSError, ValueError, RuntimeError) as error:
        reason = getattr(error, "strerror", None) or str(error)
        raise InputError(printable(f"cannot read {source}: {reason.lower()}")) from None


def unpack(data: bytes, name: str) -> bytes:
    """The contents of gzip data; anything else as it is."""
    check_size(len(data), name)
    if not data.startswith(b"\x1f\x8b"):
        return data
    try:
        # Measured before it is kept, so that a file past the limit costs no memory.
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as packed:
            size = 0
            while piece := packed.read(_PIECE):
                size += len(piece)
                check_size(size, f"{name}, unpacked,", so_far=True)
            packed.seek(0)
            return packed.read(size)
    except OSError, EOFError, zlib.error:
        raise not_a_table(name, "a damaged gzip file") from None


class Encoding(NamedTuple):
    codec: str  # one that neither drops nor adds a byte-order mark
    byte_order_mark: bool
    note: str


def decode(data: bytes, name: str, encoding: str | None) -> tuple[str, Encoding]:
    """The text, with a surrogate for each byte that does not fit, and how to write it back."""
    for mark, kind in _OTHER_FORMATS.items():
        if data.startswith(mark):
            raise not_a_table(name, kind)
    if not data:
        raise empty(name)
    given = encoding
    if encoding is None:
        import chardet

        guess = chardet.detect(data, max_bytes=len(data), include_encodings=_ENCODINGS)
        encoding = guess["encoding"]
    if encoding is None:
        raise not_a_table(name, "not text")
    codec = codecs.lookup(encoding).name.removesuffix("-sig")
    if codec in ("utf-16", "utf-32"):
        codec += "-be" if data.startswith("\ufeff".encode(f"{codec}-be")) else "-le"
    # Surrogates stand only for bytes past 127, so only where ASCII is written as itself.
    stateless = not codec.startswith(("utf-16", "utf-32", "utf-7", "iso2022", "hz"))
    text = data.decode(codec, "surrogateescape" if stateless else "replace")
    plain = text.isascii() and len(text) == len(data)
    note = f"Encoding: {'ASCII' if plain else encoding}."
    if "\ufffd" in legible(text):
        note += " Some bytes did not fit it and show as \ufffd; --encoding names another."
    elif codec == "cp1252" and not given and not plain:
        note += " That is a guess; if letters look wrong, --encoding names another."
    return text, Encoding("utf-8" if plain and not given else codec, text[:1] == "\ufeff", note)


def tidy(text: str, name: str) -> bytes:
    """UTF-8 with plain line ends. As a str, one emoji would make a large file four times larger."""
    data = text.lstrip("\ufeff").encode(errors="surrogatepass").removesuffix(b"\x1a")
    check_size(len(data), name)
    if b"\0" in data or b"\1" in data:
        raise not_a_table(name, "not text, or not in the encoding it was read with")
    if b"\r" in data:
        data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    check_count(data.count(b"\n"), MAX_ROWS + 1000, "lines", name, stated=MAX_ROWS)
    return data


def check_size(size: int, name: str, *, so_far: bool = False) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"{name} holds {'at least ' * so_far}{size:,} bytes and the limit is {MAX_BYTES:,}; "
            "use a sample of the rows"
        )


def check_count(count: int, limit: int, noun: str, name: str, *, stated: int = 0) -> None:
    """Refuse a count past `limit`, which may leave some room over the `stated` one."""
    if count > limit:
        raise InputError(
            f"{name} has {count:,} {noun} and the limit is {stated or limit:,}; use a part of it"
        )


def not_a_table(name: str, kind: str) -> InputError:
    return InputError(f"{name} is {kind}; save the table as CSV or .xlsx")


def empty(name: str) -> InputError:
    return InputError(f"{name} is empty: there is no table in it")


def _drain(stream: IO[bytes], name: str) -> bytes:
    kept = io.BytesIO()
    while piece := stream.read(_PIECE):
        check_size(kept.tell() + len(piece), name, so_far=True)
        kept.write(piece)
    return kept.getvalue()
