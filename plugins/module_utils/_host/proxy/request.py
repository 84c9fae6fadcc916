"""One HTTP request, and why it failed. urllib would read the environment, and knows no CIDRs in no_proxy."""

from __future__ import annotations

import http.client
import socket
import ssl
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from urllib.parse import quote

from ..._model.base import addresses, outcomes, urls
from ..._model.base.outcomes import Failure
from ..._model.proxy.proxy import Proxy, ProxySettings
from ..system.timeouts import scaled
from . import trust

CONNECT_SECONDS = 5
# A proxy that scans for viruses sends nothing until it has read the whole file.
ANSWER_SECONDS = 120


@contextmanager
def get(
    url: str,
    settings: ProxySettings,
    timeout: float,
    headers: Mapping[str, str] | None = None,
    tls: ssl.SSLContext | None = None,
    answer_timeout: float | None = None,
    of_server: bool = False,
) -> Iterator[http.client.HTTPResponse]:
    """Send a GET, through the proxy if the settings say so, and yield the response.

    `timeout` is for getting through to the site, and `answer_timeout` for each silence after that. A failure, also one
    raised while the response is read, names the URL and its route.

    `of_server` sends `OPTIONS *` instead, which a reverse proxy answers itself.
    """
    parts, route = urls.parse(url), settings.route(url)
    try:
        with _explained(route.proxy), ExitStack() as stack:
            link = stack.enter_context(_connect(route.proxy, parts))
            link.settimeout(scaled(timeout))
            target = quote(parts.path or "/", safe="/%:@!$&'()*+,;=~") + (f"?{parts.query}" if parts.query else "")
            sent = {"Host": parts.site, "User-Agent": "portside.k8s", **(headers or {})}
            if parts.username:
                sent["Authorization"] = urls.basic_auth(parts.username, parts.password)
            if parts.scheme == "https":
                if route.proxy:
                    _tunnel(link, route.proxy, addresses.join_host_port(parts.host, parts.port))
                context = tls or trust.context(settings.ca_certificates)
                link = stack.enter_context(context.wrap_socket(link, server_hostname=parts.host))
            elif route.proxy:
                target = f"http://{parts.site}{target}"
                sent.update(route.proxy.headers)
            link.settimeout(scaled(answer_timeout or ANSWER_SECONDS))
            connection = http.client.HTTPConnection(parts.host, parts.port)
            connection.sock = link
            connection.request("OPTIONS" if of_server else "GET", "*" if of_server else target, headers=sent)
            response = stack.enter_context(connection.getresponse())
            if route.proxy and (response.status == 407 or response.getheader("X-Squid-Error")):
                raise _refusal(response, route.proxy, parts.site)
            yield response
    except Failure as error:
        raise error.located(f"{urls.public(url)} ({route})") from None


@contextmanager
def _explained(proxy: Proxy | None) -> Iterator[None]:
    """Turn a network or TLS error into a Failure with its outcome."""
    try:
        yield
    except ssl.SSLCertVerificationError as error:
        outcome = outcomes.UNKNOWN_CA if error.verify_code in outcomes.UNKNOWN_CA_CODES else outcomes.CERTIFICATE
        advice = "If the proxy intercepts TLS, add its CA" if proxy else "Add its CA"
        advice = f" {advice} to ca_certificates." if outcome == outcomes.UNKNOWN_CA else ""
        raise Failure(f"its certificate is not trusted ({outcome}: {error.verify_message}).{advice}", outcome) from None
    except (http.client.InvalidURL, UnicodeError):
        raise Failure("the URL has a space or another character that must be percent-encoded.") from None
    except socket.gaierror:
        raise Failure("its name does not resolve.", outcomes.NAME_LOOKUP) from None
    except (socket.timeout, TimeoutError):
        raise Failure("it timed out.", outcomes.TIME_OUT) from None
    except (OSError, http.client.HTTPException) as error:
        raise Failure(f"{getattr(error, 'strerror', None) or error}.", outcomes.CONNECTION) from None


def _connect(proxy: Proxy | None, url: urls.Url) -> socket.socket:
    if proxy is None:
        return socket.create_connection((url.host, url.port), scaled(CONNECT_SECONDS))
    try:
        with _explained(None):
            return socket.create_connection((proxy.host, proxy.port), scaled(CONNECT_SECONDS))
    except Failure as error:
        message = f"the proxy is unreachable: {error} Check its address and port."
        raise Failure(message, error.outcome, of_proxy=True) from None


def _tunnel(link: socket.socket, proxy: Proxy, destination: str) -> None:
    headers = "".join(f"{name}: {value}\r\n" for name, value in {"Host": destination, **proxy.headers}.items())
    link.sendall(f"CONNECT {destination} HTTP/1.1\r\n{headers}\r\n".encode())
    with http.client.HTTPResponse(link, method="CONNECT") as response:
        try:
            response.begin()
        except (http.client.HTTPException, ConnectionError):
            message = "what answers there is not an HTTP proxy. Check its address and port."
            raise Failure(message, outcomes.CONNECTION, of_proxy=True) from None
        if response.status != 200:
            raise _refusal(response, proxy, destination)


def _refusal(response: http.client.HTTPResponse, proxy: Proxy, destination: str) -> Failure:
    if response.status == 407:
        methods = [offer.partition(" ")[0] for offer in response.headers.get_all("Proxy-Authenticate") or ["Basic"]]
        if "basic" not in map(str.lower, methods):
            cause = f"takes only {', '.join(methods)}, and containerd speaks only Basic. Put a local proxy in between"
        else:
            cause = f'rejects the password of "{proxy.username}"' if proxy.username else "demands a password"
            cause += ". Check proxy_username and proxy_password"
        return Failure(f"407 Proxy Authentication Required: the proxy {cause}.", "407", of_proxy=True)
    outcome, advice = outcomes.of_proxy_answer(response.status, response.getheader("X-Squid-Error") or "")
    return Failure(f"the proxy answered {response.status} {response.reason} for {destination}. {advice}", outcome)
