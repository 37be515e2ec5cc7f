"""What relations add to the time of a run.

    python -m benchmarks.relations relations.toml CORPUS NEW.db

Runs the configuration's classes alone, then the whole configuration on the same database, which is
left for `evaluate`. The configuration must list its relations after its classes.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def run(config, corpus, database):
    """Seconds on the clock, and of all processes' CPU time, until the daemon is idle."""
    options = ["--config", config, "--corpus", corpus, "--db", database, "--until-idle"]
    began, cpu = time.monotonic(), sum(os.times()[2:4])
    command = [sys.executable, "-m", "daemon", "start", *options]
    subprocess.run(command, check=True, stderr=subprocess.DEVNULL)
    return time.monotonic() - began, sum(os.times()[2:4]) - cpu


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    for name in ("config", "corpus", "database"):
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    if args.database.exists():
        parser.error(f"{args.database} exists; name a new file")
    with tempfile.TemporaryDirectory() as folder:
        classes = Path(folder, "classes.toml")
        classes.write_text(args.config.read_text().partition("[relations.")[0])
        alone = run(classes, args.corpus, args.database)
    added = run(args.config, args.corpus, args.database)
    for clock, before, after in zip(("wall", "CPU"), alone, added, strict=True):
        print(f"{clock}: classes {before:.0f} s, relations {after:.0f} s (+{after / before:.0%})")


if __name__ == "__main__":
    main()
