"""Make the files in workers/focus/events/data/, and one fit without each collection.

python -m benchmarks.tables.fit SHARED WORK

SHARED holds data/sets and data/events. WORK/COLLECTION gets the fit that leaves that collection
out, for KNOWITALL_FIT. It needs the `fit` and `events` extras, and what `setup` fetches.
"""

import argparse
import json
from itertools import chain
from pathlib import Path

import numpy as np

from benchmarks.fit import corpora
from benchmarks.tables import cells, keys, parsed, tasks, wordings
from workers.focus.classes.combined.network import Network
from workers.focus.events import fitted, gold
from workers.language import hub
from workers.language.hub import EncoderFiles
from workers.settings import DEFAULT_ENCODER


def save(path: Path, networks: dict[str, Network]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    arrays = {f"{step}.{k}": v for step, one in networks.items() for k, v in one.arrays.items()}
    np.savez_compressed(path, **arrays)


def fit_wordings(data: Path, work: Path, files: EncoderFiles | None) -> dict[str, Network]:
    tuning = data / "events" / "maven-tune.jsonl"
    labelled = map(json.loads, tuning.read_text("utf-8").splitlines())
    records = chain(corpora.records(data / "events" / "news.jsonl.xz"), labelled)
    return wordings.fit(parsed.ground(work, "maven", records, files), gold.read(tuning))


def fit_tables(
    data: Path, work: Path, files: EncoderFiles | None, shared: dict[str, Network]
) -> None:
    every, name = [], fitted.file_name(files is not None)
    for collection in keys.COLLECTIONS:
        folder = data / "sets" / collection
        ground = parsed.ground(work, collection, corpora.records(folder / "corpus.jsonl.xz"), files)
        tables = list(keys.tables(folder))
        for key in tables:  # A collection of many tables counts for more, but not in proportion.
            every += tasks.tasks(collection, ground, key, shared["word"], len(tables) ** -0.5)
    save(fitted.FOLDER / name, shared | cells.fit(every))
    for collection in keys.COLLECTIONS:
        others = [task for task in every if task.collection != collection]
        save(work / collection / name, shared | cells.fit(others))
    print(f"fitted {name}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("shared", type=Path)
    parser.add_argument("work", type=Path)
    options = parser.parse_args()
    data = options.shared / "data"
    for files in (hub.locate(DEFAULT_ENCODER, download=True), None):
        fit_tables(data, options.work, files, fit_wordings(data, options.work, files))


if __name__ == "__main__":
    main()
