"""How long the everyday commands take to answer, with or without a daemon at work.

    python -m benchmarks.commands wiki.db City [--during ARGUMENTS FOR start]

It pauses and resumes the class, so use a copy (`backup`). With --during, it starts a daemon on
the database; give that one work, such as a corpus that it has not read.
"""

import argparse
import json
import resource
import subprocess
import sys
import time
from statistics import median

COMMAND = [sys.executable, "-m", "daemon"]
LIMIT_SECONDS = 0.5


def run(*arguments):
    return subprocess.run([*COMMAND, *arguments], check=True, capture_output=True).stdout


def clocks():
    """Seconds on the wall, and of processor time in the commands that have ended."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter(), usage.ru_utime + usage.ru_stime


def measure(database, name, repeats, daemon):
    on = ["--db", database]
    best = json.loads(run("facts", name, "--limit", "1", "--json", *on))[0]["instance"]
    commands = [["--help"], ["status", *on], ["facts", name, *on], ["explain", name, best, *on]]
    commands += [["pause", name, *on], ["resume", name, *on]]
    seconds = {command[0]: [] for command in commands}
    for _ in range(repeats):
        for command in commands:
            began = clocks()
            run(*command)
            seconds[command[0]].append([b - a for a, b in zip(began, clocks(), strict=True)])
        if daemon and daemon.poll() is not None:
            sys.exit("The daemon ended before the measurement did. Give it more work.")
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database")
    parser.add_argument("name", metavar="CLASS")
    parser.add_argument("--repeats", type=int, default=10)
    parser.add_argument("--during", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    daemon = None
    if options.during is not None:
        start = ["start", "--until-idle", "--db", options.database, *options.during]
        daemon = subprocess.Popen([*COMMAND, *start], stderr=subprocess.DEVNULL)
        time.sleep(2)
    try:
        seconds = measure(options.database, options.name, options.repeats, daemon)
    finally:
        if daemon:
            daemon.terminate()
            daemon.wait()
    print("command    median   slowest processor")
    for name, runs in seconds.items():
        wall, processor = zip(*runs, strict=True)
        print(f"{name:7} {median(wall):9.3f} {max(wall):9.3f} {median(processor):9.3f}")
    sys.exit(any(wall > LIMIT_SECONDS for runs in seconds.values() for wall, _ in runs))


if __name__ == "__main__":
    main()
