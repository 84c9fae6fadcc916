"""The settings of Debian's docker-registry, shared by the gateway and by the tests that run it as a plain process."""

from __future__ import annotations

import json
from pathlib import Path

from .shell import run


def accounts_file(accounts: dict[str, str]) -> str:
    """It takes only bcrypt, which openssl lacks."""
    bcrypt = ("perl", "-e", r"print crypt(<STDIN>, q($2y$04$portsideportsideportsu))")
    return "".join(f"{user}:{run(*bcrypt, stdin=password)}\n" for user, password in accounts.items())


def settings(address: str, folder: Path | str, accounts: Path | str, **http: object) -> str:
    return json.dumps(
        {
            "version": "0.1",
            "storage": {"filesystem": {"rootdirectory": str(folder)}},
            "auth": {"htpasswd": {"realm": "lab", "path": str(accounts)}},
            "http": {"addr": address, "relativeurls": True, **http},
        }
    )
