"""Opening plain and compressed files within limits, and reporting what is wrong with one."""

import bz2
import gzip
import io
import lzma
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

MAX_DOCUMENT_BYTES = 32 << 20  # One record, line, page or Markdown paragraph.
MAX_BINARY_BYTES = 256 << 20  # A file that is read whole, such as a PDF or a JSON array.
# Prose packs about 4:1 and repetitive logs 50:1; a gzip bomb packs 1,000:1.
MAX_EXPANSION = 200
_WORD_BYTES = 100
DECOMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}


@dataclass(frozen=True)
class Problem:
    """Why a line, or with no `line` the file, gave no document."""

    line: int | None
    message: str


@dataclass(frozen=True)
class Input:
    """A stream to read, its name, and where its records keep their text and id."""

    stream: "io.BufferedReader[Any]"
    name: str
    text_field: str = "text"
    id_field: str = "id"
    content_type: str = ""
    keep_fields: tuple[str, ...] = ()

    def peek(self) -> bytes:
        """The first few thousand bytes, without a byte-order mark or blank lines."""
        return self.stream.peek().removeprefix(b"\xef\xbb\xbf").lstrip()

    def whole(self, limit: int) -> bytes:
        body = self.stream.read(limit + 1)
        if len(body) > limit:
            raise ValueError(f"the file is larger than {limit >> 20} MB; split it")
        return body

    def archive(self) -> zipfile.ZipFile:
        """The members of a format that is a ZIP file."""
        archive = zipfile.ZipFile(io.BytesIO(self.whole(MAX_BINARY_BYTES)))
        if sum(member.file_size for member in archive.infolist()) > MAX_BINARY_BYTES:
            raise ValueError(f"the file expands to more than {MAX_BINARY_BYTES >> 20} MB")
        return archive

    def lines(self) -> Iterator[str]:
        for line in decoded(self.stream):
            if len(line) > MAX_DOCUMENT_BYTES // 2 and not line.endswith("\n"):
                raise ValueError(f"a line is longer than {MAX_DOCUMENT_BYTES >> 20} MB")
            yield line


def decoded(stream: "io.BufferedReader[Any]") -> Iterator[str]:
    """A text's lines, each decoded on its own, so that a stray byte spoils no other.

    A line that is longer than a document may be comes in pieces.
    """
    from ftfy import guess_bytes
    from w3lib.encoding import read_bom

    marked, mark = read_bom(stream.peek())
    stream.read(len(mark or b""))
    text = io.TextIOWrapper(stream, marked or "latin-1", "replace")  # Latin-1 keeps every byte.
    while line := text.readline(MAX_DOCUMENT_BYTES):
        if len(line) == MAX_DOCUMENT_BYTES:  # Do not stop inside a character.
            for _ in range(_WORD_BYTES):
                line += "" if line[-1].isascii() else text.read(1)
        yield line if marked or line.isascii() else guess_bytes(line.encode("latin-1"))[0]


class _Expansion(io.RawIOBase):
    """Decompressed bytes, refused once they are out of all proportion to those read."""

    def __init__(self, packed: IO[bytes], unpacked: io.BufferedIOBase) -> None:
        self._packed, self._unpacked, self._size = packed, unpacked, 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._size

    def readinto(self, buffer: Any) -> int:
        size = self._unpacked.readinto1(buffer)
        self._size += size
        if self._size > MAX_DOCUMENT_BYTES and self._size > MAX_EXPANSION * self._packed.tell():
            raise ValueError(
                f"the file expands more than {MAX_EXPANSION} times; unpack it if that is intended"
            )
        return size


@contextmanager
def open_stream(path: Path) -> Iterator["io.BufferedReader[Any]"]:
    with io.BufferedReader(io.FileIO(path), 1 << 18) as file:
        if decompress := DECOMPRESSORS.get(path.suffix.lower()):
            with decompress(file) as unpacked:
                yield io.BufferedReader(_Expansion(file, unpacked), 1 << 18)
        else:
            yield file
