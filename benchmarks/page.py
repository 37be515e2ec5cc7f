"""How long the page takes in Chromium to show its first screen, to search, and to open a report.

    python -m benchmarks.page wiki.db City [--during ARGUMENTS FOR start]

With --during, it starts a daemon on the database; give that one work, and use a copy (`backup`).
Times run from the navigation or the keystroke until the rows are drawn. It exits with 1 if the
live page ever takes over half a second, or the report over two.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from statistics import median
from urllib.parse import quote

from benchmarks.commands import COMMAND, run
from tests import browsers

LIVE_SECONDS, REPORT_SECONDS = 0.5, 2
QUERIES = ["lodz", "st louis", "ur", "a", "new york", "river", "the"]
# Runs before the page does. `drawn()` gives the time of the frame after the list is next drawn.
WATCH = """
window.drawn = () => new Promise((resolve) => new MutationObserver((changes, observer) => {
  if (changes.some(({ target }) => target.tagName === "OUTPUT")) {
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now() / 1000)));
  }
}).observe(document, { childList: true, subtree: true }));
window.first = drawn();
"""
TYPE = """async (query) => {
  const box = document.querySelector("[type=search]");
  const began = performance.now() / 1000;
  const done = drawn();
  box.value = query;
  box.dispatchEvent(new Event("input"));
  return (await done) - began;
}"""


def visit(browser, address, name, seconds):
    """Open a class's results in a new tab, and search its names and then its sentences."""
    with closing(browser.new_page(viewport=browsers.DESKTOP)) as page:
        page.add_init_script(WATCH)
        page.goto(f"{address}#results?focus={quote(name)}", wait_until="commit")
        seconds["first screen"].append(page.evaluate("first"))
        seconds["search in names"] += [page.evaluate(TYPE, query) for query in QUERIES]
        page.evaluate(TYPE, "")
        page.get_by_role("checkbox").check()
        time.sleep(0.5)  # as a hand goes back to the search box
        seconds["search in sentences"] += [page.evaluate(TYPE, query) for query in QUERIES]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database")
    parser.add_argument("name", metavar="CLASS")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--during", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    on, live, report = ["--db", options.database], defaultdict(list), defaultdict(list)
    with browsers.chromium() as browser, tempfile.TemporaryDirectory() as folder:
        run("report", "--output", path := Path(folder, "report.html"), *on)
        print(f"The report has {path.stat().st_size / 1e6:.0f} MB.")
        for _ in range(options.repeats):
            visit(browser, path.as_uri(), options.name, report)
        daemon = None
        if options.during is not None:
            start = [*COMMAND, "start", "--until-idle", *on, *options.during]
            daemon = subprocess.Popen(start, stderr=subprocess.DEVNULL)
        try:
            for _ in range(options.repeats):  # Each has a new server, which has kept nothing.
                with browsers.served("review", "--web", *on) as address:
                    visit(browser, address, options.name, live)
            if daemon and daemon.poll() is not None:
                sys.exit("The daemon ended before the measurement did. Give it more work.")
        finally:
            if daemon:
                daemon.terminate()
                daemon.wait()
    print(f"{'seconds':27} median slowest")
    for form, seconds in {"live": live, "report": report}.items():
        for step, times in seconds.items():
            print(f"{form:7}{step:20} {median(times):6.2f} {max(times):7.2f}")
    slowest = max(map(max, live.values()))
    sys.exit(slowest > LIVE_SECONDS or max(report["first screen"]) > REPORT_SECONDS)


if __name__ == "__main__":
    main()
