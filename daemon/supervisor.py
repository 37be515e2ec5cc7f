"""The nursery that starts the actors, and stops or reconfigures them on a signal."""

import os
import signal
import sys
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

import structlog
import trio

from daemon import config, logs, plan
from storage import disk, failures
from storage.errors import KnowItAllError
from storage.focus import predicates
from storage.index import catalog
from storage.ingest import sources
from storage.web import quotas
from workers.focus import assessor, rule_applier
from workers.ingest import corpus_reader, indexer
from workers.runtime.core import Runtime
from workers.runtime.retries import describe

log = structlog.get_logger()
Actor = Callable[[Runtime], Awaitable[None]]
_RESTART_SECONDS = 10


LOCAL_ACTORS: dict[str, Actor] = {
    "corpus-reader": corpus_reader.run,
    "indexer": indexer.run,
    "rule-applier": rule_applier.run,
    "assessor": assessor.run,
}


async def network_actors(runtime: Runtime) -> dict[str, Actor]:
    """These are slow to import, so that waits until a network source is in use."""
    from workers.focus import questioner
    from workers.focus.counts import counter
    from workers.web import query_issuer
    from workers.web.clock import Clock
    from workers.web.gateway import Gateway

    gateway = Gateway(runtime, Clock(await runtime.read(quotas.clock)))
    return {
        "query-issuer": partial(query_issuer.run, gateway=gateway),  # with the page downloader
        "counter": partial(counter.run, gateway=gateway),
        "questioner": partial(questioner.run, gateway=gateway),
    }


class Supervisor:
    """One run of the daemon."""

    def __init__(
        self, path: Path, loaded: config.Config, corpora: Sequence[str], classes: Sequence[str]
    ) -> None:
        self.path, self.config, self.corpora, self.classes = path, loaded, corpora, classes

    async def run(
        self, *, until_idle: bool, purge: bool, guests: Mapping[str, Actor] | None = None
    ) -> None:
        """Work until stopped, or until idle. `guests` are further actors, which may return."""
        started = False
        watched = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
        with trio.open_signal_receiver(*watched) as signals:
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGHUP])  # See `__main__`.
            runtime = Runtime(self.path, self.config.settings, until_idle=until_idle)
            try:
                self._keep_private(await runtime.read(catalog.folder))
                await runtime.write(plan.apply, self.config, self.corpora, self.classes)
                await runtime.write(failures.set_stalls, {})
                if purge:
                    await runtime.write(plan.purge, self.config)
                logs.configure(self.config.settings.log_for(self.path))
                log.info("daemon started", pid=os.getpid(), database=str(self.path))
                started = True
                if not await runtime.read(predicates.running):
                    log.warning("nothing to look for", hint="use --class, `focus add` or `resume`")
                async with trio.open_nursery() as nursery:
                    nursery.start_soon(self._work, runtime, nursery, guests or {})
                    async for number in signals:
                        if number != signal.SIGHUP:
                            nursery.cancel_scope.cancel()
                        else:
                            await self._reload(runtime)
                log.info("daemon stopped")
            except* KnowItAllError as group:
                if started:
                    log.error("daemon failed", error=describe(group))
                raise _first(group) from None
            finally:
                await runtime.aclose()

    def _keep_private(self, index: Path) -> None:
        log_file = self.config.settings.log_for(self.path)
        disk.share_mode(self.path, [index, *index.glob("*"), *[Path(log_file)] * bool(log_file)])

    async def _work(
        self, runtime: Runtime, nursery: trio.Nursery, guests: Mapping[str, Actor]
    ) -> None:
        online = False

        def start(actors: dict[str, Actor]) -> None:
            for name, actor in actors.items():
                nursery.start_soon(_keep_running, name, actor, runtime)

        async def start_needed() -> None:
            nonlocal online
            if not online and any(s.kind != "corpus" for s in await runtime.read(sources.active)):
                start(await network_actors(runtime))
                online = True

        start({**LOCAL_ACTORS, **guests})
        nursery.start_soon(runtime.loop, "supervisor", start_needed)
        if sys.stderr.isatty():
            nursery.start_soon(logs.show_progress, runtime)
        await runtime.watch()
        if failed := await runtime.read(failures.summary):
            raise KnowItAllError(f"The run is incomplete: {failed}")
        nursery.cancel_scope.cancel()

    async def _reload(self, runtime: Runtime) -> None:
        try:
            loaded = config.load(self.config.path)
            if loaded.settings.database != self.config.settings.database:
                raise KnowItAllError("a change of `database` needs a restart")
            logs.configure(loaded.settings.log_for(self.path))
            await runtime.write(plan.apply, loaded, self.corpora, self.classes)
        except Exception as error:
            logs.configure(self.config.settings.log_for(self.path))
            log.error("configuration refused", error=describe(error))
            return
        self.config, runtime.settings = loaded, loaded.settings
        runtime.wake()
        log.info("configuration reloaded")


def _first(error: BaseException) -> BaseException:
    return _first(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


async def _keep_running(name: str, actor: Actor, runtime: Runtime) -> None:
    """Restart an actor that crashes. A run until idle has an owner to tell instead."""
    while True:
        try:
            return await actor(runtime)
        except Exception as error:
            if runtime.until_idle:
                raise
            log.exception("actor restarted", actor=name, error=describe(error))
        await trio.sleep(_RESTART_SECONDS)
