"""The collections that have relations: their classes' runs, and their answer keys."""

import json
import lzma
import os
import subprocess
import sys
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from benchmarks.fit import keys

ENCYCLOPEDIA = "wikipedia"
SETS = ("bc5cdr", "biored", "scier", "conll04")


@dataclass(frozen=True)
class Keyed:
    """A relation of a collection, in a database that holds its classes."""

    name: str
    table: dict  # as in the configuration
    collection: str
    database: Path
    holds: Callable[[str, str], bool]  # whether the key has a pair

    @property
    def group(self) -> str:
        """What is left out of a fit together: a domain, or one relation of the encyclopedia."""
        return keys.DOMAIN_OF.get(self.collection, self.name)


def focus(shared: Path, collection: str) -> dict:
    path = f"data/sets/{collection}/focus.toml" if collection in SETS else "focus/relations.toml"
    return tomllib.loads((shared / path).read_text("utf-8"))


def corpus(shared: Path, collection: str) -> Path:
    path = f"sets/{collection}/corpus.jsonl.xz" if collection in SETS else ENCYCLOPEDIA
    return shared / "data" / path


def start(config: Path, source: Path, database: Path, fit: Path | None) -> None:
    """Run the daemon until it is idle, with the fit in a folder or else the shipped one."""
    options = ["--config", config, "--corpus", source, "--db", database, "--until-idle"]
    environment = os.environ | ({"KNOWITALL_FIT": str(fit.resolve())} if fit else {})
    command = [sys.executable, "-m", "daemon", "start", *options]
    subprocess.run(command, env=environment, check=True, stderr=subprocess.DEVNULL)


def as_toml(section: str, name: str, table: dict) -> str:
    return f"[{section}.{name}]\n" + "".join(f"{k} = {json.dumps(v)}\n" for k, v in table.items())


def classes_run(shared: Path, work: Path, collection: str) -> Path:
    """A database in which each class was judged by a fit that left it out. It is made once."""
    database = work / "relations" / f"{collection}.db"
    config, done = database.with_suffix(".toml"), database.with_suffix(".done")
    if not done.exists():
        database.parent.mkdir(exist_ok=True)
        classes, text = focus(shared, collection)["classes"], "workers = 1\n"
        for number, (name, table) in enumerate(classes.items(), 1):
            text += as_toml("classes", name, table)
            if collection == ENCYCLOPEDIA or number == len(classes):
                config.write_text(text)
                fit = work / keys.DOMAIN_OF.get(collection, name)
                start(config, corpus(shared, collection), database, fit)
        done.touch()
    return database


def _annotated(folder: Path, name: str) -> Callable[[str, str], bool]:
    key = json.loads(lzma.decompress((folder / "key.json.xz").read_bytes()))["relations"][name]
    pairs = {tuple(map(keys.plain, pair)) for sides in key["pairs"] for pair in product(*sides)}
    return lambda *names: tuple(map(keys.plain, names)) in pairs


def _listed(gold: Path, name: str, table: dict) -> Callable[[str, str], bool]:
    def rows(file: str) -> list[list[str]]:
        lines = (gold / f"{file}.tsv").read_text("utf-8").splitlines()
        return [list(map(keys.plain, line.replace("|", "\t").split("\t"))) for line in lines]

    def entries(class_: str) -> dict[str, str]:
        listed = rows(class_)
        return {alias: row[0] for row in listed for alias in row} | {r[0]: r[0] for r in listed}

    lookups = [entries(table[role]) for role in ("subject", "object")]

    def usual(names: list[str]) -> tuple[str, ...]:
        return tuple(lookup.get(one, one) for lookup, one in zip(lookups, names, strict=False))

    pairs = set(map(usual, rows(name)))
    return lambda *names: usual(list(map(keys.plain, names))) in pairs


def relations(shared: Path, work: Path) -> Iterator[Keyed]:
    """Every relation that has a key."""
    for collection in (*SETS, ENCYCLOPEDIA):
        database = classes_run(shared, work, collection)
        for name, table in focus(shared, collection)["relations"].items():
            if collection in SETS:
                holds = _annotated(shared / "data" / "sets" / collection, name)
            else:
                holds = _listed(shared / "data" / "gold", name, table)
            yield Keyed(name, table, collection, database, holds)
