"""Named arrays in one immutable, memory-mapped file, whose name is its checksum."""

import hashlib
import json
import mmap
import os
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import xxhash

from storage.arrays import Array
from storage.errors import UnavailableError

_verified: set[tuple[Path, int, int]] = set()


def pack_words(words: Sequence[str]) -> Array:
    """Strings as one array. None may hold a tab."""
    return np.frombuffer("".join(w + "\t" for w in words).encode(errors="replace"), np.uint8)


def unpack_words(packed: Array) -> list[str]:
    """The reverse of `pack_words`."""
    return packed.tobytes().decode().split("\t")[:-1]


def write(folder: Path, suffix: str, arrays: Mapping[str, Array]) -> str:
    """Write, sync and then name a file, so that a crash never leaves a named one incomplete."""
    header = json.dumps({name: [a.dtype.str, a.shape] for name, a in arrays.items()}).encode()
    checksum = xxhash.xxh3_128()
    folder.mkdir(exist_ok=True)
    handle, scratch = tempfile.mkstemp(".part", dir=folder)
    try:
        with os.fdopen(handle, "wb") as file:
            for data in (header + b"\n", *(a.ravel().view(np.uint8).data for a in arrays.values())):
                for piece in (data, bytes(-len(data) % 8)):
                    file.write(piece)
                    checksum.update(piece)
            file.flush()
            os.fsync(handle)
        return Path(scratch).replace(folder / (checksum.hexdigest() + suffix)).name
    finally:
        Path(scratch).unlink(missing_ok=True)


def verify(path: Path) -> None:
    """Check a file against its name, once for each process and change."""
    try:
        status = path.stat()
        if (path, status.st_ctime_ns, status.st_size) not in _verified:
            with path.open("rb") as file:
                checksum = hashlib.file_digest(file, xxhash.xxh3_128)  # type: ignore[arg-type]
            if checksum.hexdigest() != path.stem:
                raise UnavailableError(f"the index file {path} is damaged")
            _verified.add((path, status.st_ctime_ns, status.st_size))
    except FileNotFoundError as error:
        raise UnavailableError(f"the index file {path} is missing") from error


def read(path: Path) -> dict[str, Array]:
    """Map a file's arrays."""
    verify(path)
    with path.open("rb") as file:
        data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    arrays = {}
    header = data.readline()
    offset = len(header)
    for name, (dtype, shape) in json.loads(header).items():
        offset += -offset % 8
        arrays[name] = np.frombuffer(data, dtype, int(np.prod(shape)), offset).reshape(shape)
        offset += arrays[name].nbytes
    return arrays
