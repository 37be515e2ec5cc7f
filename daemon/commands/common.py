"""What commands share, above all the options that every one takes."""

import functools
import shlex
import socket
import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from daemon import config
from storage import database, disk
from storage.database import Connection
from storage.errors import KnowItAllError, UsageError
from workers.settings import Settings

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


@dataclass(frozen=True)
class Setup:
    """The configuration and the database that a command was pointed at."""

    config: config.Config
    database: Path
    flags: str = ""  # its `--config` and `--db` as they were typed, for commands that it suggests

    @property
    def settings(self) -> Settings:
        """The configuration's values."""
        return self.config.settings

    def open(self, *, create: bool = False) -> Connection:
        """Open the database until the command ends."""
        db = database.connect(self.database, create=create)
        return click.get_current_context().with_resource(closing(db))


def with_setup(function: Callable[..., Any]) -> Callable[..., Any]:
    """Add `--config` and `--db`, and pass the command a `Setup` first. Use it innermost."""
    file = click.Path(dir_okay=False, path_type=Path)

    @click.option(
        "--config", "config_path", type=file, help="Default: ./config.toml, else the packaged one."
    )
    @click.option("--db", "db_path", type=file, help="Default: the configuration's `database`.")
    @functools.wraps(function)
    def command(config_path: Path | None, db_path: Path | None, **options: Any) -> Any:
        loaded = config.load(config_path)
        path = Path(config.absolute(str(db_path or loaded.settings.database), Path.cwd()))
        if loaded.settings.log_file in (str(path), str(loaded.path)):
            raise UsageError("log_file must not be the database or the configuration.")
        given = {"--config": config_path, "--db": db_path}
        flags = "".join(f" {flag} {shlex.quote(str(to))}" for flag, to in given.items() if to)
        try:
            return function(Setup(loaded, path, flags), **options)
        except (KnowItAllError, sqlite3.Error, OSError) as error:
            # SQLite mostly reports a full disk as "disk I/O error".
            innocent = isinstance(error, UsageError | BrokenPipeError)
            if innocent or not (shortage := disk.shortage(path)):
                raise
            raise KnowItAllError(f"{error}\nNote that {shortage}.") from error

    return command


def listen(port: int) -> socket.socket:
    """A socket that only this machine can reach. Port 0 is any free one."""
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise KnowItAllError(f"Port {port} is not free. Choose another with --port.") from error
