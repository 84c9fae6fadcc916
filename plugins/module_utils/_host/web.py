"""Our own HTTP requests. urllib would read the environment, and knows no CIDRs in no_proxy."""

from __future__ import annotations

import hashlib
import http.client
import io
import re
import socket
import ssl
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO
from urllib.parse import SplitResult, quote, unquote, urljoin, urlsplit

from .._model import addresses
from .._model.errors import PortsideError, about
from .._model.proxy import SCHEMES, Proxy, ProxySettings, basic_auth

CONNECT_SECONDS = 5
SILENCE_SECONDS = 30
MAX_REDIRECTS = 10


class ProxyUnusable(PortsideError):
    """The proxy itself is down or rejects us, so no other URL would fare better."""


class NotFound(PortsideError):
    pass


def public(url: str) -> str:
    """The URL without its credentials and its query, which may be a signature."""
    scheme, _, rest = url.partition("://")
    # After the host, an "@" belongs to the path. Where there is no clear host, it may be part of a password.
    clear = re.match(r"(?:[^/@]*@)?([\w.-]+(?::[0-9]+)?/.*)", rest)
    rest = clear[1] if clear else rest.rpartition("@")[2]
    return f"{scheme}://{rest.partition('?')[0]}"


def fetch(url: str, settings: ProxySettings, limit: int) -> bytes:
    content = io.BytesIO()
    download(url, settings, content, limit)
    return content.getvalue()


def download(url: str, settings: ProxySettings, target: IO[bytes], limit: int = 2**31) -> str:
    """Stream the URL into the target and return its SHA-256. Nothing is retried: a repeated 407 locks accounts."""
    for _ in range(MAX_REDIRECTS + 1):
        with _request(url, settings, SILENCE_SECONDS) as response:
            location = response.getheader("Location")
            if response.status in (301, 302, 303, 307, 308) and location:
                following = urljoin(url, location)
                if urlsplit(url).scheme == "https" != urlsplit(following).scheme:
                    raise PortsideError(f"it redirects to {public(following)}, which is not HTTPS.")
                url = following
                continue
            if response.status != 200:
                raise (NotFound if response.status == 404 else PortsideError)(f"{response.status} {response.reason}.")
            digest, size = hashlib.sha256(), 0
            while chunk := response.read(2**18):
                size += len(chunk)
                if size > limit:
                    raise PortsideError(f"it is larger than {limit / 2**20:g} MiB.")
                digest.update(chunk)
                target.write(chunk)
            if response.length:
                raise PortsideError(f"the transfer ended {response.length} bytes early. Run again.")
            return digest.hexdigest()
    raise PortsideError(f"{public(url)}: more than {MAX_REDIRECTS} redirects.")


def try_proxy(url: str, settings: ProxySettings) -> None:
    """Fail if the proxy is down or rejects the credentials. What it makes of the URL itself does not matter."""
    try:
        with _request(url, settings, CONNECT_SECONDS):
            pass
    except ProxyUnusable:
        raise
    except PortsideError:
        pass


def status(url: str) -> int:
    """Ask directly and trust any certificate: the question is only whether the port answers."""
    with _request(url, ProxySettings(), CONNECT_SECONDS, verify=False) as response:
        return response.status


@contextmanager
def _request(
    url: str, settings: ProxySettings, timeout: int, verify: bool = True
) -> Iterator[http.client.HTTPResponse]:
    parts, host, port = _split(url)
    proxy = settings.proxy_for(url)
    with about(f"{public(url)} ({_route(parts.scheme, proxy, settings)})"), ExitStack() as stack:
        try:
            link = stack.enter_context(_connect(proxy, host, port))
            link.settimeout(timeout)
            site = parts.netloc.rpartition("@")[2]
            target = quote(parts.path or "/", safe="/%:@!$&'()*+,;=~") + (f"?{parts.query}" if parts.query else "")
            headers = {"Host": site, "User-Agent": "portside.k8s"}
            if parts.username:
                headers["Authorization"] = basic_auth(unquote(parts.username), unquote(parts.password or ""))
            if parts.scheme == "https":
                if proxy:
                    _tunnel(link, proxy, addresses.join_host_port(host, port))
                link = stack.enter_context(_tls(verify).wrap_socket(link, server_hostname=host))
            elif proxy:
                target = f"http://{site}{target}"
                headers.update(proxy.headers)
            connection = http.client.HTTPConnection(host, port)
            connection.sock = link
            connection.request("GET", target, headers=headers)
            response = stack.enter_context(connection.getresponse())
            if proxy:
                _check_credentials(response, proxy)
            yield response
        except ssl.SSLCertVerificationError as error:
            raise PortsideError(
                f"its certificate is not trusted ({error.verify_message}). "
                "If the proxy intercepts TLS, add its CA to this host's trust store."
            ) from None
        except (http.client.InvalidURL, UnicodeError):
            raise PortsideError("the URL has a space or another character that must be percent-encoded.") from None
        except (OSError, http.client.HTTPException) as error:
            raise PortsideError(f"{error}.") from None


def _split(url: str) -> tuple[SplitResult, str, int]:
    try:
        parts = urlsplit(url)
        if parts.scheme in SCHEMES and parts.hostname:
            return parts, parts.hostname, parts.port or SCHEMES[parts.scheme]
    except ValueError:
        pass
    raise PortsideError(f"{public(url)} is not a valid http or https URL.")


def _route(scheme: str, proxy: Proxy | None, settings: ProxySettings) -> str:
    if proxy:
        return f"through the proxy {proxy.public_url}"
    return "direct, as no_proxy says" if settings.proxy(scheme) else f"direct, with no {scheme}_proxy"


def _connect(proxy: Proxy | None, host: str, port: int) -> socket.socket:
    if proxy is None:
        return socket.create_connection((host, port), CONNECT_SECONDS)
    try:
        return socket.create_connection((proxy.host, proxy.port), CONNECT_SECONDS)
    except OSError as error:
        cause = "its name does not resolve" if isinstance(error, socket.gaierror) else error.strerror or error
        raise ProxyUnusable(f"the proxy is unreachable: {cause}. Check its address and port.") from None


def _tunnel(link: socket.socket, proxy: Proxy, destination: str) -> None:
    headers = "".join(f"{name}: {value}\r\n" for name, value in {"Host": destination, **proxy.headers}.items())
    link.sendall(f"CONNECT {destination} HTTP/1.1\r\n{headers}\r\n".encode())
    with http.client.HTTPResponse(link, method="CONNECT") as response:
        try:
            response.begin()
        except http.client.HTTPException:
            raise ProxyUnusable("what answers there is not an HTTP proxy. Check its address and port.") from None
        _check_credentials(response, proxy)
        if response.status != 200:
            advice = "Ask its administrator to allow that host." if response.status == 403 else "It cannot reach it."
            raise PortsideError(f"the proxy answered {response.status} {response.reason} for {destination}. {advice}")


def _check_credentials(response: http.client.HTTPResponse, proxy: Proxy) -> None:
    if response.status == 407:
        cause = f'rejects the password of "{proxy.username}"' if proxy.username else "demands a password"
        raise ProxyUnusable(
            f"407 Proxy Authentication Required: the proxy {cause}. Check proxy_username and proxy_password."
        )


def _tls(verify: bool) -> ssl.SSLContext:
    if verify:
        return ssl.create_default_context()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    return context
