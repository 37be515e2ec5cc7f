"""The chat completions of OpenAI's API, which Ollama, llama.cpp and vLLM also serve."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from msgspec import Struct

from storage.web.hearings import Proposals
from workers.web.judge import prompts
from workers.web.judge.prompts import Briefing, Item, Prompt
from workers.web.judge.spec import JudgeSpec
from workers.web.services.backend import (
    Backend,
    OutageError,
    RejectedError,
    Send,
    SetupError,
    check_status,
    decode,
)

if TYPE_CHECKING:
    from workers.web.http import Reply

T = TypeVar("T")
_CHARACTERS_PER_TOKEN = 4  # for a server that reports no usage
_MOST_TOKENS = 1 << 32  # Sums of larger counts could overflow in SQLite.
_MESSAGE_CHARACTERS = 300  # of a server's error
_BROKEN = (200, 500, 504)  # the statuses of failures that one request can cause
_UNFINISHED = {
    "length": "the reply was cut off; raise max_tokens, or lower batch or reasoning_effort",
    "content_filter": "a content filter withheld the reply",
    "abort": "the server gave the reply up",
    "error": "the server gave the reply up",
}
_TRIAL = Briefing(["even number"])


class _ChatMessage(Struct):
    content: object = None
    refusal: object = None


class _Choice(Struct):
    message: _ChatMessage
    finish_reason: str | None = None


class _Usage(Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(Struct):
    choices: list[_Choice]
    usage: _Usage | None = None


class JudgeBackend(Backend[JudgeSpec]):
    """Each request stands alone: no conversation, no tools."""

    spec_type = JudgeSpec
    preset = ("judge", {"url": JudgeSpec(model="-").url, "model": "llama3.1:8b"})
    searches = False

    def __init__(self, settings: JudgeSpec, send: Send) -> None:
        super().__init__(settings, send)
        self.tokens_sent = self.tokens_received = 0
        self.refused: set[str] = set()  # parameters that the server will not take
        self.suspicious = False  # The next prompt has met outages, and may be their cause.

    def _parameters(self, prompt: Prompt) -> dict[str, object]:
        """Those that a request can do without.

        OpenAI's reasoning models refuse `temperature` and `max_tokens`, and want
        `max_completion_tokens`, which Ollama ignores. Some hosts refuse a schema.
        """
        schema = {
            "type": "object",
            "properties": prompt.properties,
            "required": list(prompt.properties),
            "additionalProperties": False,
        }
        shape = {"name": "reply", "strict": True, "schema": schema}
        limit = "max_completion_tokens" if "max_tokens" in self.refused else "max_tokens"
        wanted = {
            "temperature": 0,
            limit: self.settings.max_tokens,
            "response_format": {"type": "json_schema", "json_schema": shape},
        }
        return {name: value for name, value in wanted.items() if name not in self.refused}

    async def _post(self, prompt: Prompt, learn: bool) -> "Reply":
        """Send a prompt. With `learn`, send it again without each parameter that is refused."""
        settings = self.settings
        headers = {"authorization": f"Bearer {key}"} if (key := settings.key()) else {}
        messages = [{"role": role, "content": getattr(prompt, role)} for role in ("system", "user")]
        body: dict[str, object] = {"model": settings.model, "messages": messages}
        if settings.reasoning_effort:
            body["reasoning_effort"] = settings.reasoning_effort
        url = f"{settings.base}/chat/completions"
        while True:
            optional = self._parameters(prompt)
            reply = await self.request("POST", url, json=body | optional, headers=headers)
            named = {name for name in optional if name.encode() in reply.body}
            if not (learn and named and reply.status in (400, 422)):
                return reply
            self.refused |= named

    def _check_status(self, reply: "Reply") -> None:
        if reply.status in (401, 403):  # Its message may quote a part of the key.
            raise SetupError(f"HTTP {reply.status}; check api_key_env and its key", reply)
        if reply.status < 400:
            check_status(reply)
            return
        said = " ".join(reply.body.decode(errors="replace").split())
        if key := self.settings.key():
            said = said.replace(key, "…")
        reason = f"HTTP {reply.status}: {said[:_MESSAGE_CHARACTERS]}".removesuffix(": ")
        if reply.status in (404, 405):
            raise SetupError(f"{reason}; check model, and url, which mostly ends in /v1", reply)
        check_status(reply, reason)

    async def _complete(self, prompt: Prompt, learn: bool = False) -> str:
        """The model's whole reply."""
        reply = await self._post(prompt, learn)
        self._check_status(reply)
        completion = decode(reply, _Completion)
        choice = completion.choices[0] if completion.choices else _Choice(_ChatMessage())
        text = choice.message.content if isinstance(choice.message.content, str) else ""
        usage = completion.usage or _Usage()
        self.tokens_sent += _tokens(usage.prompt_tokens, prompt.system + prompt.user)
        self.tokens_received += _tokens(usage.completion_tokens, text)
        if choice.finish_reason in _UNFINISHED:
            raise RejectedError(_UNFINISHED[choice.finish_reason])
        if choice.message.refusal:
            raise RejectedError("the model refused")
        return text

    async def trial(self) -> int:
        """Ask a batch of fixed questions, and return how many were answered rightly.

        They hold no text from documents, so only they may teach what the server refuses.
        """
        numbers = range(1, self.settings.batch + 1)
        items = [Item([str(number)], f"The box holds {number} of them.") for number in numbers]
        try:
            reply = await self._complete(prompts.asking(_TRIAL, items), learn=True)
            answers = prompts.read_answers(reply, len(items))
        except RejectedError as error:
            raise SetupError(f"it cannot answer trial questions: {error}") from error
        return sum(answer is (n % 2 == 0) for n, answer in zip(numbers, answers, strict=True))

    async def _read(self, prompt: Prompt, read: Callable[[str], T]) -> T:
        """A reply, as `read` takes it. If that fails, a trial shows who is at fault."""
        refused = set(self.refused)
        try:
            return read(await self._complete(prompt))
        except RejectedError:
            await self.trial()
            if self.refused == refused:
                raise
        return read(await self._complete(prompt))

    async def _ask(self, prompt: Prompt, read: Callable[[str], T]) -> T:
        """`RejectedError` means that the server is sound, and this prompt is at fault."""
        if not self.suspicious:
            return await self._read(prompt, read)
        await self.trial()
        try:
            return await self._read(prompt, read)
        except OutageError as error:
            if isinstance(error, SetupError) or (error.reply and error.reply.status not in _BROKEN):
                raise
            raise RejectedError(str(error)) from error

    async def ask(self, briefing: Briefing, items: Sequence[Item]) -> list[bool | None]:
        """Yes, no or unknown for each item."""
        read = partial(prompts.read_answers, count=len(items))
        return await self._ask(prompts.asking(briefing, items), read)

    async def propose(self, briefing: Briefing) -> Proposals:
        """Other labels for a class, and some members."""
        return await self._ask(prompts.proposing(briefing), prompts.read_proposals)


def _tokens(reported: int | None, text: str) -> int:
    """The server's count, if it gave one that can be true."""
    if reported and 0 < reported < _MOST_TOKENS:
        return reported
    return len(text) // _CHARACTERS_PER_TOKEN
