"""Downloads: from the mirror if there is one, through redirects, and resumed after a transient failure."""

from __future__ import annotations

import http.client
import io
import time
from collections.abc import Callable
from typing import IO, TypeVar
from urllib.parse import urljoin

from ..._model.base import outcomes, urls
from ..._model.base.errors import PortsideError
from ..._model.base.outcomes import Failure
from ..._model.proxy.proxy import ProxySettings
from . import request, trust

SILENCE_SECONDS = request.ANSWER_SECONDS
FIRST_PAUSE_SECONDS = 0.5
MAX_REDIRECTS = 10
T = TypeVar("T")


def fetch(url: str, settings: ProxySettings, limit: int) -> bytes:
    """The content of the URL, which may have at most `limit` bytes."""
    content = io.BytesIO()
    download(url, settings, content, limit)
    return content.getvalue()


def download(url: str, settings: ProxySettings, target: IO[bytes], limit: int = 2**31) -> None:
    """Stream the URL into the target, going on from what that holds already.

    A transfer that breaks off is resumed, for as long as each try gets further than those before it.
    """

    def attempt() -> None:
        hop, offset = settings.mirrored(url), target.seek(0, io.SEEK_END)
        for _ in range(MAX_REDIRECTS + 1):
            # Each hop chooses its proxy anew, as no_proxy may treat its host differently.
            with request.get(hop, settings, SILENCE_SECONDS, {"Range": f"bytes={offset}-"} if offset else {}) as answer:
                following = redirect(hop, answer)
                if following is None:
                    return _save(answer, target, limit)
            hop = following
        raise Failure(f"more than {MAX_REDIRECTS} redirects.", place=urls.public(hop))

    retrying(attempt, progress=target.tell)


def retrying(attempt: Callable[[], T], except_for: str = "", progress: Callable[[], int] = int) -> T:
    """Call `attempt`, and again after a transient failure other than the outcome `except_for`.

    The count of tries starts anew whenever `progress` is higher than ever.
    """
    retries, furthest = 0, 0
    while True:
        try:
            return attempt()
        except Failure as error:
            if progress() > furthest:
                retries, furthest = 0, progress()
            if error.outcome == except_for or retries >= outcomes.RETRIES.get(error.outcome, 0):
                raise
        time.sleep(FIRST_PAUSE_SECONDS * 2**retries)
        retries += 1


def redirect(url: str, response: http.client.HTTPResponse) -> str | None:
    """The URL that the response redirects to, if it does."""
    location = response.getheader("Location")
    return next_url(url, location) if location and response.status in (301, 302, 303, 307, 308) else None


def next_url(url: str, location: str) -> str:
    """Resolve a redirect's location, and refuse one that leaves HTTPS. Credentials follow only within one origin."""
    try:
        following = urljoin(url, location)
        old, new = urls.parse(url), urls.parse(following)
    except (ValueError, PortsideError):
        raise Failure("it redirects to something that is not an http or https URL.") from None
    if old.scheme == "https" != new.scheme:
        raise Failure(f"it redirects to {urls.public(following)}, which is not HTTPS.")
    if old.origin == new.origin and not new.username:
        return urls.with_credentials(following, old.username, old.password)
    return following


def first_bytes(response: http.client.HTTPResponse) -> bytes:
    """The start of the body. Fails unless the status is 200.

    Nothing that we fetch is markup, so a web page is an interception page.
    """
    start = response.read(512) if response.status == 200 else b""
    if response.status == 511 or start.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"<"):
        raise Failure(
            "a web page came in place of the file. If the URL is right, it is an interception page: "
            "ask the proxy's administrator to allow that host without a login.",
            outcomes.PAGE,
        )
    if response.status != 200:
        advice = {401: " Check the credentials for that host.", 403: " The host or the proxy forbids it."}
        raise Failure(f"{response.status} {response.reason}.{advice.get(response.status, '')}", str(response.status))
    return start


def status(url: str, of_server: bool = False) -> int:
    """The HTTP status of the URL, or of its server itself, asked directly and trusting any certificate."""
    seconds, tls = request.CONNECT_SECONDS, trust.unverified_context()
    with request.get(url, ProxySettings(), seconds, tls=tls, answer_timeout=seconds, of_server=of_server) as response:
        return response.status


def _save(response: http.client.HTTPResponse, target: IO[bytes], limit: int) -> None:
    """Append the body to the target if it is the rest of that, and otherwise put it in its place."""
    offset = target.tell()
    if offset and response.status in (206, 416):
        if not (response.getheader("Content-Range") or "").startswith(f"bytes {offset}-"):
            target.truncate(target.seek(0))
            raise Failure("it sends another part of the file than was asked for.", outcomes.CONNECTION)
        chunk = response.read(512)
    else:
        chunk = first_bytes(response)
        target.truncate(target.seek(0))
    while chunk:
        if target.tell() + len(chunk) > limit:
            raise Failure(f"it is larger than {limit / 2**20:g} MiB.")
        try:
            target.write(chunk)
        except OSError as error:  # a full disk must not pass for a broken connection
            raise Failure(f"it cannot be stored on this host: {error.strerror}.") from None
        chunk = response.read(2**18)
    if response.length:
        advice = " It sends no part of a file, so have the proxy pass Range headers, or use a mirror."
        advice = advice if offset and response.status == 200 else ""
        raise Failure(f"the transfer ended {response.length} bytes early.{advice}", outcomes.CONNECTION)
