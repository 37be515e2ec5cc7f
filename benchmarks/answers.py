"""What answers achieve on the annotated collections, beside as many answers to random questions.

    python -m benchmarks.answers SHARED [SET…] [--fits WORK] [--answers N…] [--plot FILE]

The keys answer `review`'s questions, and the keys' own tool judges the databases. That tool's
`--answers` does the same through commands, with a run of the daemon after every ten answers, which
takes hours for 500. Here the daemon runs only where a figure is taken. `--fits` is as for
`benchmarks.members`.
"""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from statistics import mean

from benchmarks.fit import keys
from daemon import plots, reviewing
from daemon.terminal import print_table
from storage import database
from storage.focus import facts, predicates

FIGURES = ("F1", "best", "spans", "P(bel)", "R(bel)", "ECE")
_WORTH_ASKING = 0.1  # Random questions are drawn from the facts of this probability or more.


def chosen(db, predicate, count, given):
    """`review`'s questions: ten at a time, and after the first hundred forty."""
    size = min(count, 10 if given < 100 else 40)
    return [question.instance for question in reviewing.questions(db, predicate, size)]


def at_random(db, predicate, count, given):
    rows = facts.ranked(db, predicate, facts.Fact, _WORTH_ASKING)
    names = [row.instance for row in rows if not row.verdict]
    return random.Random(given).sample(names, min(count, len(names)))


def answer(path, key, ask, given, wanted):
    with closing(database.connect(path)) as db:
        predicate = predicates.named(db, key.name)
        while given < wanted and (names := ask(db, predicate, wanted - given, given)):
            said = [reviewing.Answer([n], keys.plain(n) in key.members, (), True) for n in names]
            reviewing.record(db, predicate, said)
            given += len(names)


class Collection:
    def __init__(self, args, name, work):
        self.args, self.name, self.work = args, name, work
        self.source = args.shared.resolve() / "data" / "sets" / name
        fit = (
            {"KNOWITALL_FIT": str(args.fits.resolve() / keys.DOMAIN_OF[name])} if args.fits else {}
        )
        self.env = os.environ | fit
        self.focus = work / "focus.toml"
        focus = (self.source / "focus.toml").read_text("utf-8")
        self.focus.write_text(focus.partition("[relations.")[0], "utf-8")

    def run(self, folder):
        """Run the daemon there until it is idle, and judge the database."""
        command = [sys.executable, "-m", "daemon", "start", "--until-idle"]
        command += ["--config", self.focus, "--db", folder / "knowitall.db"]
        command += ["--corpus", self.source / "corpus.jsonl.xz"]
        subprocess.run(command, env=self.env, check=True, capture_output=True)
        (folder / "seconds").write_text("0")  # tells the tool that the run is finished
        tool = [self.args.shared / "tools/score-sets", self.name, "--work", folder.parent, "--json"]
        return json.loads(subprocess.check_output(tool))["mean"]

    def curves(self):
        """The way of asking, the number of answers and the figures, for each point."""
        first = self.work / "first" / f"{self.name}-0"
        first.mkdir(parents=True, exist_ok=True)
        start = self.run(first)
        for way, ask in {"review": chosen, "random": at_random}.items():
            if way in self.args.ways:
                folder, given = shutil.copytree(first, self.work / way / first.name), 0
                yield way, 0, start
                for wanted in sorted(self.args.answers):
                    for key in keys.annotated(self.source):
                        answer(folder / "knowitall.db", key, ask, given, wanted)
                    yield way, (given := wanted), self.run(folder)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("shared", type=Path)
    parser.add_argument("sets", nargs="*", default=list(keys.DOMAIN_OF))
    parser.add_argument("--fits", type=Path, metavar="WORK")
    parser.add_argument("--answers", type=int, nargs="+", default=[30, 100, 500])
    parser.add_argument("--ways", nargs="+", default=["review", "random"])
    parser.add_argument("--plot", type=Path, metavar="FILE")
    args = parser.parse_args()
    points = {}
    for name in args.sets:
        with tempfile.TemporaryDirectory() as work:
            for way, count, figures in Collection(args, name, Path(work)).curves():
                points.setdefault((way, count), []).append(figures)
                print(name, way, count, json.dumps(figures), file=sys.stderr, flush=True)
    rows = [
        {"questions": way, "answers": count}
        | {f: mean([s[f] for s in sets if s[f] is not None] or [0.0]) for f in FIGURES}
        for (way, count), sets in points.items()
    ]
    print_table(rows)
    if args.plot:
        curves = {
            way: [(row["answers"], row["F1"]) for row in rows if row["questions"] == way]
            for way in args.ways
        }
        chart = plots.line_chart(curves, title="Mean F1", x_label="answers for each class")
        args.plot.write_text(chart, "utf-8")


if __name__ == "__main__":
    main()
