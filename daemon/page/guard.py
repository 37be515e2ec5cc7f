"""Who may use the live page: only the holder of the printed address, on this machine."""

import re
import secrets

from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from daemon.page import shell

# Any port, since a tunnel may forward another. A web page could point any other name at 127.0.0.1.
_LOCAL = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")
_NEEDED = "Open the address that `knowitall-daemon review --web` printed. It holds a token."


def _refusal(request: Request, token: str) -> Response | None:
    host = request.headers.get("host", "")
    if not _LOCAL.fullmatch(host):
        return PlainTextResponse("Use the address 127.0.0.1.", 403)
    if request.headers.get("origin", f"http://{host}") != f"http://{host}":
        return PlainTextResponse("Requests from other pages are refused.", 403)
    # No cookie holds it: a browser would send that to every other port of this machine too.
    bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
    given = bearer or request.query_params.get("token", "")
    if secrets.compare_digest(given.encode(), token.encode()):
        return None
    if request.method != "GET":
        return PlainTextResponse(_NEEDED, 403)
    script = shell.asset("refused.js")
    page = f'<!doctype html><meta charset="utf-8"><p>{_NEEDED}</p><script>{script}</script>'
    return HTMLResponse(page, 403, {"Content-Security-Policy": shell.policy("", script)})


def guarded(app: ASGIApp, token: str) -> ASGIApp:
    """The app, behind the checks."""

    async def check(scope: Scope, receive: Receive, send: Send) -> None:
        refusal = _refusal(Request(scope), token) if scope["type"] == "http" else None
        await (refusal or app)(scope, receive, send)

    return check
