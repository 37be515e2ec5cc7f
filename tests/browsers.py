"""Headless Chromium, and the servers that it is pointed at."""

import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 720}


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        # Chromium's own background requests must not leave the machine.
        rules = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield driver.chromium.launch(executable_path=CHROMIUM, args=[rules])


def watched(page):
    """Have a page note its errors, which include breaches of its policy, and its requests."""
    page.errors, page.requests = [], []
    page.on("pageerror", lambda error: page.errors.append(error))
    page.on("console", lambda message: page.errors.append(message.text))
    page.on("request", lambda request: page.requests.append(request.url))
    return page


@contextmanager
def served(*arguments, port=0, **options):
    """The address that a command prints, while it serves."""
    command = [sys.executable, "-m", "daemon", *map(str, arguments), "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\S+", server.stdout.readline())[0]
        finally:
            server.terminate()
