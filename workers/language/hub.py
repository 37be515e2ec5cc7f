"""Where the encoder's two files are: in a folder of the user's, or fetched from the model hub."""

import hashlib
import logging
import os
import sys
from dataclasses import dataclass
from pathlib import Path

from storage.errors import KnowItAllError
from workers.settings import DEFAULT_ENCODER

_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_CHECKSUMS = (
    "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
)
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_VOCABULARY = "tokenizer.json"


@dataclass(frozen=True)
class EncoderFiles:
    """A model on this machine."""

    weights: str  # paths
    vocabulary: str
    checksums: tuple[str, ...]

    @property
    def is_default(self) -> bool:
        """Whether it is, byte for byte, the model that the shipped numbers were fitted with."""
        return self.checksums == _CHECKSUMS

    @property
    def stamp(self) -> str:
        """What tells it from other models."""
        return "".join(checksum[:8] for checksum in self.checksums)


def _checked(weights: Path, vocabulary: Path) -> EncoderFiles:
    checksums = (hashlib.sha256(path.read_bytes()).hexdigest() for path in (weights, vocabulary))
    return EncoderFiles(str(weights), str(vocabulary), tuple(checksums))


def is_intact(files: EncoderFiles) -> bool:
    """Whether some files are still the default model, without the hub's slow client."""
    paths = Path(files.weights), Path(files.vocabulary)
    return files.is_default and all(map(Path.is_file, paths)) and _checked(*paths).is_default


def _in_folder(folder: Path) -> EncoderFiles:
    weights = next((folder / name for name in _WEIGHTS if (folder / name).is_file()), None)
    if not weights or not (folder / _VOCABULARY).is_file():
        raise KnowItAllError(f"{folder} must hold {_VOCABULARY} and one of {', '.join(_WEIGHTS)}")
    return _checked(weights, folder / _VOCABULARY)


def _from_hub(model: str, *, download: bool) -> EncoderFiles:
    # Otherwise the client asks the hub about this machine's tools, even to look in its own cache.
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    import huggingface_hub  # slow to import, and a folder does not need it
    from huggingface_hub import errors
    from huggingface_hub.utils.tqdm import disable_progress_bars

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)  # Piped logs are only JSON.
    if not sys.stderr.isatty():
        disable_progress_bars()

    revision = _REVISION if model == DEFAULT_ENCODER else None

    def file(name: str) -> Path:
        return Path(
            huggingface_hub.hf_hub_download(
                model, name, revision=revision, token=False, local_files_only=not download
            )
        )

    if download:  # A download would try for half a minute to reach a hub that is not there.
        url = huggingface_hub.hf_hub_url(model, _VOCABULARY, revision=revision)
        huggingface_hub.get_hf_file_metadata(url, token=False)
    vocabulary = file(_VOCABULARY)
    try:
        weights = file(_WEIGHTS[0])
    except errors.EntryNotFoundError:
        if model == DEFAULT_ENCODER:
            raise
        weights = file(_WEIGHTS[1])
    files = _checked(weights, vocabulary)
    if model == DEFAULT_ENCODER and not files.is_default:
        for path in (weights, vocabulary):
            path.resolve().unlink()
            path.unlink(missing_ok=True)
        raise KnowItAllError(f"the files of {model} did not match their checksums")
    return files


def locate(model: str, *, download: bool) -> EncoderFiles:
    """A model's files. The hub is contacted only if it may be, and they are not here yet."""
    if Path(model).is_absolute():
        return _in_folder(Path(model))
    try:
        return _from_hub(model, download=False)
    except Exception as error:  # The hub's client raises many unrelated kinds.
        if not download:
            raise KnowItAllError(f"{model} has not been fetched") from error
    try:
        return _from_hub(model, download=True)
    except Exception as error:
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        raise KnowItAllError(f"{model} could not be fetched: {cause}") from error
