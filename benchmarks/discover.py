"""Whether `discover` names a class that annotators marked, and what it costs beside a run for one.

    python -m benchmarks.discover SETS [NAME ...]

SETS has a folder for each collection, with corpus.jsonl.xz and focus.toml. A hit is one of the
first five labels that is a label of a class in focus.toml.
"""

import argparse
import json
import tempfile
import tomllib
from pathlib import Path

from benchmarks.commands import clocks, run

FIRST = 5


def timed(*arguments):
    """What a command prints, and its seconds on the wall and on the processor."""
    began = clocks()
    printed = run(*map(str, arguments))
    return printed, [b - a for a, b in zip(began, clocks(), strict=True)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    parser.add_argument("names", nargs="*")
    options = parser.parse_args()
    print(f"{'seconds, wall/processor':24} {'discover':>10} {'one class':>10}  labels (* a hit)")
    hits = []
    for path in sorted(options.sets.glob("*/focus.toml")):
        classes, name = tomllib.loads(path.read_text()).get("classes"), path.parent.name
        if not classes or (options.names and name not in options.names):
            continue
        wanted = {label for one in classes.values() for label in one["labels"]}
        with tempfile.TemporaryDirectory() as folder:
            on = ["--corpus", path.with_name("corpus.jsonl.xz"), "--db", Path(folder, "a.db")]
            printed, own = timed("discover", "--json", *on)
            _, other = timed("start", "--until-idle", "--class", next(iter(classes)), *on)
        labels = [one["label"] for one in json.loads(printed)[:FIRST]]
        hits.append(bool(wanted.intersection(labels)))
        costs = " ".join(f"{wall:.1f}/{used:.1f}".rjust(10) for wall, used in (own, other))
        print(f"{name:24} {costs}  {', '.join(one + '*' * (one in wanted) for one in labels)}")
    print(f"{sum(hits)} of {len(hits)} collections have a hit")


if __name__ == "__main__":
    main()
