"""Finding out which files of a corpus are new, changed or gone, and reading them."""

import os
import stat
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from storage.ingest.documents import Document, Packed, pack
from storage.ingest.sources import FilePart, printable
from workers.ingest.readers import NO_TEXT, read_file, supported
from workers.ingest.settings import Corpus
from workers.settings import Settings

_BATCH_CHARACTERS = 3_000_000  # About 50 ms of the writer's time,
_BATCH_DOCUMENTS = 1000  # as is this.
_PROBLEMS_SHOWN = 20
_SUFFIX_CHARACTERS = 12
_SUFFIXES_SHOWN = 6
_KEPT = "its documents are kept until `source remove --purge`"


@dataclass
class Survey:
    """What a corpus holds now."""

    root: str = ""
    versions: dict[str, str] = field(default_factory=dict)
    gone: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)  # files in other formats, by suffix


def own_files(database: Path, settings: Settings) -> set[str]:
    """What the daemon itself writes, which is no part of a corpus that holds it."""
    ends = ("", "-wal", "-shm", ".lock", ".index")
    return {settings.log_for(database), *(f"{database}{end}" for end in ends)}


def _output_files() -> list[os.stat_result]:
    """Where standard output and standard error go. Reading the log would add to it for ever."""
    found = []
    for descriptor in (1, 2):
        with suppress(OSError):
            found.append(os.fstat(descriptor))
    return found


def _files(folder: str, found: Survey, unreadable: list[str], ignored: Collection[str]) -> None:
    pending, visited, output = [folder], set(), _output_files()
    while pending:
        folder = pending.pop()
        try:
            status = Path(folder).stat()
            if (status.st_dev, status.st_ino) in visited:  # a link that leads in a circle
                continue
            visited.add((status.st_dev, status.st_ino))
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError as error:
            found.problems.append(f"cannot read {folder}: {error.strerror}")
            unreadable.append(folder + os.sep)
            continue
        for entry in entries:
            if entry.name.startswith((".", "~$")) or entry.path in ignored:
                continue
            try:
                if entry.is_dir():
                    pending.append(entry.path)
                elif not supported(name := Path(entry.name)):
                    suffix = printable(name.suffix.lower()[:_SUFFIX_CHARACTERS])
                    found.skipped[suffix or "(no suffix)"] += 1
                elif stat.S_ISREG((status := entry.stat()).st_mode) and not any(
                    os.path.samestat(status, own) for own in output
                ):
                    found.versions[entry.path] = _version(status)
            except OSError as error:
                found.problems.append(f"cannot read {entry.path}: {error.strerror}")
                unreadable.append(entry.path)


def describe_skipped(skipped: Mapping[str, int]) -> str:
    """The commonest kinds of file that were passed over, or "" if none were."""
    common = Counter(skipped).most_common(_SUFFIXES_SHOWN)
    more = ", …" * (len(skipped) > len(common))
    return "not read: " * bool(common) + ", ".join(f"{n:,} {end}" for end, n in common) + more


def _version(status: os.stat_result) -> str:
    return f"{status.st_dev}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def size_of(version: str) -> int:
    """The bytes that a file had at this version."""
    return int(version.split(":")[1])


def _is_unmounted(path: str, version: str) -> bool:
    """Whether a missing file lay on another device, below a folder that is now empty."""
    folder = next(parent for parent in Path(path).parents if parent.exists())
    moved = version and not version.startswith(f"{folder.stat().st_dev}:")
    return bool(moved) and not any(folder.iterdir())


def survey(
    path: str, old_root: str | None, known: Mapping[str, str], ignored: Collection[str] = ()
) -> Survey:
    """Walk a corpus. A file counts as gone only where its folder could really be read."""
    found = Survey()
    unreadable: list[str] = []
    try:
        status = Path(path).stat()
    except OSError as error:
        return Survey(problems=[f"cannot read {path}: {error.strerror}; {_KEPT}"])
    found.root = f"{status.st_dev}:{status.st_ino}"
    if stat.S_ISDIR(status.st_mode):
        _files(path, found, unreadable, ignored)
    elif stat.S_ISREG(status.st_mode):
        found.versions[path] = _version(status)
    if known and not found.versions and found.root != old_root:
        return Survey(problems=[f"{path} is empty, perhaps unmounted; {_KEPT}"])
    if not found.versions and not found.problems:
        found.problems.append(f"{path} holds no file of a kind that can be read")
    found.gone = [
        file
        for file, version in known.items()
        if file not in found.versions
        and not file.startswith(tuple(unreadable))
        and not _is_unmounted(file, version)
    ]
    return found


def read(spec: Corpus, files: Sequence[tuple[str, str]], short: bool) -> Iterator[list[FilePart]]:
    """Read files at their versions, in batches. With `short`, paths are named from the root."""
    parts: list[FilePart] = []
    characters = count = 0
    for path, version in files:
        packed: list[Packed] = []
        problems: list[str] = []
        read_any = False
        try:
            for item in read_file(Path(path), spec.text_field, spec.id_field, spec.keep_fields):
                if not isinstance(item, Document):
                    where = "" if item.line is None else f"line {item.line}: "
                    problems.append(where + item.message)
                    continue
                if short:
                    item = replace(item, name=os.path.relpath(item.name, Path(spec.path).parent))
                packed.append(pack(item))
                characters, count, read_any = characters + len(item.text), count + 1, True
                if characters > _BATCH_CHARACTERS or count > _BATCH_DOCUMENTS:
                    yield [*parts, FilePart(path, version, packed)]
                    parts, packed, characters, count = [], [], 0, 0
        except OSError as error:
            problems.append(error.strerror or str(error))
        if len(problems) > _PROBLEMS_SHOWN:
            problems[_PROBLEMS_SHOWN:] = [f"and {len(problems) - _PROBLEMS_SHOWN:,} more"]
        parts.append(
            FilePart(
                path,
                version,
                packed,
                problems,
                bool(problems) and not read_any and problems != [NO_TEXT],
            )
        )
    yield parts
