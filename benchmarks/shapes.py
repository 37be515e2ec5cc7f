"""Time and memory on awkward inputs, each beside a tenth of itself.

    python -m benchmarks.shapes WIKIPEDIA_FOLDER [--shapes files file classes] [--scale 0.1]

100,000 tiny files, one 100 MB file, and 100 classes on 10 MB of text. Exits with status 1 if ten
times the input takes more than twelve times as long.
"""

import argparse
import json
import lzma
import sys
import tempfile
from itertools import islice
from pathlib import Path

from benchmarks import timing
from daemon.terminal import print_table

CLASSES = """
City River Island Mountain Lake Company University Language Disease Drug Film Novel Album Song
Band Actor Singer Poet Painter Composer Philosopher Scientist Physicist Mathematician King Queen
Emperor President Saint God Planet Star Element Mineral Metal Gas Acid Protein Enzyme Hormone
Virus Bird Fish Insect Mammal Plant Tree Fruit Vegetable Spice Dish Cheese Wine Sport Game Team
Player Instrument Dance Religion Festival Newspaper Magazine Airline Airport Ship Aircraft
Weapon Vehicle Tool Material Colour Currency Tribe Dynasty Battle Treaty Party Museum School
Church Castle Bridge Park Desert Province County Village Port Region Country Algorithm Protocol
Format Genre Opera Character Symptom Organ Theory
""".split()


def lines(wikipedia):
    for part in sorted(wikipedia.glob("*.jsonl.xz")):
        with lzma.open(part) as file:
            for article in file:
                yield from filter(None, json.loads(article)["text"].splitlines())


def write_text(path, source, size):
    with path.open("wb") as file:
        while file.tell() < size:
            file.write(next(source).encode() + b"\n")


def tiny_files(corpus, source, share):
    count = round(100_000 * share)
    for number, line in enumerate(islice(source, count)):
        (folder := corpus / str(number // 1000)).mkdir(exist_ok=True)
        (folder / f"{number}.txt").write_text(line[:300], "utf-8")
    return f"{count:,} tiny files", CLASSES[:1]


def one_file(corpus, source, share):
    write_text(corpus / "all.txt", source, 100e6 * share)
    return f"one file of {100 * share:g} MB", CLASSES[:1]


def many_classes(corpus, source, share):
    for number in range(1000):
        write_text(corpus / f"{number}.txt", source, 10_000)
    count = max(round(100 * share), 1)
    return f"{count} classes", CLASSES[:count]


SHAPES = {"files": tiny_files, "file": one_file, "classes": many_classes}


def measure(make, wikipedia, share):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "corpus").mkdir()
        shape, classes = make(folder / "corpus", lines(wikipedia), share)
        cost = timing.finish(folder, "--corpus=corpus", *(f"--class={name}" for name in classes))
        commands = {
            "restart": ["start", "--until-idle"],
            "status": ["status"],
            "facts": ["facts", classes[0]],
            "export": ["export", classes[0], "--format=csv", "--evidence"],
            "report": ["report", "--output=report.html"],
        }
        later = {name: timing.run(folder, *words).seconds for name, words in commands.items()}
    return {"input": shape, "start": cost.seconds, "peak MB": cost.peak // 10**6} | later


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("wikipedia", type=Path)
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--scale", type=float, default=1.0)
    args = parser.parse_args()
    rows = [
        measure(SHAPES[name], args.wikipedia, share * args.scale)
        for name in args.shapes
        for share in (0.1, 1)
    ]
    print("Seconds, but for the memory of `start`:")
    print_table(rows)
    pairs = zip(rows[::2], rows[1::2], strict=True)
    sys.exit(any(large["start"] > 12 * small["start"] for small, large in pairs))


if __name__ == "__main__":
    main()
