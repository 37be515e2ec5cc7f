"""Whether the encoder is at hand. The daemon fetches it, and leaves word for its workers."""

import importlib.util
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from storage.errors import KnowItAllError
from storage.focus.predicates import Predicate
from storage.index import catalog
from workers.language import hub
from workers.language.hub import EncoderFiles
from workers.settings import DEFAULT_ENCODER, Encoder

if TYPE_CHECKING:
    from workers.runtime.core import Runtime

_FILE = "encoder.json"
NO_RUNTIME = "onnxruntime is not installed; install it, or use a Python for which it is built"


class Provision(msgspec.Struct, frozen=True):
    """The encoder's files, or why there are none."""

    files: EncoderFiles | None = None
    problem: str = ""


def obtain(model: str, download: bool, before: Provision | None = None) -> Provision:
    """Find or fetch a model, first where it was `before`. Any but the default one is also tried."""
    if not importlib.util.find_spec("onnxruntime"):  # It comes late to each new Python.
        return Provision(problem=NO_RUNTIME)
    if before and before.files and model == DEFAULT_ENCODER and hub.is_intact(before.files):
        return before
    try:
        files = hub.locate(model, download=download)
        if not files.is_default:
            from workers.language import encoder  # slow to import

            encoder.load(files, None)
    except KnowItAllError as error:
        return Provision(problem=str(error))
    return Provision(files)


def recorded(folder: Path) -> Provision | None:
    """What the daemon last found."""
    with suppress(OSError, ValueError):  # Damage may leave it neither JSON nor UTF-8.
        return msgspec.json.decode((folder / _FILE).read_bytes(), type=Provision)
    return None


def current(folder: Path, settings: Encoder) -> Provision:
    """What a job should use. Nothing is fetched."""
    found = recorded(folder)
    if found and (not found.files or Path(found.files.weights).exists()):
        return found
    return obtain(settings.model, download=False)


class Provider:
    """Tries once for each configuration that the daemon is given."""

    def __init__(self, rt: "Runtime") -> None:
        self._rt = rt
        self._tried: tuple[Encoder, Provision] | None = None

    async def round(self, _: Sequence[Predicate]) -> bool:
        """Have the encoder ready for the next jobs."""
        import structlog  # slow to import, and commands that only read do without it

        rt, wanted = self._rt, self._rt.settings.encoder
        if rt.settings.assessor.method != "combined":
            return False
        folder = await rt.read(catalog.folder)
        if not self._tried or self._tried[0] != wanted:
            found = await rt.call(obtain, wanted.model, wanted.download, recorded(folder))
            self._tried = wanted, found
            if found.problem:
                structlog.get_logger().warning("encoder unavailable", problem=found.problem)
        if recorded(folder) != self._tried[1]:
            folder.mkdir(exist_ok=True)
            (folder / _FILE).write_bytes(msgspec.json.encode(self._tried[1]))
        return False
