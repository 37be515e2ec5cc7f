"""One table from a corpus, beside spaCy's parse of all of it, both on one core.

python -m benchmarks.tables.speed CORPUS.jsonl.xz [SEED ...]

The daemon's time is that of its whole run, from reading the file to storing the rows.
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.fit import corpora
from workers.focus.events import parser, resources
from workers.settings import Parser

SEEDS = [
    "[buyer: Acme] agreed to acquire [target: Zeta] for [price: $5 million].",
    "[buyer: Orion Foods] bought [target: Maple Bakeries] in [time: 2016].",
]


def ours(corpus: Path, seeds: list[str]) -> tuple[float, float]:
    """Seconds on the clock, and of the processor in all its processes."""
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "config.toml")
        config.write_text(f"workers = 1\n[events.Table]\nseeds = {json.dumps(seeds)}")
        options = ["--config", config, "--corpus", corpus, "--db", Path(folder, "a.db")]
        began = time.monotonic()
        command = [sys.executable, "-m", "daemon", "start", "--until-idle", *options]
        subprocess.run(command, check=True, capture_output=True)
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.monotonic() - began, used.ru_utime + used.ru_stime


def spacy(texts: list[str]) -> tuple[float, float]:
    """The same for the same pipeline, not counting its loading."""
    pipeline = parser.pipeline(resources.locate(Parser()).model)
    began, used = time.monotonic(), time.process_time()
    for _ in pipeline.pipe(texts, batch_size=32):
        pass
    return time.monotonic() - began, time.process_time() - used


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    corpus = Path(sys.argv[1]).resolve()
    texts = [record["text"] for record in corpora.records(corpus)]
    print(f"{sum(len(text.split()) for text in texts):,} words")
    mine = ours(corpus, sys.argv[2:] or SEEDS)
    print("the table: {:.1f} s, {:.1f} s of CPU".format(*mine), flush=True)
    theirs = spacy(texts)
    print("spaCy: {:.1f} s, {:.1f} s of CPU".format(*theirs))
    print(f"shares: {mine[0] / theirs[0]:.2f} and {mine[1] / theirs[1]:.2f}")


if __name__ == "__main__":
    main()
