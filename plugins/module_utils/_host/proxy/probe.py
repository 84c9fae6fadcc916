"""Ask whether URLs can be fetched, without fetching them, and without repeating a rejected password."""

from __future__ import annotations

import http.client
import re
import threading
from dataclasses import dataclass, field
from functools import partial
from urllib.parse import urlencode

from ..._model.base import outcomes, urls
from ..._model.base.outcomes import Failure
from ..._model.proxy.needs import FILE, IMAGE, Need
from ..._model.proxy.proxy import Proxy, ProxySettings
from ..system import commands
from . import request, trust, web

# For getting through to a site. After a minute, squid gives up with an error that would be retried.
QUICK_SECONDS, PATIENT_SECONDS = 10, 50
_MANIFEST_TYPES = ", ".join(
    f"application/vnd.{name}+json"
    for name in (
        *("oci.image.index.v1", "oci.image.manifest.v1"),
        *("docker.distribution.manifest.list.v2", "docker.distribution.manifest.v2"),
    )
)


@dataclass
class Finding:
    """The outcome of asking for one URL."""

    url: str
    # The URL itself, then those that it sent us to.
    hops: list[str] = field(default_factory=list)
    failure: Failure | None = None

    @property
    def obstacle(self) -> Failure | None:
        """The failure, unless the site itself answered that it lacks the file or wants a login."""
        harmless = ("404",) if urls.parse(self.url).username else ("404", "401")
        return None if self.failure is None or self.failure.outcome in harmless else self.failure


class Prober:
    """Asks for URLs with one node's settings, and remembers which proxies have taken the password."""

    def __init__(self, settings: ProxySettings) -> None:
        self._settings = settings
        # A CA that these settings would remove must not vouch for them.
        self._tls = trust.context(settings.ca_certificates, without=trust.dropped(settings.ca_certificates))
        self._one_at_a_time = threading.Lock()
        self._proven: set[Proxy | None] = {None}
        self._unusable: dict[Proxy, Failure] = {}

    def ask_all(self, needs: list[Need], patient: bool = False) -> list[list[Finding]]:
        return commands.in_parallel(partial(self.ask, patient=patient), needs, 8)

    def ask(self, need: Need, patient: bool = False) -> list[Finding]:
        """One finding for each of its URLs, up to the first that works. `patient` retries what is transient."""
        findings = []
        for url in need.urls:
            findings.append(finding := Finding(url))
            try:
                self._follow(finding, need.kind, patient)
            except Failure as error:
                finding.failure = error
            if finding.failure is None or (patient and finding.obstacle is None):
                break
        return findings

    def _follow(self, finding: Finding, kind: str, patient: bool) -> None:
        hop: str | None = finding.url
        while hop:
            if len(finding.hops) > web.MAX_REDIRECTS:
                raise Failure(f"more than {web.MAX_REDIRECTS} redirects.", place=urls.public(hop))
            finding.hops.append(hop)
            hop = self._ask_hop(hop, kind, patient)

    def _ask_hop(self, url: str, kind: str, patient: bool) -> str | None:
        """Ask for one URL, and return the next.

        Until a proxy has taken the password, requests to it wait for each other.
        """
        proxy = self._settings.route(url).proxy
        once = partial(self._once, url, kind, PATIENT_SECONDS if patient else QUICK_SECONDS)
        attempt = partial(web.retrying, once, except_for=outcomes.TIME_OUT) if patient else once
        if proxy and proxy not in self._proven:
            with self._one_at_a_time:
                if proxy not in self._proven:
                    self._raise_if_unusable(proxy)
                    try:
                        following = attempt()
                    except Failure as error:
                        if error.of_proxy:
                            self._unusable[proxy] = error
                        elif error.outcome != "403":  # a proxy may deny a host before it looks at the password
                            self._proven.add(proxy)
                        raise
                    self._proven.add(proxy)
                    return following
        return attempt()

    def _raise_if_unusable(self, proxy: Proxy) -> None:
        if proxy in self._unusable:
            raise self._unusable[proxy]
        for other, failure in self._unusable.items():
            same_account = proxy.username and (proxy.username, proxy.password) == (other.username, other.password)
            if same_account and failure.outcome == "407":
                raise Failure(failure.cause, outcomes.NOT_ASKED, of_proxy=True, place=failure.place)

    def _once(self, url: str, kind: str, seconds: int) -> str | None:
        """The next URL to ask, if there is one."""
        headers = {"Accept": f"{_MANIFEST_TYPES}, */*"} if kind == IMAGE else {}
        with request.get(url, self._settings, seconds, headers, self._tls) as response:
            following = web.redirect(url, response) or (None if kind == FILE else _token_service(url, response))
            if following is None and (kind in (FILE, IMAGE) or response.status != 404):
                web.first_bytes(response)
            return following


def _token_service(url: str, response: http.client.HTTPResponse) -> str | None:
    """The URL of the token service that a 401 names.

    Most registries send even an anonymous client to another host for a token.
    """
    challenge = response.getheader("WWW-Authenticate") or ""
    fields = dict(re.findall(r'(\w+)="([^"]*)"', challenge))
    if response.status != 401 or not challenge.lower().startswith("bearer ") or "realm" not in fields:
        return None
    query = urlencode({name: fields[name] for name in ("service", "scope") if name in fields})
    return web.next_url(url, f"{fields['realm']}{query and '?'}{query}")
