"""How a request can end. An HTTP status that has no name here is its own outcome, as text."""

from __future__ import annotations

from .errors import PortsideError

OK = "ok"
NAME_LOOKUP = "name lookup"
CONNECTION = "connection"
TIME_OUT = "time-out"
UNKNOWN_CA = "unknown CA"
CERTIFICATE = "certificate"
PAGE = "interception page"
NOT_ASKED = "not asked"
OTHER = "error"

# OpenSSL's codes for a missing issuer and for a self-signed certificate.
UNKNOWN_CA_CODES = (2, 18, 19, 20, 21)
# How often each is tried again. Never a 407, which locks accounts.
RETRIES = {**dict.fromkeys((CONNECTION, "408", "429", "500", "502", "503", "504"), 3), NAME_LOOKUP: 1, TIME_OUT: 1}


class Failure(PortsideError):
    """A failed request. With `of_proxy`, the proxy itself is down or rejects us, so no other URL would work."""

    def __init__(self, message: str, outcome: str = OTHER, of_proxy: bool = False, place: str = "") -> None:
        super().__init__(f"{place}: {message}" if place else message)
        self.cause, self.outcome, self.of_proxy, self.place = message, outcome, of_proxy, place

    def located(self, place: str) -> Failure:
        """The same failure, with the URL and its route in front of the message."""
        return Failure(self.cause, self.outcome, self.of_proxy, place)


def of_proxy_answer(status: int, squid_error: str) -> tuple[str, str]:
    """The outcome and the advice, where a proxy answers in place of the site. squid names its reason in a header."""
    if status == 403:
        return "403", "Ask its administrator to allow that host."
    if status == 511 or 300 <= status < 400:
        return PAGE, "It wants a login in a browser. Ask its administrator to exempt this node."
    if squid_error.startswith("ERR_DNS_FAIL"):
        return NAME_LOOKUP, "It cannot resolve that name. If the host is internal, add it to no_proxy."
    outcome = {502: CONNECTION, 503: CONNECTION, 504: TIME_OUT}.get(status, str(status))
    return outcome, "It cannot reach it. If the host is internal, add it to no_proxy."
