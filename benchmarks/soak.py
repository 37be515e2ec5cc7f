"""A long crawl on loopback with 10% faulty replies and constant pausing and resuming.

    python -m benchmarks.soak [--minutes 30]

Four endless sites and a search service feed the daemon. Exits with status 1 unless memory, open
files and the WAL stay flat, and no delay, rate or Retry-After is ever broken.
"""

import argparse
import asyncio
import gzip
import json
import random
import sys
import tempfile
import time
from collections import Counter, defaultdict
from itertools import count, pairwise
from pathlib import Path
from statistics import median

import psutil

from benchmarks import loopback
from benchmarks.loopback import reply

SITES, DELAY, SEARCH_RATE, RETRY_AFTER = 4, 0.5, 0.5, 2
CRAWL_DELAY = 1  # of the first site
JITTER = 0.05  # Searches are spaced as they are sent, and measured as they arrive.
BOMB = gzip.compress(b" " * 50_000_000)
WORDS = "river market old busy northern trade bridge winter quiet harbour stone grew".split()


class Web:
    def __init__(self):
        self.random, self.numbers = random.Random(0), count()
        self.asked, self.refused = defaultdict(list), defaultdict(list)
        self.urls = loopback.serve(SITES + 1, self.answer)

    def page(self):
        pick = self.random.choices
        text = "".join(f"<p>The {' '.join(pick(WORDS, k=15))}.</p>" for _ in range(12))
        name = "".join(pick(["bar", "len", "tor", "vik"], k=4)).title()
        links = "".join(f'<a href="/{next(self.numbers)}">on</a>' for _ in range(2))
        return f"<nav>{links}</nav>{text}<p>We like cities such as {name}.</p>".encode()

    async def answer(self, host, path, writer):
        self.asked[host].append(time.monotonic())
        if path == "/robots.txt":
            return reply(f"User-agent: *\nCrawl-delay: {CRAWL_DELAY * (host == 0)}".encode())
        if self.random.random() < 0.1:
            return await self.fault(host, path, writer)
        if host < SITES:
            return reply(self.page())
        url = f"{self.random.choice(self.urls[:SITES])}/{next(self.numbers)}"
        return reply(json.dumps({"results": [{"url": url}]}).encode())

    async def fault(self, host, path, writer):
        match self.random.randrange(7):
            case 0:
                await asyncio.sleep(3)
            case 1:
                writer.write(reply(content_length=999))
                for _ in range(30):
                    writer.write(b"x")
                    await asyncio.sleep(0.1)
                    await writer.drain()
            case 2:
                writer.write(reply(b"cut", content_length=999))
            case 3 if host < SITES:
                return reply(status=302, location=path)
            case 4 if host < SITES:
                return reply(BOMB, content_encoding="gzip")
            case 5:
                self.refused[host].append(time.monotonic())
                return reply(status=429, retry_after=RETRY_AFTER)
            case _:
                return reply(status=500)
        return None

    def violations(self):
        found = 0
        for host, times in self.asked.items():
            least = {0: CRAWL_DELAY, SITES: 1 / SEARCH_RATE - JITTER}.get(host, DELAY)
            found += sum(b - a < least for a, b in pairwise(times))
            found += sum(at < t < at + RETRY_AFTER for at in self.refused[host] for t in times)
        return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    end = time.monotonic() + 60 * parser.parse_args().minutes
    web, samples = Web(), []
    with tempfile.TemporaryDirectory() as folder:
        site = {"kind": "site", "urls": web.urls[:SITES], "max_depth": 99, "max_pages": 10**6}
        search = {"kind": "searxng", "url": web.urls[SITES], "requests_per_second": SEARCH_RATE}
        limits = {"delay_seconds": DELAY, "timeout_seconds": 2, "allow_private_addresses": True}
        loopback.configure(folder, [site, search], **limits)
        process = loopback.daemon(folder, "start")
        daemon = psutil.Process(process.pid)
        try:
            while not web.asked and process.poll() is None:
                time.sleep(0.1)
            while time.monotonic() < end:
                time.sleep(random.uniform(3, 9))
                wal = Path(folder, "knowitall.db-wal").stat().st_size
                samples.append((daemon.memory_info().rss / 1e6, daemon.num_fds(), wal / 1e6))
                for command in ("pause", "resume"):
                    assert loopback.daemon(folder, command, "--all").wait() == 0
                    time.sleep(random.uniform(0, 1))
        finally:
            process.terminate()
        stopped = process.wait()
        log = list(loopback.events(folder))
    print(sum(map(len, web.asked.values())), "requests;", len(samples), "pauses")
    print("pages:", dict(Counter(event["outcome"] for event in log if "outcome" in event)))
    errors = [event for event in log if event["level"] == "error"]
    print(f"{web.violations()} requests came too early; {len(errors)} errors", *errors[:3])
    failed = bool(stopped or errors or web.violations())
    quarter = len(samples) // 4
    margins = {"the daemon's memory, MB": 15, "open files": 10, "WAL, MB": 10}
    for (name, margin), values in zip(margins.items(), zip(*samples, strict=True), strict=True):
        early, late = median(values[quarter : 2 * quarter]), median(values[-quarter:])
        print(f"{name}: {early:.0f} in the second quarter, {late:.0f} in the last")
        failed |= late > early + margin
    sys.exit(failed)


if __name__ == "__main__":
    main()
