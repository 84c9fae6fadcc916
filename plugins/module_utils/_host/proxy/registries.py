"""Have a program such as helm or crane ask a registry as containerd would: first its mirrors, and then itself."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from ..._model.base import urls
from ..._model.base.errors import PortsideError
from ..._model.proxy import mirrors
from ..._model.proxy.proxy import ProxySettings
from ..system import files
from . import trust

T = TypeVar("T")


@dataclass(frozen=True)
class Place:
    """One registry that may have the repository, with all that a program needs to ask it."""

    # As HOST/PATH.
    repository: str
    # Whether it speaks HTTP without TLS.
    is_plain: bool
    # A config.json as Docker has it, alone in its folder.
    logins: Path
    # The proxy and the CAs.
    variables: Mapping[str, str]


def from_first(
    fetch: Callable[[Place], T],
    repository: str,
    settings: ProxySettings,
    registry_mirrors: Mapping[str, list[str]],
    username: str = "",
    password: str = "",
) -> T:
    """What `fetch` returns for the first place at which it succeeds. The login is for the registry itself."""
    site, _, path = repository.partition("/")
    *listed, own = mirrors.api_roots(mirrors.registry_name(site), registry_mirrors)
    # A registry on the loopback may speak either.
    owns = [urls.with_credentials(url, username, password) for url in (own.replace("http://", "https://"), own)]
    problems = []
    for root in map(urls.parse, (*listed, *dict.fromkeys(owns))):
        if not root.path.startswith("/v2"):
            problems.append(
                f"only containerd can ask the mirror {root.site}{root.path}, whose path does not start with /v2."
            )
            continue
        there = f"{root.site}{root.path.removeprefix('/v2')}/{path}"
        try:
            with files.scratch() as folder, trust.environment(settings) as variables:
                files.write(logins := Path(folder, "config.json"), _logins(root), 0o600)
                return fetch(Place(there, root.scheme == "http", logins, variables))
        except PortsideError as error:
            problems.append(f"{there}, {settings.route(f'{root.scheme}://{root.site}')}: {error}")
    raise PortsideError(*problems)


def _logins(root: urls.Url) -> str:
    login = {"auth": urls.basic_auth(root.username, root.password).removeprefix("Basic ")}
    # Docker Hub's login is looked for under another name.
    sites = (root.site, *(["https://index.docker.io/v1/"] if root.site.endswith(".docker.io") else []))
    return json.dumps({"auths": dict.fromkeys(sites, login) if root.username else {}})
