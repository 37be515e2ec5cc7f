"""A judge as the user gives it."""

import os
import re
from typing import Annotated

from msgspec import Meta

from workers.settings import check_range
from workers.web.services.backend import Service, SetupError


class JudgeSpec(Service, tag="judge", frozen=True, kw_only=True):
    """A `[[sources]]` entry of kind "judge". The default address is Ollama's."""

    url: str = "http://127.0.0.1:11434/v1"
    model: Annotated[str, Meta(min_length=1, max_length=300)]
    api_key_env: str = ""  # the name of the environment variable that holds the key
    questions: int = 500  # for each class or relation, in all
    batch: int = 10  # questions in one request
    max_tokens: int = 4096  # of one reply, with the model's reasoning
    reasoning_effort: str = ""  # passed on, if set
    daily_quota: int = 1000
    timeout_seconds: float = 300.0  # A local model may have to be loaded, and run without a GPU.

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range(self, "questions", 0, 100_000)
        check_range(self, "batch", 1, 100)
        check_range(self, "max_tokens", 1)
        # Not echoed: it may be the key itself, which has small letters or hyphens.
        if not re.fullmatch(r"([A-Z_][A-Z0-9_]*)?", self.api_key_env):
            raise ValueError(
                "api_key_env must name an environment variable in capitals, such as"
                " OPENAI_API_KEY, and not hold the key"
            )
        if self.api_key_env and self.username:
            raise ValueError("set api_key_env or username, not both")

    @property
    def base(self) -> str:
        """The address without the path that every request adds."""
        return self.url.rstrip("/").removesuffix("/chat/completions")

    @property
    def identity(self) -> str:
        return f"{self.kind}:{self.base}/{self.model}"

    def key(self) -> str:
        """The key, or "" if it needs none. No error repeats it."""
        if not self.api_key_env:
            return ""
        key = os.environ.get(self.api_key_env, "").strip()
        if not key:
            raise SetupError("the environment variable that api_key_env names is not set")
        if not (key.isascii() and key.isprintable()):
            raise SetupError("the key that api_key_env names has a character that no key has")
        return key
