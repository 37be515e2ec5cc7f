"""How long the everyday commands take to answer, with or without a daemon at work.

    python -m benchmarks.commands wiki.db City [--during ARGUMENTS FOR start]

It pauses and resumes the class, so use a copy (`backup`). With --during, it starts a daemon on
the database; give that one work, such as a corpus that it has not read.
"""

import argparse
import json
import subprocess
import sys
import time
from statistics import median

COMMAND = [sys.executable, "-m", "daemon"]
LIMIT_SECONDS = 0.5


def run(*arguments):
    return subprocess.run([*COMMAND, *arguments], check=True, capture_output=True).stdout


def measure(database, name, repeats, daemon):
    on = ["--db", database]
    best = json.loads(run("facts", name, "--limit", "1", "--json", *on))[0]["instance"]
    commands = [["--help"], ["status", *on], ["facts", name, *on], ["explain", name, best, *on]]
    commands += [["pause", name, *on], ["resume", name, *on]]
    seconds = {command[0]: [] for command in commands}
    for _ in range(repeats):
        for command in commands:
            began = time.perf_counter()
            run(*command)
            seconds[command[0]].append(time.perf_counter() - began)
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
    print(f"{'command':8} {'median':>7} {'slowest':>8}")
    for name, times in seconds.items():
        print(f"{name:8} {median(times):7.3f} {max(times):8.3f}")
    sys.exit(any(max(times) > LIMIT_SECONDS for times in seconds.values()))


if __name__ == "__main__":
    main()
