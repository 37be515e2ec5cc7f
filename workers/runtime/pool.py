"""Worker processes: plain functions called over a pipe, so heavy work never blocks an actor."""

import os
import pickle
import socket
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

import trio

from storage.errors import KnowItAllError, UnavailableError
from workers.runtime import deadlines

IDLE_SECONDS = 20  # A worker that has had nothing to do for so long exits, and frees its memory.
# Workers share the cores already. One heap lets a worker's threads reuse each other's memory.
_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "MALLOC_ARENA_MAX")


class WorkerDiedError(KnowItAllError):
    """A worker process ended in the middle of a call."""


class Worker:
    """One process, which serves one call at a time."""

    def __init__(self, process: trio.Process, channel: socket.socket) -> None:
        self.process = process
        self.idle_since = 0.0
        self.served: set[str] = set()  # the modules whose functions it has run
        self._socket = trio.socket.from_stdlib_socket(channel)

    async def send(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
        """Begin a call."""
        data = pickle.dumps((function, arguments), pickle.HIGHEST_PROTOCOL)
        try:
            await trio.SocketStream(self._socket).send_all(len(data).to_bytes(8) + data)
        except trio.BrokenResourceError as error:
            raise WorkerDiedError("the worker process died") from error

    async def receive(self) -> tuple[str, Any]:
        """The next reply: "ready", "item" from a generator, or the final "result" or "error"."""
        size = int.from_bytes(await self._read(8))
        tag, value = pickle.loads(await self._read(size))
        return tag, value

    async def _read(self, size: int) -> bytearray:
        data = bytearray(size)
        rest = memoryview(data)
        while rest:
            try:
                received = await self._socket.recv_into(rest)
            except ConnectionError:
                received = 0
            if not received:
                raise WorkerDiedError(f"the worker process died ({await self.process.wait()})")
            rest = rest[received:]
        return data

    async def close(self) -> None:
        """End the process, whatever it is doing."""
        self.process.kill()
        self._socket.close()
        with trio.CancelScope(shield=True):
            await self.process.wait()


async def _spawn() -> Worker:
    """A worker that is ready for calls. If none can start, no unit of work is to blame."""
    try:
        worker = await _launch()
        try:
            await worker.receive()
        except BaseException:
            await worker.close()
            raise
    except (OSError, WorkerDiedError) as error:
        raise UnavailableError(f"worker processes cannot start: {error}") from error
    return worker


async def _launch() -> Worker:
    ours, theirs = socket.socketpair()
    with theirs:
        with suppress(OSError):  # Linux caps the size, but the BSDs refuse one above their limit.
            theirs.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1 << 22)
        # -P and an explicit path keep a user's own "storage" folder from shadowing ours.
        process = await trio.lowlevel.open_process(
            [sys.executable, "-P", "-m", "workers.runtime.serve", str(os.getpid())],
            stdin=theirs.fileno(),
            env=os.environ
            | dict.fromkeys(_LIMITS, "1")
            | {"PYTHONPATH": os.pathsep.join(sys.path)},
            process_group=0,  # Ctrl-C is for the daemon, which then ends its workers.
        )
    return Worker(process, ours)


class Pool:
    """Workers, started on demand. A call that finds them all busy waits its turn."""

    def __init__(self) -> None:
        self._idle: list[Worker] = []  # the longest idle first
        self._turns = trio.CapacityLimiter(1)

    @asynccontextmanager
    async def worker(self, function: Callable[..., Any], size: int) -> AsyncIterator[Worker]:
        """Borrow one of `size` workers. If the block fails or is cancelled, the worker is ended."""
        self._turns.total_tokens = size
        with deadlines.paused():
            await self._turns.acquire()
        try:
            worker = await self._take(function.__module__)
            try:
                yield worker
            except BaseException:
                await worker.close()
                raise
            worker.idle_since = trio.current_time()
            self._idle.append(worker)
        finally:
            self._turns.release()

    async def _take(self, module: str) -> Worker:
        """The latest worker, or rather one that has loaded what the module needs."""
        while self._idle:
            worker = max(reversed(self._idle), key=lambda one: module in one.served)
            self._idle.remove(worker)
            if worker.process.poll() is None:
                break
            await worker.close()
        else:
            worker = await _spawn()
        worker.served.add(module)
        return worker

    async def retire(self, idle_seconds: float = IDLE_SECONDS, keep: int = 0) -> None:
        """End the workers that have been idle for so long, except for the `keep` latest."""
        idle = self._idle
        while len(idle) > keep and idle[0].idle_since <= trio.current_time() - idle_seconds:
            await idle.pop(0).close()
