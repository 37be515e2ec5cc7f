"""What is kept of a parse besides its mentions: each sentence's dependency tree."""

from collections.abc import Sequence

import msgspec
import zstandard


class Leaf(msgspec.Struct, array_like=True, frozen=True, gc=False):
    """One token, with spaCy's labels. Its offset counts from the start of its sentence."""

    offset: int
    text: str
    lemma: str
    tag: str
    pos: str
    dep: str
    head: int  # the number of the token above it; its own, for the root
    entity: str  # the type of the name, date or amount that it is part of
    continues: bool  # The token before it is part of the same one.


class Tree(msgspec.Struct, array_like=True, frozen=True, gc=False):
    """A sentence that begins at `start` in its text."""

    start: int
    text: str
    leaves: tuple[Leaf, ...]

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.start + len(self.text)


_DECODER = msgspec.msgpack.Decoder(list[Tree])


def pack(trees: Sequence[Tree]) -> bytes:
    return zstandard.compress(msgspec.msgpack.encode(trees))


def unpack(packed: bytes) -> list[Tree]:
    return _DECODER.decode(zstandard.decompress(packed))
