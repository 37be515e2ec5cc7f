"""Speed, memory and disk, each beside its peer or the full run, all measured in one go.

    python -m benchmarks.speed WIKIPEDIA_FOLDER --config FOCUS.toml --peers PYTHON

PYTHON is an interpreter that has tantivy, and for the row `extraction` also spacy, en_core_web_sm
and scispacy (`--no-deps`).
Exits with status 1 if a target is missed. The targets are meant for all ten parts.
"""

import argparse
import json
import lzma
import random
import shutil
import sys
import tempfile
import time
from contextlib import closing
from functools import cached_property
from operator import eq, le
from pathlib import Path

from benchmarks import extraction, loopback, timing
from daemon.terminal import print_json, print_table
from storage import database
from storage.focus import predicates
from storage.index.search import Index
from workers.focus.classes.paper import method

QUERIES = 100_000
IDLE_SECONDS = 30


def row(work, ours, beside, ratio, *, most=None, least=None):
    target = f"at most {most:g}" if least is None else f"at least {least:g}"
    holds = ratio <= most if least is None else ratio >= least
    fields = {"work": work, "ours": ours, "beside": beside, "ratio": float(ratio)}
    print(*fields.values(), sep="; ", file=sys.stderr)
    return fields | {"target": target, "holds": holds}


class Bench:
    """Each `measure_` method gives rows of the table. Those that change the database come last."""

    def __init__(self, args, scratch):
        self.args, self.scratch = args, scratch
        self.parts = sorted(args.wikipedia.resolve().glob("*.jsonl.xz"))[: args.parts]
        self.folder = self.project("all", self.parts)

    def project(self, name, parts, settings=""):
        folder = self.scratch / name
        (folder / "corpus").mkdir(parents=True)
        for part in parts:
            shutil.copy(part, folder / "corpus")
        sources = '\n[[sources]]\nkind = "corpus"\npath = "corpus"\n'
        (folder / "config.toml").write_text(settings + self.args.config.read_text() + sources)
        return folder

    @cached_property
    def texts(self):
        lines = (lzma.decompress(part.read_bytes()).splitlines() for part in self.parts)
        return [json.loads(line)["text"] for part in lines for line in part]

    @cached_property
    def full(self):
        return timing.finish(self.folder)

    def open(self):
        self.full  # noqa: B018
        return closing(database.connect(self.folder / "knowitall.db"))

    @cached_property
    def queries(self):
        """What the paper's assessor asks: each class's discriminators with its candidates."""
        with self.open() as db:
            targets = [
                method.load(db, predicate)[1] for predicate in predicates.running(db, "class")
            ]
        pairs = [(t, names) for t in targets for names in t.candidates]
        draw = random.Random(0)
        chosen = draw.choices(pairs, k=QUERIES)
        return sorted({draw.choice(t.discriminators).text(names) for t, names in chosen})

    @cached_property
    def tantivy(self):
        path = self.scratch / "queries.json"
        path.write_text(json.dumps(self.queries))
        return timing.peer(self.args.peers, "tantivy", self.texts, path, self.scratch)

    def against_full(self, work, most):
        whole, seconds = self.full.seconds, timing.finish(self.folder).seconds
        return row(work, f"{seconds:.1f} s", f"full run {whole:.1f} s", seconds / whole, most=most)

    def measure_job(self):
        seconds, peak = self.full.seconds, self.full.peak / 2**30
        peer = self.tantivy["indexing"]
        beside = f"tantivy indexing {peer:.1f} s"
        yield row("job, time", f"{seconds:.1f} s", beside, seconds / peer, most=9)
        yield row("job, peak memory", f"{peak:.2f} GiB", "3 GiB", peak / 3, most=1)

    def measure_extraction(self):
        cases = extraction.load(self.args.wikipedia)
        ours, peer = (
            sum(extraction.count_errors(cases, found).values())
            for found in (extraction.ours(cases), extraction.peer(cases, self.args.peers))
        )
        yield row("extraction errors", str(ours), f"scispacy {peer}", ours / peer, most=0.5)

    def measure_counts(self):
        queries, seconds = self.queries, []
        with self.open() as db:
            index = Index(db)
            for _ in range(2):  # The better of two, as for the peer.
                began = time.perf_counter()
                counts = index.counts(queries)
                seconds.append(time.perf_counter() - began)
        ours, peer = (len(queries) / s for s in (min(seconds), self.tantivy["counting"]))
        yield row("phrase counts/s", f"{ours:,.0f}", f"tantivy {peer:,.0f}", ours / peer, least=2)
        # tantivy ignores case and punctuation, so it may find more, but should never find fewer.
        theirs = self.tantivy["counts"]
        same, within = (sum(map(test, counts.tolist(), theirs)) / len(theirs) for test in (eq, le))
        yield row("counts no greater than tantivy's", f"{same:.1%} equal", "", within, least=0.99)

    def measure_workers(self):
        few, many = (
            self.full.peak,
            timing.finish(self.project("8", self.parts, "workers = 8\n")).peak,
        )
        beside = f"by default {few / 2**30:.2f} GiB"
        yield row(
            "8 workers, peak memory", f"{many / 2**30:.2f} GiB", beside, many / few, most=1.25
        )

    def measure_scaling(self):
        whole, size = self.full.seconds, len(self.parts)
        one = timing.finish(self.project("one", self.parts[:1])).seconds
        work = f"{size} parts against one"
        yield row(work, f"{whole:.1f} s", f"one {one:.1f} s", whole / one, most=1.2 * size)

    def measure_disk(self):
        self.full  # noqa: B018
        paths = [*self.folder.glob("knowitall.db*"), *self.folder.glob("knowitall.db*/**/*")]
        ours = sum(path.stat().st_size for path in paths if path.is_file()) / 1e6
        text = sum(len(text.encode()) for text in self.texts) / 1e6
        yield row("disk", f"{ours:.0f} MB", f"text {text:.0f} MB", ours / text, most=3)

    def measure_restart(self):
        yield self.against_full("restart, nothing to do", 1 / 50)

    def measure_idle(self):
        def used():
            processes = timing.family(daemon.pid)
            files = {p: p.stat().st_mtime_ns for p in self.folder.rglob("*") if p.is_file()}
            return sum(sum(p.cpu_times()[:4]) for p in processes), files

        self.full  # noqa: B018
        daemon = loopback.daemon(self.folder, "start")
        try:
            time.sleep(8)
            before, old = used()
            time.sleep(IDLE_SECONDS)
            after, new = used()
            if daemon.poll() is not None:
                raise SystemExit("the idle daemon has exited")
        finally:
            daemon.terminate()
            daemon.wait()
        share, written = (after - before) / IDLE_SECONDS, len(new.items() - old.items())
        yield row("idle, processor", f"{share:.2%}", "one core", share, most=0.01)
        yield row("idle, files written", str(written), "", written, most=0)

    def measure_documents(self):
        """The new documents are old ones with their lines in reverse, so the text is as hard."""
        self.full  # noqa: B018
        rows = [
            json.dumps({"id": f"new-{i}", "text": "\n".join(["New.", *text.splitlines()[::-1]])})
            for i, text in enumerate(self.texts[::100])
        ]
        (self.folder / "corpus/new.jsonl").write_text("\n".join(rows))
        yield self.against_full("adding 1% documents", 0.1)

    def measure_class(self):
        self.full  # noqa: B018
        with (self.folder / "config.toml").open("a") as file:
            print(f"[classes.{self.args.add}]", file=file)
        yield self.against_full(f"adding the class {self.args.add}", 0.1)

    def measure_deletion(self):
        """The hardest case: a record of the first run, in a full segment and a large file."""
        self.full  # noqa: B018
        part = self.folder / "corpus" / self.parts[0].name
        rest = lzma.decompress(part.read_bytes()).partition(b"\n")[2]
        part.unlink()  # The copy may be read-only.
        part.write_bytes(lzma.compress(rest))
        yield self.against_full("deleting an old document", 0.1)


def main():
    names = [name.removeprefix("measure_") for name in vars(Bench) if name.startswith("measure_")]
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("wikipedia", type=Path)
    parser.add_argument("--config", type=Path, required=True, help="the classes in focus")
    parser.add_argument("--peers", metavar="PYTHON", default=sys.executable)
    parser.add_argument("--rows", nargs="+", choices=names, default=names)
    parser.add_argument("--parts", type=int, help="use only the first so many files")
    parser.add_argument("--add", default="River", metavar="CLASS", help="the class to add")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the databases")
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(args, (args.keep or Path(scratch)).resolve())
        rows = [r for n in names if n in args.rows for r in getattr(bench, f"measure_{n}")()]
    (print_json if args.json else print_table)(rows)
    sys.exit(not all(r["holds"] for r in rows))


if __name__ == "__main__":
    main()
