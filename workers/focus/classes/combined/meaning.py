"""The configured encoder, as a store of vectors that the shipped networks understand."""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np

from storage.index import arrayfile
from storage.index.arrays import Array
from workers.focus.classes.combined import shipped
from workers.focus.classes.combined.background import unit
from workers.focus.classes.combined.vectors import Vectors
from workers.language.hub import EncoderFiles

_RIDGE = 0.01


def _raw(files: EncoderFiles, phrases: Sequence[str], folder: Path | None = None) -> Array:
    from workers.language import encoder  # slow to import, and stored vectors often suffice

    return encoder.load(files, folder if files.is_default else None).encode(phrases)


@cache
def _translation(files: EncoderFiles) -> Array:
    """A linear map from another model's vectors to the default one's, by phrases that both know."""
    anchors = shipped.arrays("anchors")
    theirs = _raw(files, arrayfile.unpack_words(anchors["phrases"]))
    gram = theirs.T @ theirs + _RIDGE * np.eye(theirs.shape[1])
    return np.linalg.solve(gram, theirs.T @ unit(anchors["vectors"].astype(np.float32)))


def encode(files: EncoderFiles, phrases: Sequence[str], folder: Path | None = None) -> Array:
    """Vectors in the default model's space."""
    vectors = _raw(files, phrases, folder)
    return vectors if files.is_default else unit(vectors @ _translation(files))


def vectors_in(folder: Path, files: EncoderFiles) -> Vectors:
    """The store of an encoder's vectors in a folder."""
    return Vectors(folder, files.stamp, partial(encode, files, folder=folder))
