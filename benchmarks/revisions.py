"""How many believed facts change when a revised copy of every document is added.

python -m benchmarks.revisions CORPUS.jsonl.xz CLASS...
"""

import argparse
import json
import random
import re
import tempfile
from pathlib import Path

from benchmarks.fit.corpora import records
from daemon.terminal import print_table
from tests.conftest import Project

FILLERS = "also then now the new some said other".split()
BELIEVED = "SELECT class, lower(instance) FROM facts WHERE probability >= 0.9"


def sentences(text):
    return re.split(r"(?<=[.!?]) (?=[A-Z])", text)


def with_another_word(sentence, draw):
    words = sentence.split(" ")
    if plain := [at for at, word in enumerate(words) if word.isalpha() and word.islower()]:
        words[draw.choice(plain)] = draw.choice(FILLERS)
    return " ".join(words)


def draft(text, draw):
    kept = sentences(text)
    if len(kept) > 3:
        del kept[draw.randrange(1, len(kept))]
    at = draw.randrange(len(kept))
    kept[at] = with_another_word(kept[at], draw)
    return " ".join([*kept, f"This version was updated on day {draw.randrange(300)}."])


def reworded(text, draw):
    return " ".join(with_another_word(sentence, draw) for sentence in sentences(text))


REVISIONS = {"line break": lambda text, _: text + "\n", "draft": draft, "reworded": reworded}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("classes", nargs="+")
    options = parser.parse_args()
    texts, draw = [record["text"] for record in records(options.corpus)], random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder), encoder=True)
        project.write("config.toml", "".join(f"[classes.{name}]\n" for name in options.classes))

        def believed(name, texts):
            project.write(f"docs/{name}.jsonl", "\n".join(json.dumps({"text": t}) for t in texts))
            project.finish("--corpus", "docs")
            return set(project.sql(BELIEVED))

        before, rows = believed("first", texts), []
        for name, revise in REVISIONS.items():
            after = believed("revised", [revise(text, draw) for text in texts])
            counts = {
                "before": len(before),
                "lost": len(before - after),
                "new": len(after - before),
            }
            rows.append({"revision": name, **counts, "changed": len(before ^ after) / len(before)})
    print_table(rows, list(rows[0]))


if __name__ == "__main__":
    main()
