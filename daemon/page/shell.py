"""The markup that both forms of the page share, with its style and scripts inside."""

import base64
import hashlib
from functools import cache
from html import escape
from pathlib import Path

from daemon.terminal import inert
from workers.ingest.settings import REPORT_MARK

_ASSETS = Path(__file__).with_name("assets")
_STYLES = "base controls layout results result documents review".split()
# They become one script, in this order, and so share their names.
_SCRIPTS = """dom text address source passages answers correcting filter download result table
results review method documents document adding overview main""".split()


@cache
def asset(name: str) -> str:
    return (_ASSETS / name).read_text("utf-8")


def policy(style: str, script: str, *, live: bool = False) -> str:
    """Even if markup slipped through, only our own script could run, and nothing could leave."""

    def digest(source: str) -> str:
        return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"

    rules = f"default-src 'none'; style-src {digest(style)}; script-src {digest(script)}"
    return f"{rules}; img-src data:; base-uri 'none'" + "; connect-src 'self'" * live


def page(title: str, data: str = "") -> str:
    """The whole page. Without blocks of `data`, it asks its server for results."""
    style = "\n".join(asset(f"{name}.css") for name in _STYLES)
    script = "\n".join(asset(f"{name}.js") for name in _SCRIPTS)
    return f"""<!doctype html>
<html lang="en"><meta charset="utf-8">{REPORT_MARK.decode()}
<meta http-equiv="Content-Security-Policy" content="{policy(style, script, live=not data)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer"><link rel="icon" href="data:,">
<title>{escape(inert(title))}: knowitall-daemon</title><style>{style}</style>
<body><nav aria-label="Sections"></nav><main></main><div id="notice" role="status"></div>
<noscript>The results need JavaScript.</noscript>
{data}<script type="module">{script}</script></html>
"""
