"""Quality of relations, on the annotated collections and the encyclopedia.

    python -m benchmarks.pairs SHARED WORK [--only COLLECTION…] [--shipped]

WORK is the work folder of `benchmarks.fit.relations`. Each relation is found by the installed
command, in a copy of the database that holds its classes, with the weights that left its group out;
or with `--shipped`, those that have seen it. The answer keys' own tools judge it.
"""

import argparse
import json
import shutil
import subprocess
import tempfile
from pathlib import Path

from benchmarks.fit import keys, related
from daemon.terminal import print_table

FIGURES = ("reach", "F1", "best", "believed", "P(bel)")
LISTED_FIGURES = ("at.8", "believed", "P(bel)")


def run(args, collection, folder):
    """Leave a database in a folder, with the collection's relations in it."""
    source = related.classes_run(args.shared, args.work, collection)
    database, config = folder / "knowitall.db", folder / "config.toml"
    folder.mkdir()
    shutil.copy(source, database)
    shutil.copytree(f"{source}.index", f"{database}.index")
    shutil.copy(source.with_suffix(".toml"), config)
    for name, table in related.focus(args.shared, collection)["relations"].items():
        config.write_text(config.read_text() + related.as_toml("relations", name, table))
        fit = None if args.shipped else args.work / keys.DOMAIN_OF.get(collection, name)
        related.start(config, related.corpus(args.shared, collection), database, fit)
    (folder / "seconds").write_text("0")  # `score-sets` then only judges.
    return database


def judged(tool, *arguments):
    return json.loads(subprocess.check_output([tool, *arguments, "--json"]))


def show(table, figures):
    print_table([{"": name} | {f: row[f] for f in figures} for name, row in table.items()])


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    everything = [*related.SETS, related.ENCYCLOPEDIA]
    parser.add_argument("shared", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--only", nargs="+", choices=everything, default=everything)
    parser.add_argument("--shipped", action="store_true")
    args = parser.parse_args()
    tools = args.shared / "tools"
    with tempfile.TemporaryDirectory(dir=args.work) as scratch:
        runs = {name: run(args, name, Path(scratch, f"{name}-0")) for name in args.only}
        if sets := [name for name in runs if name in related.SETS]:
            table = judged(tools / "score-sets", *sets, "--kind", "relations", "--work", scratch)
            show(table, FIGURES)
        if related.ENCYCLOPEDIA in runs:
            table = judged(tools / "score", runs[related.ENCYCLOPEDIA])
            wanted = related.focus(args.shared, related.ENCYCLOPEDIA)["relations"]
            show({name: table[name] for name in wanted}, LISTED_FIGURES)


if __name__ == "__main__":
    main()
