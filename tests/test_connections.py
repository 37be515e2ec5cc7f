"""Certificates, proxies, and the check of a service's set-up before its first query."""

import json
import shutil
import socket
import ssl
import subprocess
import threading
from contextlib import suppress
from functools import partial

import httpx
import pytest
import trio

from tests.network import Handler, World, respond, serving
from workers.web import http
from workers.web.pacer import NotNowError
from workers.web.services.opensearch import OpenSearch


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    """Its file, and a server's context. As in OpenSearch's recipe, it states no key usage."""
    if not shutil.which("openssl"):
        pytest.skip("needs openssl to make a certificate")
    folder = tmp_path_factory.mktemp("certificates")
    (folder / "names").write_text("subjectAltName=DNS:cluster.test,IP:127.0.0.1")
    key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
    for command in (
        f"req -x509 {key} -subj /CN=root -keyout root.key -out root.pem",
        f"req {key} -subj /CN=node -keyout node.key -out node.csr",
        "x509 -req -in node.csr -CA root.pem -CAkey root.key -extfile names -out node.pem",
    ):
        subprocess.run(["openssl", *command.split()], cwd=folder, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "node.pem", folder / "node.key")
    return folder / "root.pem", context


async def get(url, ca_file):
    async with http.Transport(trusted=True, ca_file=str(ca_file)) as transport:
        return (await http.exchange(transport, httpx.Request("GET", url), 30, 100)).body


async def test_an_authority_that_strict_checks_refuse_is_trusted(authority, tmp_path, monkeypatch):
    lenient = ssl.create_default_context

    def strict(**options):
        """The default from Python 3.13."""
        context = lenient(**options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    monkeypatch.setattr(ssl, "create_default_context", strict)
    ca_file = shutil.copy(authority[0], tmp_path)  # Contexts are cached by their file.
    with serving({"/": "hello"}, authority[1]) as server:
        url = server.url.replace("http", "https")
        with pytest.raises(httpx.ConnectError, match="key usage"):
            get_strictly = partial(httpx.get, verify=strict(cafile=ca_file), trust_env=False)
            await trio.to_thread.run_sync(get_strictly, url)
        assert await get(url, ca_file) == b"hello"


def relay(source, target):
    with suppress(OSError):
        while data := source.recv(1 << 16):
            target.sendall(data)
        target.shutdown(socket.SHUT_WR)


async def test_https_goes_through_a_proxy_and_still_checks_the_name(authority, monkeypatch):
    seen = []

    def tunnel(request):
        """Whatever host is asked for, it leads to the test's own server."""
        seen.append("proxy-authorization" in request.headers)
        request.close_connection = True
        with socket.create_connection(server.server_address) as far:
            request.reply()
            threading.Thread(target=relay, args=(far, request.connection), daemon=True).start()
            relay(request.connection, far)

    def answer(request):
        seen.append("proxy-authorization" in request.headers)
        request.reply("hello")

    with serving({"/a": answer}, authority[1]) as server, serving({"*": tunnel}) as proxy:
        monkeypatch.setattr(Handler, "do_CONNECT", Handler.do_GET, raising=False)
        monkeypatch.setenv("https_proxy", proxy.url.replace("//", "//ann:secret@"))
        monkeypatch.setenv("no_proxy", "")
        assert await get("https://cluster.test/a", authority[0]) == b"hello"
        assert seen == [True, False]
        with pytest.raises(http.UnreachableError, match="certificate"):
            await get("https://other.test/a", authority[0])
        assert proxy.asked == ["cluster.test:443", "other.test:443"]


def cluster(words, status=200):
    """An index whose analyzer makes `words` of a text, and in which every count is 7."""

    def answer(request):
        if "_mapping" in request.url.path:
            field = {"text": {"mapping": {"text": {"type": "text"}}}}
            return respond({"knowitall": {"mappings": field}}, status)
        if "_analyze" in request.url.path:
            text = json.loads(request.content)["text"]
            return respond({"tokens": [{"token": word} for word in words(text)]})
        whole = {"_shards": {"total": 1, "successful": 1}}
        count = whole | {"hits": {"total": {"value": 7, "relation": "eq"}}}
        return respond(whole | {"responses": [count]})

    return answer


async def test_an_index_that_stems_is_not_queried_until_it_is_mended(tmp_path, autojump_clock):
    world = World(tmp_path)
    source, city = world.source(OpenSearch(url="https://os.test")), world.focus("City", "cities")
    world.answer = cluster(lambda text: [word.removesuffix("s") for word in text.split()])
    async with world.running() as gateway:
        await trio.sleep(1000)
        with pytest.raises(NotNowError, match="stems"):
            await gateway.counts(source, [("Graz",)], city.id)
        assert world.times("_analyze") and not world.times("search")
        world.answer, world.asked = cluster(str.split), []
        await trio.sleep(1000)
        assert await gateway.counts(source, [("Graz",)], city.id) == [7]
    assert [len(world.times(path)) for path in ("_analyze", "/_search", "_msearch")] == [1, 1, 1]


async def test_a_user_who_may_only_search_is_not_held_up(tmp_path, autojump_clock):
    world = World(tmp_path)
    source, city = world.source(OpenSearch(url="https://os.test")), world.focus("City")
    world.answer = cluster(None, status=403)
    async with world.running(search=False) as gateway:
        assert await gateway.counts(source, [("Graz",)], city.id) == [7]
